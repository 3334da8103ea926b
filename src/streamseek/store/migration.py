"""Bringing a store of an earlier format up to date.

Each step writes a new store beside the old one, which is only read. The new one takes its place in a single rename,
so whatever happens before that, the old one is there as it was.
"""

import contextlib
import logging
import math
import sqlite3
from collections.abc import Callable
from pathlib import Path

from streamseek.common.errors import InvalidInput
from streamseek.store import format_1
from streamseek.store.files import FORMAT_VERSION, create_store, remove_with_journals, replace_durably, version_of
from streamseek.store.salvage import is_damage

# By the version that a step reads, which is attached as `old`. It fills an empty store of the next version.
STEPS: dict[int, Callable[[sqlite3.Connection], None]] = {1: format_1.convert}

log = logging.getLogger(__name__)


def migrate(path: Path) -> None:
    new = path.with_name(f"{path.name}.migrating")
    remove_with_journals(new)
    for version in range(version_of(path), FORMAT_VERSION):
        log.info("Converting the store from format %d to %d.", version, version + 1)
        try:
            _convert(path, new, version)
            replace_durably(new, path)
        except (sqlite3.OperationalError, OSError) as error:
            if is_damage(error):
                raise
            cause = getattr(error, "strerror", error)
            megabytes = math.ceil(1.2 * path.stat().st_size / 1e6)
            raise InvalidInput(
                f"Its store could not be converted to the new format ({cause}), and is unchanged. "
                f"That needs {megabytes} MB free, and no other program using it."
            ) from None
        finally:
            remove_with_journals(new)


def _convert(path: Path, new: Path, version: int) -> None:
    # This empties the old journal into the file and removes it, or it would be applied to the new store.
    with contextlib.closing(sqlite3.connect(path)) as old:
        old.execute("PRAGMA journal_mode = DELETE")
    with contextlib.closing(create_store(new, version + 1)) as store:
        store.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")  # a failed one is thrown away
        store.execute("ATTACH ? AS old", (str(path),))
        with store:
            STEPS[version](store)
