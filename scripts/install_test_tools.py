"""Install the real programs that the tests talk to, where this machine lacks them.

Servers and ffmpeg come from conda-forge into `.tools`, which needs no root.
"""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

import rattler

TOOLS = Path(__file__).resolve().parent.parent / ".tools"
SEARCH_PATH = os.pathsep.join([os.environ["PATH"], "/usr/sbin", str(TOOLS / "bin"), str(TOOLS / "sbin")])
PROGRAMS = ["ffmpeg", "mediamtx", "mosquitto", "caddy", "geckodriver"]
CHROMIUM = "chromium-headless-shell"  # the full browser draws its own toolbar for every test


async def install_programs():
    if all(shutil.which(program, path=SEARCH_PATH) for program in PROGRAMS):
        return
    wanted = [program for program in PROGRAMS if not (found := shutil.which(program)) or TOOLS in Path(found).parents]
    records = await rattler.solve(["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, TOOLS, show_progress=sys.stderr.isatty())


def install_browsers():
    """Where Firefox cannot be installed, its test is skipped."""
    missing = [browser for browser in (CHROMIUM, "firefox-esr") if not shutil.which(browser)]
    if missing and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-y", "-qq", *missing], check=True, stdout=subprocess.DEVNULL)
    elif CHROMIUM in missing:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


if __name__ == "__main__":
    asyncio.run(install_programs())
    install_browsers()
