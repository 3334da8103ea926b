"""Which account on this machine a loopback connection comes from. Linux tells, through `sock_diag`."""

import os
import socket
import struct
import sys

Endpoint = tuple[str, int]

NETLINK_SOCK_DIAG = 4
SOCK_DIAG_BY_FAMILY = 20
REQUEST = 1
ANY = 2**32 - 1  # for the states to match, and for no cookie
HEADER = struct.Struct("=IHHII")  # length, type, flags, sequence, sender
ENDPOINTS = struct.Struct("!HH16s16s")
ANSWER = struct.Struct("=4x2x2s32x24xII")  # of `inet_diag_msg`: the far port, the owner and the inode


def is_own(client: Endpoint, server: Endpoint) -> bool:
    """Whether the account that runs this process holds the client's end."""
    if sys.platform != "linux":
        return False
    try:
        return _owner(client, server) == os.geteuid()
    except OSError, struct.error:
        return False


def can_tell(listener: socket.socket) -> bool:
    """Tried on a pair of its own, since a sandbox may forbid the question or leave it unanswered."""
    host = listener.getsockname()[0]
    with socket.create_server((host, 0), family=listener.family) as server, socket.socket(listener.family) as client:
        client.connect(server.getsockname())
        return is_own(client.getsockname()[:2], server.getsockname()[:2])


def _owner(client: Endpoint, server: Endpoint) -> int | None:
    family = socket.AF_INET6 if ":" in client[0] else socket.AF_INET
    addresses = (socket.inet_pton(family, host) for host, _ in (client, server))
    question = struct.pack("=BBxxI", family, socket.IPPROTO_TCP, ANY)
    question += ENDPOINTS.pack(client[1], server[1], *addresses) + struct.pack("=III", 0, ANY, ANY)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, NETLINK_SOCK_DIAG) as kernel:
        kernel.settimeout(1)
        kernel.send(HEADER.pack(HEADER.size + len(question), SOCK_DIAG_BY_FAMILY, REQUEST, 0, 0) + question)
        answer = kernel.recv(4096)
    if HEADER.unpack_from(answer)[1] != SOCK_DIAG_BY_FAMILY:
        return None
    far_port, owner, inode = ANSWER.unpack_from(answer, HEADER.size)
    # A socket that its program has closed has no inode and seems to be root's. One that only listens has no far port.
    return owner if inode and int.from_bytes(far_port) == server[1] else None
