"""Opening a source with the right FFmpeg options for its kind."""

import errno
import os
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

import av
import certifi
from av.codec.hwaccel import HWAccel, hwdevices_available
from av.container import InputContainer

from streamseek.errors import InvalidInput
from streamseek.sources.address import Kind, Source
from streamseek.sources.failures import NOT_VIDEO, is_not_video
from streamseek.sources.hls import Hls
from streamseek.sources.pages import is_known_page, resolve_page

OPEN_SECONDS = 20.0
SILENCE_SECONDS = 4.0
# An MPEG-TS stream fills a buffer of `probesize`, 5 MB by default, long after it has been probed.
PROBING = {"analyzeduration": "500000", "probesize": "750000", "fpsprobesize": "0"}
# Without `file`, a redirect from the network cannot lead to this machine's disk.
NETWORK_PROTOCOLS = "http,https,httpproxy,tcp,tls,udp,rtp,rtmp,rtmps"
# Formats that hold their own video, unlike a playlist or a script, which can name any other file.
SELF_CONTAINED = "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,live_flv,ogg,asf,ivf,h264,hevc,m4v,mjpeg,mxf,gif"
NETWORK_FORMATS = f"{SELF_CONTAINED},rtsp,rtp,mpjpeg,jpeg_pipe,aac,mp3,wav"


@dataclass(frozen=True)
class Connection:
    container: InputContainer
    finite: bool = False  # a recording, which has an end
    silence_seconds: float = SILENCE_SECONDS  # a longer gap between packets means that it has stopped
    hls: Hls | None = None

    def close(self) -> None:
        self.container.close()
        if self.hls:
            self.hls.close()


def connect(source: Source, timeout_seconds: float = SILENCE_SECONDS) -> Connection:
    if source.kind is Kind.FILE:
        return Connection(_open_file(source), finite=True)
    if source.kind is Kind.DEVICE:
        device_format, _, device = source.url.partition(":")
        return Connection(av.open(device, "r", device_format))
    if not is_known_page(source):
        try:
            return _connect_network(source, timeout_seconds)
        except Exception as error:
            if not (is_not_video(error) and source.url.startswith("http")):
                raise
    return _connect_network(resolve_page(source, OPEN_SECONDS), timeout_seconds)


def _hardware(source: Source) -> HWAccel | None:
    offered = source.hardware_decoder in hwdevices_available()
    return HWAccel(source.hardware_decoder or "", allow_software_fallback=True) if offered else None


def _open_file(source: Source) -> InputContainer:
    options = {"format_whitelist": SELF_CONTAINED, "protocol_whitelist": "file"} if source.confined else {}
    if source.confined and os.path.realpath(source.url) != source.url:
        raise InvalidInput("The file has been replaced by a link. Add the stream again.")
    try:
        return av.open(f"file:{source.url}", "r", options=options, hwaccel=_hardware(source))
    except av.ArgumentError:
        raise InvalidInput("This is not video in a file of its own. A playlist cannot be added over HTTP.") from None


def _connect_network(source: Source, timeout_seconds: float) -> Connection:
    on_the_web = source.url.startswith("http")
    if on_the_web and urlsplit(source.url).path.lower().endswith(".m3u8"):
        return _connect_hls(source, timeout_seconds)
    try:
        container = _open_stream(source, timeout_seconds)
    except (InvalidInput, OSError) as error:
        # A short reply without a length, such as a playlist or a page, ends FFmpeg's probing with EIO.
        if on_the_web and getattr(error, "errno", errno.EIO) == errno.EIO:
            return _connect_hls(source, timeout_seconds)
        raise
    # Some cameras announce an endless reply with a length of 2 GB or more.
    return Connection(container, on_the_web and (bool(container.duration) or 0 < (container.size or 0) < 2**31 - 1))


def _connect_hls(source: Source, timeout_seconds: float) -> Connection:
    hls = Hls(source, timeout_seconds)
    silence = max(2 * hls.segment_seconds, 2)
    options = {
        "protocol_whitelist": "none",
        "format_whitelist": f"hls,{NETWORK_FORMATS},ac3,eac3,webvtt",
        "extension_picky": "0",
        "http_persistent": "0",
        "http_multiple": "0",
        "live_start_index": "0" if hls.finished else "-1",
    }
    try:
        # FFmpeg reloads a playlist that has stopped growing for ever, so here PyAV keeps the time.
        timeouts = OPEN_SECONDS, silence
        container = av.open(
            hls.url, "r", "hls", options | PROBING, hwaccel=_hardware(source), timeout=timeouts, io_open=hls.open
        )
    except BaseException:
        hls.close()
        raise
    return Connection(container, hls.finished, silence, hls)


def _open_stream(source: Source, timeout_seconds: float) -> InputContainer:
    # FFmpeg's own timeouts, because PyAV's takes the GIL on every network read.
    microseconds, started = str(int(timeout_seconds * 1e6)), time.monotonic()
    options = PROBING | {
        "protocol_whitelist": NETWORK_PROTOCOLS,
        "format_whitelist": NETWORK_FORMATS,
        "rw_timeout": microseconds,
        "tls_verify": str(int(source.verify_tls)),
        "ca_file": os.environ.get("SSL_CERT_FILE") or certifi.where(),
    }
    if source.headers:
        options["headers"] = "".join(f"{name}: {value}\r\n" for name, value in source.headers)
    if source.url.startswith("rtsp"):
        options |= {"rtsp_flags": "prefer_tcp", "timeout": microseconds, "allowed_media_types": "video"}
    elif source.url.startswith("udp"):
        options |= {"timeout": microseconds, "overrun_nonfatal": "1", "buffer_size": "4000000"}
    try:
        return av.open(source.url, "r", options=options, hwaccel=_hardware(source), timeout=(OPEN_SECONDS, None))
    except (av.InvalidDataError, av.ArgumentError, EOFError):
        # FFmpeg reports an RTSP server's silence as invalid data.
        silent = source.url.startswith("rtsp") and time.monotonic() - started >= timeout_seconds
        raise (TimeoutError() if silent else InvalidInput(NOT_VIDEO)) from None
    except OSError as error:
        if error.errno == errno.EIO and source.url.startswith("udp"):  # its word for silence on a port
            raise TimeoutError from None
        raise
