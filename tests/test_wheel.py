"""The built wheel, installed in a clean environment away from the checkout."""

import shlex
import subprocess
import sys

import httpx
from support import ROOT, eventually, free_port, is_listening


def test_the_wheel_works_on_its_own(space, processes, tmp_path):
    def run(*command, check=True):
        return subprocess.run(list(map(str, command)), cwd=tmp_path, capture_output=True, text=True, check=check)

    run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", "clean")
    (wheel,) = tmp_path.glob("*.whl")
    streamseek = tmp_path / "clean/bin/streamseek"
    install = [tmp_path / "clean/bin/pip", "install"]  # without constraints, so with the versions that users get
    run(*install, wheel)
    assert sum(path.stat().st_size for path in (tmp_path / "clean").rglob("*") if path.is_file()) < 600e6
    needs = {
        "demo": ["demo"],
        "research": ["train", "."],
        "ray": ["serve", "--ray", "local"],
        "torch": ["serve", "--device", "cuda"],
        "speech": ["serve", "news=rtsp://127.0.0.1:1/news", "--text-from", "speech"],
        "screen": ["scan", __file__, "--says", "news", "--text-from", "screen"],
    }
    advice = {}
    for extra, words in needs.items():
        own_folder = ["--port", 0, "--data-dir", "data"] * (words[0] == "serve")
        (line,) = run(streamseek, *words, *own_folder, check=False).stderr.splitlines()
        assert f"`{extra}` extra" in line
        advice[extra] = shlex.split(line.partition("pip install ")[2])

    run(*install, *advice["demo"])
    port = free_port()
    demo = processes.start(streamseek, "demo", "--port", port, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
    assert [demo.stdout.readline() for _ in range(3)][2].startswith("rabbit")
    eventually(lambda: is_listening(port))
    assert "Preact" in httpx.get(f"http://127.0.0.1:{port}/vendor/preact.js", timeout=30, trust_env=False).text
    assert (
        run(streamseek, "search", "a bow tie", "--server", f"127.0.0.1:{port}").stdout.splitlines()[1].startswith("car")
    )
