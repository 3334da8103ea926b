"""Listening on a port until a signal says to stop."""

import errno
import socket

import uvicorn

from streamseek.engine import Engine
from streamseek.errors import InvalidInput
from streamseek.server.app import create_app


def listen(host: str, port: int) -> socket.socket:
    """Done before anything slow, so that a busy port is reported at once."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InvalidInput(f"Port {port} is already in use. Choose another with --port.") from None
        raise InvalidInput(f"Cannot listen on {host}, port {port}: {error.strerror}") from None
    # Connections inherit this. Without it, each reply on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(engine: Engine, listener: socket.socket) -> None:
    config = uvicorn.Config(
        create_app(engine), lifespan="off", log_config=None, access_log=False, timeout_graceful_shutdown=1
    )
    uvicorn.Server(config).run([listener])
