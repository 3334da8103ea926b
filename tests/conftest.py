import os
import shutil
import sys

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright
from support import CLIPS, FOOTAGE, ROOT, ffmpeg
from support.peers import Processes
from support.server import Server

from streamseek import Engine
from streamseek.models.progress_bar import prepare_with_bar
from streamseek.models.siglip import Siglip

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Three lanes run side by side: two that mostly wait for video, and one that computes in the time that they leave.
COMPUTING = ("files", "history", "looks", "models", "research", "search", "test_wheel.py", "test_papers_live.py")
SECOND_LANE = ("ingest", "delivery", "worker", "test_manual.py")


def lane_of(path):
    parts = set(path.relative_to(ROOT).parts)
    return "computing" if parts & set(COMPUTING) else "second" if parts & set(SECOND_LANE) else "first"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group(lane_of(item.path)))


def pytest_runtest_setup(item):
    if "PYTEST_XDIST_WORKER" in os.environ and lane_of(item.path) == "computing":
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0)) if sys.platform == "linux" else os.nice(19)


@pytest.fixture(scope="session")
def space():
    prepare_with_bar(Siglip())
    return Siglip()


@pytest.fixture(scope="session")
def footage():
    if not FOOTAGE.is_dir():
        pytest.skip("the third-party footage in ../shared/data is not on this machine")
    return FOOTAGE


@pytest.fixture
def processes():
    with Processes() as running:
        yield running


@pytest.fixture(scope="module")
def shared_engine(space):
    with Engine() as engine:
        yield engine


@pytest.fixture
def engine(shared_engine):
    """A real engine with nothing in it."""
    yield shared_engine
    for stream in shared_engine.streams():
        shared_engine.remove_stream(stream.name)
    for watch in shared_engine.watches():
        shared_engine.remove_watch(watch.name)


@pytest.fixture(scope="module")
def server(space, tmp_path_factory):
    """A real server that plays the three sample clips."""
    with Processes() as running:
        started = Server(running, tmp_path_factory.mktemp("server"), *(f"{n}={clip}" for n, clip in CLIPS.items()))
        started.await_live(*CLIPS)
        yield started


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="session")
def small_dataset(space, tmp_path_factory):
    """Class folders, each with two short pieces of a sample clip."""
    folder = tmp_path_factory.mktemp("dataset")
    for name, label in {"rabbit": "cartoon_rabbit", "street": "city_street", "car": "man_in_a_car"}.items():
        (folder / label).mkdir()
        for start in (0, 2):
            ffmpeg("-ss", start, "-i", CLIPS[name], "-t", 2, "-vf", "scale=320:-2", folder / label / f"{start}.mp4")
    return folder


@pytest.fixture(scope="session")
def rabbit_then_car(tmp_path_factory):
    """Three seconds of each."""
    path = tmp_path_factory.mktemp("cuts") / "cuts.mp4"
    part = "fps=25,trim=end_frame=75,scale=320:180,setsar=1"  # in frames: ffmpeg's versions round seconds differently
    joined = f"[0]{part}[a];[1]{part}[b];[a][b]concat"
    ffmpeg("-i", CLIPS["rabbit"], "-i", CLIPS["car"], "-lavfi", joined, "-an", "-r", 25, "-g", 25, path)
    return path
