"""The child process that downloads and converts one model, reporting as lines of JSON."""

import json
import os
import pkgutil
import shutil
import signal
import sys
import threading
from pathlib import Path
from typing import Any

from filelock import FileLock
from tqdm import tqdm

from streamseek.spaces.models import Model


def _say(**message: Any) -> None:
    print(json.dumps(message), flush=True)


def _download(model: Model) -> Path:
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_VERBOSITY="error")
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


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        _prepare(Model(**json.loads(sys.argv[1])))
    except Exception as error:
        _say(error=(str(error) or type(error).__name__).splitlines()[0])
