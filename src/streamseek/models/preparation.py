"""The child process that downloads and converts one model, reporting as lines of JSON."""

import contextlib
import json
import os
import pkgutil
import shutil
import signal
import sys
import threading
from collections.abc import Collection
from pathlib import Path
from typing import Any

from filelock import FileLock
from tqdm import tqdm

from streamseek.models.published import Model


def _say(**message: Any) -> None:
    print(json.dumps(message), flush=True)


def _partial_downloads(model: Model) -> dict[Path, Path]:
    """Each with the lock that the hub's client holds while it writes. It never resumes one that was cut off."""
    from huggingface_hub.constants import HF_HUB_CACHE

    repo = f"models--{model.repo.replace('/', '--')}"
    partials = Path(HF_HUB_CACHE, repo, "blobs").glob("*.incomplete")
    return {path: Path(HF_HUB_CACHE, ".locks", repo, f"{path.name.partition('.')[0]}.lock") for path in partials}


def _remove_abandoned_downloads(model: Model) -> None:
    for path, lock in _partial_downloads(model).items():
        with contextlib.suppress(OSError), FileLock(lock, blocking=False):
            path.unlink()


def _download(model: Model) -> Path:
    from huggingface_hub import hf_hub_download

    class Reporter(tqdm):
        def __init__(self, *args: Any, total: float | None = None, initial: float = 0, **ignored: Any) -> None:
            super().__init__(total=total, initial=initial, file=sys.stdout, bar_format="")

        def display(self, *args: Any, **ignored: Any) -> None:
            _say(step=f"Downloading {model.repo}", done=self.n, total=self.total)

        def close(self) -> None:
            self.disable = True

    _say(step=f"Downloading {model.repo}")
    paths = [hf_hub_download(model.repo, name, revision=model.revision, tqdm_class=Reporter) for name in model.files]
    return Path(paths[0]).parent


def _prepare(model: Model) -> None:
    model.folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{model.folder}.lock"):
        if model.folder.exists():
            return
        downloads = _download(model)
        _say(step=f"Converting {model.repo}")
        partial = Path(f"{model.folder}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        pkgutil.resolve_name(model.converter)(downloads, partial)
        for path in partial.iterdir():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        partial.rename(model.folder)


def _exit_with_parent(model: Model, others: Collection[Path]) -> None:
    os.read(sys.stdin.fileno(), 1)
    for path in _partial_downloads(model).keys() - others:
        with contextlib.suppress(OSError):
            path.unlink()
    os._exit(1)


def main(model: Model) -> None:
    # A terminal or a service manager signals the whole group. This ends with the parent, and tidies up first.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_VERBOSITY="error")
    try:
        _remove_abandoned_downloads(model)
        threading.Thread(target=_exit_with_parent, args=(model, _partial_downloads(model)), daemon=True).start()
        _prepare(model)
    except Exception as error:
        _say(error=(str(error) or type(error).__name__).splitlines()[0])


if __name__ == "__main__":
    main(Model(**json.loads(sys.argv[1])))
