"""The two tokens, made on first start and kept in the data folder."""

import logging
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from streamseek.common.errors import InvalidInput, Unavailable
from streamseek.store.files import write_whole

Role = Literal["owner", "viewer"]
SHORTEST = 16
FILES: dict[Role, str] = {"owner": "token", "viewer": "view-token"}

log = logging.getLogger(__name__)


@dataclass
class Tokens:
    owner: str = field(repr=False)
    viewer: str = field(repr=False)
    trusts_own_account: bool = False  # on loopback, whoever runs the server needs no token
    local_pass: str | None = field(default=None, repr=False)  # which proves that, where the system cannot
    files: dict[Role, Path] = field(default_factory=dict)  # of those that do not come from the settings

    def renew(self, role: Role) -> str:
        """The old one stops working at once."""
        if role not in self.files:
            raise InvalidInput("That token comes from the settings. Change it there, and restart the server.")
        token = secrets.token_urlsafe(32)
        try:
            write_whole(self.files[role], f"{token}\n".encode())
        except OSError as error:
            raise Unavailable(f"A new token cannot be stored, so the old one stays: {error.strerror}.") from None
        setattr(self, role, token)
        return token


def load_tokens(folder: Path, owner: str | None, viewer: str | None) -> Tokens:
    files = {role: folder / name for (role, name), given in zip(FILES.items(), (owner, viewer)) if not given}
    tokens = Tokens(owner or _kept_in(files["owner"]), viewer or _kept_in(files["viewer"]), files=files)
    if tokens.owner == tokens.viewer:
        raise InvalidInput("The token and the view token must differ.")
    return tokens


def _kept_in(path: Path) -> str:
    if not path.exists():
        token = secrets.token_urlsafe(32)
        try:
            write_whole(path, f"{token}\n".encode())
        except OSError as error:  # a full disk must not keep the server from starting
            log.warning("Cannot write %s, so that token lasts for this run only: %s.", path, error.strerror)
            return token
    if len(token := path.read_text(encoding="utf-8-sig").strip()) < SHORTEST:
        raise InvalidInput(f"The token in {path} is shorter than {SHORTEST} characters. Delete the file for a new one.")
    return token
