"""A connection through SQLAlchemy, whose errors are sentences with no password in them."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from botsieve.connections.locations import missing_driver
from botsieve.errors import BotsieveError

_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
}
_EXTRAS = {"psycopg": "postgres", "pymysql": "mysql"}
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SECRET_PARAMETER = re.compile(r"pass|pwd|secret|token|key|credential|odbc_connect", re.IGNORECASE)


class Database:
    """`str` names it without its user, password or parameters. `${NAME}` is the environment's."""

    def __init__(self, text: str) -> None:
        try:
            url = sa.make_url(text)
        except (sa.exc.ArgumentError, ValueError):
            url = None
        # After an @ or a / in a password, its rest would pass for the host, and be shown.
        if not url or (
            "@" in f"{url.host}{url.database}" and not url.drivername.startswith("sqlite")
        ):
            raise BotsieveError(
                "The database's URL cannot be read. Write it as postgresql://user:password@host/name"
                ", with %40 for an @ in the password, or with ${NAME} for one in the environment."
            )
        if url.get_backend_name() == "sqlite" and url.database and "uri" not in url.query:
            url = url.set(database=str(Path(url.database).absolute()))
        self._url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
        self._shown = sa.URL.create(url.drivername, None, None, url.host, url.port, url.database)

    def __str__(self) -> str:
        return str(self._shown)

    def to_store(self) -> str:
        """The URL to save. It must name its password, and a file by its whole path."""
        if not all(map(_VARIABLE.fullmatch, _secrets(url := self._url))):
            raise BotsieveError(
                "A password is never stored. Write ${NAME} in its place, in single quotes, and set "
                "NAME in the environment of the nightly run."
            )
        return re.sub(r"%24%7B(\w+)%7D", r"${\1}", url.render_as_string(hide_password=False))

    def table(self, name: str) -> tuple[str, str | None]:
        """A table's own name and its schema, from a name such as billing.spam."""
        schema, _, own = name.rpartition(".")
        return own, schema or None

    @contextmanager
    def connected(self, *, writing: bool = False) -> Iterator[sa.Connection]:
        """Nothing is committed unless the caller does so."""
        url = self._expanded()
        if url.get_backend_name() == "sqlite" and not writing:
            _require_file(url)
        try:
            with self._engine(url).connect() as connection:
                yield connection
        except sa.exc.SQLAlchemyError as error:
            said = " ".join(str(getattr(error, "orig", None) or error).split())
            for secret in _secrets(url):
                said = said.replace(secret, "***")
            # Without the cause, which a traceback would print as it is.
            raise BotsieveError(f"{self} failed, and nothing was changed: {said[:500]}") from None

    def _expanded(self) -> sa.URL:
        url = self._url
        query = {k: _expanded(v) if isinstance(v, str) else v for k, v in url.query.items()}
        return url.set(password=url.password and _expanded(url.password), query=query)

    def _engine(self, url: sa.URL) -> sa.Engine:
        try:
            return sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True)
        except sa.exc.NoSuchModuleError:
            raise BotsieveError(
                f"{self} is no kind of place that Botsieve knows. It takes postgresql://, "
                "mysql://, mariadb://, sqlite:///, s3://, gs:// and az://, and any installed "
                "dialect of SQLAlchemy."
            ) from None
        except ImportError as error:
            if extra := _EXTRAS.get(url.get_driver_name()):
                raise missing_driver(str(self), extra) from None
            raise BotsieveError(f"{self} needs the package {error.name}. Install it.") from None


def _secrets(url: sa.URL) -> list[str]:
    named = [
        each for k, v in url.normalized_query.items() if _SECRET_PARAMETER.search(k) for each in v
    ]
    return [secret for secret in (url.password, *named) if secret]


def _expanded(text: str) -> str:
    if not (variable := _VARIABLE.fullmatch(text)):
        return text
    if variable[1] not in os.environ:
        raise BotsieveError(f"The URL names {text}, which is not set in the environment.")
    return os.environ[variable[1]]


def _require_file(url: sa.URL) -> None:
    """SQLite would make an empty one."""
    if "uri" not in url.query and not Path(url.database or "").is_file():
        raise BotsieveError(
            f"There is no SQLite file at {url.database}. A path from the root takes four slashes."
        )
