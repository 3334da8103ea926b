"""What a receiver's answer says about trying again."""

from streamseek.common.errors import Unavailable

TRY_LATER = (408, 425, 429)


class Refused(Unavailable):
    """The receiver works, and does not take this message."""


class NoReceiver(Unavailable):
    """The watch, or this receiver of it, has been removed."""


def failure_for(status: int, who: str) -> Unavailable:
    kind = Refused if 400 <= status < 500 and status not in TRY_LATER else Unavailable
    return kind(f"The {who} answered {status}.")
