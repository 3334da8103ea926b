"""Values that SQLite has no type for."""

import json

from streamseek.ingest.pictures import Box


def box_to_text(box: Box | None) -> str | None:
    return json.dumps(box) if box else None


def box_from(text: str | None) -> Box | None:
    return tuple(json.loads(text)) if text else None
