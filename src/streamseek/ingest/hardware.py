"""Decoding on a GPU, with one device context for all streams."""

import functools
import logging

import av
from av.codec.hwaccel import HWAccel, HWDevice

# A CUDA context takes hundreds of megabytes, and FFmpeg would make one for each decoder.
SHARING = {"cuda": {"primary_ctx": "1"}}

log = logging.getLogger(__name__)


@functools.cache
def shared_device(kind: str) -> HWDevice | None:
    """Held for the life of the process. None where there is no such device.

    Call it before PyTorch uses the GPU: FFmpeg refuses a context that was started with other flags than its own.
    """
    try:
        return HWDevice(kind, options=dict(SHARING.get(kind, {})))
    except av.FFmpegError, ValueError:
        log.warning("Video is decoded in software, since FFmpeg finds no %s device.", kind)
        return None


def accelerator(kind: str | None) -> HWAccel | None:
    if kind and shared_device(kind):
        return HWAccel(kind, allow_software_fallback=True, options=dict(SHARING.get(kind, {})))
    return None
