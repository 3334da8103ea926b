"""The two tokens, made on first start and kept in the data folder."""

import logging
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from streamseek.common.errors import InvalidInput
from streamseek.store.files import write_whole

SHORTEST = 16

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tokens:
    owner: str = field(repr=False)
    viewer: str = field(repr=False)
    trusts_own_account: bool = False  # on loopback, whoever runs the server needs no token
    local_pass: str | None = field(default=None, repr=False)  # which proves that, where the system cannot


def load_tokens(folder: Path, owner: str | None, viewer: str | None) -> Tokens:
    tokens = Tokens(owner or _kept_in(folder / "token"), viewer or _kept_in(folder / "view-token"))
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
