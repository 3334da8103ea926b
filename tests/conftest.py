import shutil

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright
from support import CLIPS, FOOTAGE
from support.peers import Processes
from support.server import Server

from streamseek import Engine
from streamseek.spaces.progress_bar import prepare_with_bar
from streamseek.spaces.siglip import Siglip

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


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
