"""What a remote caller may open on this machine."""

import os
import re
from dataclasses import replace
from pathlib import Path

from streamseek.common.errors import InvalidInput, NotAllowed
from streamseek.ingest.address import NEEDS_PROTOCOL, Source, SourceKind, parse_source

# A login, an IP address, a host with a port, or a dotted host with a path.
WITHOUT_PROTOCOL = re.compile(r"[^/:]+:[^@]*@|\d+(\.\d+){3}($|[:/])|[\w.-]+:\d+($|/)|[\w-]+(\.[\w-]+)+/")


def confine(text: str, media_dir: Path | None) -> Source:
    """A relative path starts in the folder. The refusal is the same whether or not a file exists."""
    source = parse_source(text)
    if source.kind is SourceKind.FILE and media_dir and ":" not in text:
        source = parse_source(str(media_dir / text.strip()))
    if source.kind is SourceKind.NETWORK:
        return source
    real = Path(os.path.realpath(source.url))
    is_inside = source.kind is SourceKind.FILE and media_dir and real.is_relative_to(media_dir.resolve())
    if WITHOUT_PROTOCOL.match(text.strip()) and not (is_inside and os.path.exists(real)):  # noqa: PTH110 (never raises)
        raise InvalidInput(NEEDS_PROTOCOL)
    if is_inside:
        return replace(source, url=str(real))
    raise NotAllowed(
        "Over HTTP, a source must be an address such as rtsp://host/path, or a file inside the media folder "
        "(--media-dir). Files and devices given to `streamseek serve` or in the configuration always work."
    )
