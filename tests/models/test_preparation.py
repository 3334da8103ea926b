"""Downloading and preparing models, and fitting them to the machine."""

import os
import sys
import time

import pytest
from support import eventually
from support.peers import WebServer, reply

from streamseek.common import processors
from streamseek.models import published
from streamseek.models.networks import processor


def test_a_killed_download_leaves_nothing_behind(processes, tmp_path):
    def endless_model(request):
        reply(request, ETag='"abc"', X_Repo_Commit="0" * 40, Content_Length=str(10**9))
        while request.command == "GET":
            request.wfile.write(bytes(10**5))
            time.sleep(0.05)

    blobs = tmp_path / "hub/models--local--model/blobs"
    blobs.mkdir(parents=True)
    (blobs / "abc.older.incomplete").write_bytes(b"from a power cut")
    script = (
        f"from streamseek.models.published import *; prepare([Model('local/model', '{'0' * 40}', ('a',), '')], print)"
    )
    with WebServer(endless_model) as hub:
        places = {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path / "hub"), "STREAMSEEK_CACHE_DIR": str(tmp_path)}
        parent = processes.start(sys.executable, "-c", script, env=os.environ | places)
        eventually(lambda: [path for path in blobs.iterdir() if "older" not in path.name], 120)
        parent.kill()
        eventually(lambda: not list(blobs.iterdir()))


@pytest.mark.parametrize(("limit", "kind"), [(127, "x86_64-vnni"), (64, "x86_64")])
def test_weights_of_each_width_have_a_folder_of_their_own(monkeypatch, limit, kind):
    monkeypatch.setattr(published.platform, "machine", lambda: "x86_64")
    monkeypatch.setattr(processor, "exact_weight_limit", lambda: limit)
    assert published._processor_kind.__wrapped__() == kind


@pytest.mark.parametrize(
    ("own", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/system.slice/a.service", {"system.slice/a.service/cpu.max": "300000 100000"}, 3),
        ("0::/a.slice/b.service", {"a.slice/cpu.max": "50000 100000", "a.slice/b.service/cpu.max": "max 100000"}, 1),
        ("4:cpu,cpuacct:/docker/abc", {"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, 4),
        ("4:cpu:/\n0::/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
    ],
)
def test_cpu_quotas(tmp_path, monkeypatch, own, files, cores):
    for name, content in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(processors, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(processors, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    assert processors.usable_cores() == cores
