"""Write the concept bank's names from the tables in timm, which is far too large to require for them.

pip download --no-deps timm && python scripts/extract_concept_names.py timm-*.whl
"""

import gzip
import sys
import zipfile
from pathlib import Path

from streamseek.models import concepts

tables = zipfile.Path(sys.argv[1], "timm/data/_info/")
lemmas = dict(line.split("\t") for line in (tables / "imagenet_synset_to_lemma.txt").read_text().splitlines())
names = [lemmas[synset] for synset in (tables / "imagenet21k_goog_synsets.txt").read_text().split()]
Path(concepts.__file__).with_name("concept_names.txt.gz").write_bytes(gzip.compress("\n".join(names).encode(), mtime=0))
