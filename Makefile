PYTHON ?= python3
WORKERS ?= 2
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --no-compile
PYTEST := $(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile --no-loadscope-reorder

# Libraries are compiled as they are first imported, so that must be kept.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-slow test-all check chromium nginx servers

run: .venv/installed
	$(BIN)/botsieve console

test: .venv/installed-dev chromium
	$(PYTEST) -m "not slow"

test-slow: .venv/installed-dev chromium nginx servers
	$(PYTEST) -m slow $(ONLY)

test-all: .venv/installed-dev chromium nginx servers
	$(PYTEST)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The pip that comes with Python 3.11 takes much longer to resolve the requirements.
.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv
	$(PIP) --upgrade pip

.venv/installed: requirements.txt pyproject.toml | .venv/pyvenv.cfg
	$(PIP) -r requirements.txt
	touch $@

.venv/installed-dev: requirements-dev.txt requirements.txt pyproject.toml | .venv/pyvenv.cfg
	$(PIP) -r requirements-dev.txt
	touch $@ .venv/installed

chromium:
	@if [ -n "$$BOTSIEVE_CHROMIUM" ] || command -v chromium || command -v chromium-browser || command -v google-chrome; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium; \
	else \
		echo "The browser tests need Chromium: install it (sudo apt install chromium), or name it in BOTSIEVE_CHROMIUM."; \
	fi

# Debian's nginx is unpacked, since installing it would start a web server on port 80.
nginx: | .venv/pyvenv.cfg
	@PATH="$(BIN):$$PATH" command -v nginx || ( \
		cd .venv && { [ "$$(id -u)" != 0 ] || apt-get update -qq; } && apt-get download -qq nginx && \
		dpkg-deb --extract nginx_*.deb nginx && ln -s ../nginx/usr/sbin/nginx bin/nginx \
	) || echo "The test of sign-in over TLS is skipped until nginx is installed."

# The tests start their own PostgreSQL, MariaDB and MinIO. None of these packages starts a service.
servers: | .venv/pyvenv.cfg
	@PATH="$$PATH:/usr/sbin" command -v mariadbd || ( [ "$$(id -u)" = 0 ] && apt-get update -qq && \
		apt-get install -y -qq --no-install-recommends mariadb-server-core mariadb-client-core >/dev/null \
	) || echo "The tests of MariaDB are skipped until it is installed."
	@PATH="$$PATH:.venv/servers/bin" command -v minio || \
		micromamba create -q -y -p "$(CURDIR)/.venv/servers" -c conda-forge minio-server || \
		echo "The tests of buckets are skipped until MinIO is installed."
	@command -v initdb || ls /usr/lib/postgresql/*/bin/initdb || \
		echo "The tests of PostgreSQL are skipped until it is installed."
