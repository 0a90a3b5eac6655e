"""The workspace's secret key, under which addresses and user ids are hashed.

It is made on first use, in the file `key`. Whoever has it can try every address against a hash,
so it may be kept elsewhere, in the file that BOTSIEVE_KEY_FILE names.
"""

import hashlib
import os
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from botsieve.errors import BotsieveError
from botsieve.workspace.storage.disk import written_whole

# With these endings both kinds pass for host names, wherever an address is expected.
HASHED, ERASED = ".hashed", ".erased"
_NOBODY = re.compile(r"[0-9a-f]{12,20}\.(hashed|erased)")
_KEY_ID = re.compile(r"[0-9a-f]{16}-[0-9a-f]{20}")


@dataclass(frozen=True)
class Key:
    secret: bytes = field(repr=False)

    def pseudonym(self, identity: str) -> str:
        """What is stored in place of an address or a user id. A pseudonym is its own."""
        return identity if _NOBODY.fullmatch(identity) else self._hash(identity) + HASHED

    def digest(self, identity: str) -> str:
        """What is remembered of an erased identity. It is the same for its pseudonym."""
        return self._hash(f"erased {self.pseudonym(identity)}")

    @property
    def fingerprint(self) -> str:
        return hashlib.blake2b(self.secret, digest_size=10).hexdigest()

    def _hash(self, text: str) -> str:
        return hashlib.blake2b(text.encode(), key=self.secret, digest_size=10).hexdigest()


def workspace_key(root: Path) -> Key:
    known = key_id(root)
    key = _read(root)
    if not known.endswith(key.fingerprint):
        raise BotsieveError(
            f"{_file(root)} is not the key of this workspace. Name the right file in "
            "BOTSIEVE_KEY_FILE."
        )
    return key


def key_id(root: Path) -> str:
    """Shared by a workspace and its backups alone. It checks the key without telling it."""
    if not (root / "key-id").exists():
        with FileLock(root / "locks" / "key"):
            if not (root / "key-id").exists():
                _make(root)
    return (root / "key-id").read_text(encoding="ascii", errors="replace")


def stored_key_id(root: Path) -> str | None:
    """None where the folder has none, or it is damaged."""
    with suppress(OSError, ValueError):
        if _KEY_ID.fullmatch(text := (root / "key-id").read_text(encoding="ascii")):
            return text
    return None


def key_fault(root: Path) -> str | None:
    """What is wrong with the key in the workspace's own folder."""
    if not (root / "key-id").exists():
        return None
    if not (known := stored_key_id(root)):
        return "key-id has changed since it was written"
    if _file(root) == root / "key" and _file(root).exists():
        return None if known.endswith(_read(root).fingerprint) else "key is not this workspace's"
    return None


def key_remark(root: Path) -> str:
    """A key that is not found may be lost, or only kept elsewhere."""
    if (root / "key-id").exists() and not _file(root).exists():
        return (
            f"The key is not at {_file(root)}. Unless you keep it elsewhere, copy the file `key` "
            "from an earlier backup: imports, erasures and restores may need it."
        )
    return ""


def _make(root: Path) -> None:
    if not _file(root).exists():
        with written_whole(_file(root)) as file:
            file.write_text(secrets.token_hex(32), encoding="ascii")
    with written_whole(root / "key-id") as file:
        file.write_text(f"{secrets.token_hex(8)}-{_read(root).fingerprint}", encoding="ascii")


def _read(root: Path) -> Key:
    try:
        return Key(hashlib.sha256(_file(root).read_bytes().strip()).digest())
    except OSError as error:
        raise BotsieveError(
            f"The workspace's key cannot be read from {_file(root)}: {error.strerror}. If it is "
            "kept elsewhere, name that file in BOTSIEVE_KEY_FILE."
        ) from error


def _file(root: Path) -> Path:
    return Path(os.environ.get("BOTSIEVE_KEY_FILE") or root / "key").expanduser()
