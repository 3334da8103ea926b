"""Room on the disk that is kept back for alerts."""

import contextlib
import os
import shutil
from pathlib import Path

SLICE_BYTES = 128_000
SPARE_BYTES = 1_000_000  # with less than this free beside the reserve, the disk counts as full


class Reserve:
    """Given up a slice at a time and only when needed, since whatever filled the disk would take the rest."""

    def __init__(self, path: Path, size: int) -> None:
        self.size = max(size, SLICE_BYTES)
        self._path = path

    @property
    def is_disk_full(self) -> bool:
        return shutil.disk_usage(self._path.parent).free < SPARE_BYTES

    def refill(self) -> bool:
        """Whether it is whole, with room to spare."""
        missing = self.size - self._held()
        if shutil.disk_usage(self._path.parent).free < missing + 2 * SPARE_BYTES:
            return False
        try:
            self._path.touch(mode=0o600)
            with self._path.open("ab") as file:
                file.write(os.urandom(max(missing, 0)))  # which no file system can compress
                file.truncate(self.size)
        except OSError:
            return False
        return True

    def release_slice(self) -> bool:
        held = self._held()
        with contextlib.suppress(OSError):
            os.truncate(self._path, max(held - SLICE_BYTES, 0))
        return self._held() < held

    def _held(self) -> int:
        return self._path.stat().st_size if self._path.exists() else 0
