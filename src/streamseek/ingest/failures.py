"""Why a source failed, in words that say what to do.

FFmpeg's own messages quote the address, password and all, so only an error's kind is used.
"""

import errno

import av
import httpx
from av.container import InputContainer

from streamseek.common.errors import InvalidInput, StreamseekError

NO_VIDEO_FILE = "This is not video, or it is empty or cut short."
NOT_VIDEO = f"{NO_VIDEO_FILE} A web page needs the `sites` extra, and a site it knows."
SILENT = "No video arrived in time. Check that the source is sending and that no firewall is in the way."
UNREACHABLE = "The host cannot be reached. Check its address and the network."
REFUSED = "The connection was refused. Check the port, and that the source is switched on."
FAILED = "The connection failed. Check the host's name and port and, for TLS, its certificate."
NO_PUBLISHER = "No video came. Nobody is publishing at that path, or else its host, key or certificate is wrong."
DROPPED = "The source dropped the connection."
STOPPED = "The source stopped sending."
NO_VIDEO_LEFT = "It goes on sending, but its video has stopped or changed."
UNDECODABLE = "Video arrives, but no picture in it can be decoded. It may be damaged or scrambled."
NO_KEYFRAME = "Video arrives, but no keyframe yet. Shorten the camera's keyframe interval."
UNSUPPORTED = "The video's codec is not supported."
CAUSES_BY_STATUS = {
    401: "The user name or password is missing or wrong (401). In a password, write % as %25.",
    403: "Access was refused (403). A signed address may have expired.",
    404: "The server has no stream at that path (404). Check the path, or start the publisher.",
    400: "The server rejected the request (4xx). Check the path.",
    500: "The server reported an error of its own (5xx).",
}
CAUSES_BY_NUMBER = {errno.EHOSTUNREACH: UNREACHABLE, errno.ENETUNREACH: UNREACHABLE, errno.EIO: FAILED}
CAUSES: tuple[tuple[type[Exception] | tuple[type[Exception], ...], str], ...] = (
    (FileNotFoundError, "There is no such file or device."),
    (IsADirectoryError, "This is a folder, not a video."),
    (PermissionError, "Permission to read it was denied."),
    (ConnectionRefusedError, REFUSED),
    (ConnectionError, DROPPED),
    ((av.ExitError, TimeoutError, httpx.TimeoutException), SILENT),
    (httpx.HTTPError, FAILED),
    (av.HTTPUnauthorizedError, CAUSES_BY_STATUS[401]),
    (av.HTTPForbiddenError, CAUSES_BY_STATUS[403]),
    (av.HTTPNotFoundError, CAUSES_BY_STATUS[404]),
    (av.HTTPClientError, CAUSES_BY_STATUS[400]),
    (av.HTTPServerError, CAUSES_BY_STATUS[500]),
    (av.DecoderNotFoundError, UNSUPPORTED),
    ((av.InvalidDataError, EOFError), NOT_VIDEO),
)


def describe(error: Exception) -> str:
    if isinstance(error, StreamseekError):
        return str(error)
    for kind, cause in CAUSES:
        if isinstance(error, kind):
            return cause
    if isinstance(error, av.FFmpegError | OSError):
        return CAUSES_BY_NUMBER.get(error.errno or 0, f"It could not be read: {error.strerror}.")
    return "It could not be read: its address, or what it sent, is malformed."


def describe_refusal(error: Exception, url: str) -> str:
    """For a source that gave no video at all. An RTMP server without a publisher just hangs up, or keeps silent."""
    cause = describe(error)
    return NO_PUBLISHER if url.startswith("rtmp") and cause in (FAILED, SILENT, STOPPED, NOT_VIDEO, DROPPED) else cause


def is_not_video(error: Exception) -> bool:
    return describe(error) == NOT_VIDEO


def describe_status(status: int) -> str:
    return CAUSES_BY_STATUS.get(status) or CAUSES_BY_STATUS[400 if status < 500 else 500]


def video_stream(container: InputContainer) -> av.VideoStream:
    """The moving picture in a container. Cover art, and text that FFmpeg offers to draw, do not count."""
    streams = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
    if container.format.name == "tty":
        raise InvalidInput(NOT_VIDEO)
    if not streams:
        raise InvalidInput("It has sound but no video." if container.streams.audio else NOT_VIDEO)
    if streams[0].codec_context is None:
        raise InvalidInput(UNSUPPORTED)
    return streams[0]
