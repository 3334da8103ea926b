"""The two tokens, made on first start and kept in the data folder."""

import secrets
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from streamseek.errors import InvalidInput

SHORTEST = 16


@dataclass(frozen=True)
class Tokens:
    owner: str = field(repr=False)
    viewer: str = field(repr=False)


def load_tokens(folder: Path, owner: str | None, viewer: str | None) -> Tokens:
    tokens = Tokens(owner or _kept_in(folder / "token"), viewer or _kept_in(folder / "view-token"))
    if tokens.owner == tokens.viewer:
        raise InvalidInput("The token and the view token must differ.")
    return tokens


def _kept_in(path: Path) -> str:
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as private:
            private.write(secrets.token_urlsafe(32) + "\n")
        Path(private.name).replace(path)
    if len(token := path.read_text(encoding="utf-8-sig").strip()) < SHORTEST:
        raise InvalidInput(f"The token in {path} is shorter than {SHORTEST} characters. Delete the file for a new one.")
    return token
