"""What a remote caller may open on this machine."""

import os
from dataclasses import replace
from pathlib import Path

from streamseek.common.errors import NotAllowed
from streamseek.ingest.address import Source, SourceKind, parse_source


def confine(text: str, media_dir: Path | None) -> Source:
    """A relative path starts in the folder. The refusal is the same whether or not a file exists."""
    source = parse_source(text)
    if source.kind is SourceKind.FILE and media_dir and ":" not in text:
        source = parse_source(str(media_dir / text.strip()))
    if source.kind is SourceKind.NETWORK:
        return source
    real = Path(os.path.realpath(source.url))
    if source.kind is SourceKind.FILE and media_dir and real.is_relative_to(media_dir.resolve()):
        return replace(source, url=str(real))
    raise NotAllowed(
        "Over HTTP, a source must be an address such as rtsp://host/path, or a file inside the media folder "
        "(--media-dir). Files and devices given to `streamseek serve` or in the configuration always work."
    )
