"""Write the statistics that calibrate scores in the default space.

python scripts/make_calibration.py FOLDER_OF_UNLABELLED_CLIPS
"""

import json
import sys
import tomllib
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from streamseek.files.tracks import Embedder
from streamseek.ingest.files import videos_in
from streamseek.models.siglip import Siglip
from streamseek.search.queries.vocabulary import general_vocabulary

HERE = Path(__file__).parent
EVERYDAY = tomllib.loads((HERE / "everyday_things.toml").read_text(encoding="utf-8"))
THINGS = EVERYDAY["things"]
# "A person walking" does not imply "a man", but neither does it count much against him.
COMPATIBLE_WEIGHT = 0.2


def descriptions():
    groups = [*THINGS.values(), EVERYDAY["nothing"]]
    made = [s.format(kind) for g in groups for kind in g.get("kinds", []) for s in EVERYDAY["families"][g["family"]]]
    return list(dict.fromkeys(general_vocabulary() + made))


def words_for(name, with_included=True):
    thing = THINGS[name]
    own = {kind.split()[-1] for kind in thing.get("kinds", [])} | set(thing.get("words", "").split())
    return own.union(*(words_for(part) for part in thing.get("includes", []) if with_included))


def holds_any(words, texts):
    for phrase in EVERYDAY["not_things"]:
        texts = [text.replace(phrase, "") for text in texts]
    return np.array([bool(words & set(text.split())) for text in texts])


def thing_tables(texts):
    implies = np.column_stack([holds_any(words_for(name), texts) for name in THINGS])
    rivals = 1.0 - implies
    for column, name in enumerate(THINGS):
        for wider in (wider for wider, thing in THINGS.items() if name in thing.get("includes", [])):
            rivals[holds_any(words_for(wider, with_included=False), texts), column] *= COMPATIBLE_WEIGHT
    return {"implies": implies, "rivals": rivals}


def main(folder):
    space = Siglip()
    embedder = Embedder(space)
    encoder = space.text_encoder()
    texts = descriptions()
    bank = np.concatenate([embedder.track(video) for video in videos_in(folder)])
    variances, axes = np.linalg.eigh(np.cov(bank.T))
    tables = {
        "mean": bank.mean(axis=0),
        "root_covariance": axes * np.sqrt(variances.clip(0)),
        "descriptions": np.stack([encoder.encode(text) for text in texts]),
        **thing_tables(texts),
    }
    tables = {name: np.ascontiguousarray(table, np.float16) for name, table in tables.items()}
    names = {name: column for column, thing in enumerate(THINGS.values()) for name in thing["names"].split()}
    words = {"things": names, "articles": EVERYDAY["articles"].split(), "general": len(general_vocabulary())}
    save_file(
        tables,
        space.profile.calibration.statistics,
        {"space": space.id, "words": json.dumps(words, ensure_ascii=False)},
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
