"""The real command line, and a real server started by it."""

import contextlib
import signal
import subprocess
import sys

import httpx

from support import eventually, free_port, is_listening

COMMAND = [sys.executable, "-m", "streamseek"]


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def refusal(*arguments, lines=1, **options):
    """The last of the few lines with which a command fails."""
    done = run(*arguments, **options)
    assert done.returncode == 1 and len(done.stderr.splitlines()) == lines, done
    return done.stderr.splitlines()[-1]


class Server:
    def __init__(self, processes, folder, *arguments, port=None, token=None, **options):
        self._start = lambda: self.__init__(processes, folder, *arguments, port=self.port, token=token, **options)
        self.port = port or free_port()
        self.data_dir = folder / "data"
        self._log = folder / "server.log"
        self.url = f"http://127.0.0.1:{self.port}"
        command = [*COMMAND, "serve", "--port", self.port, "--data-dir", self.data_dir, *arguments]
        with self._log.open("a") as log:
            self.process = processes.start(*command, stdout=log, stderr=log, **options)
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx.Client(base_url=self.url, timeout=30, trust_env=False, headers=headers)
        eventually(lambda: self.process.poll() is not None or is_listening(self.port))
        assert self.process.poll() is None, self.log
        eventually(lambda: self.http.get("/healthz").is_success, 600)

    @property
    def log(self):
        return self._log.read_text()

    @contextlib.contextmanager
    def stopped(self):
        self.process.terminate()
        self.process.wait()
        try:
            yield
        finally:
            self._start()

    @contextlib.contextmanager
    def hanging(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def listed(self, kind):
        """The streams or the watches, by name."""
        return {item["name"]: item for item in self.get(kind)[kind]}

    def patch(self, path, **body):
        return self.http.patch(f"/api/{path}", json=body).raise_for_status().json()

    def get(self, path, **parameters):
        return self.http.get(f"/api/{path}", params=parameters).raise_for_status().json()

    def post(self, path, **body):
        return self.http.post(f"/api/{path}", json=body).raise_for_status().json()

    def states(self):
        return {stream["name"]: stream["state"] for stream in self.get("streams")["streams"]}

    def await_live(self, *names):
        eventually(lambda: all(self.states().get(name) == "live" for name in names))

    def run(self, *arguments):
        return run(*arguments, "--server", self.url)
