"""Reads the public corpora and the project's own labelled narratives."""

import gzip
import json
from functools import cache
from pathlib import Path

from inference.analysis import Document
from inference.training import markup

NARRATIVES = Path(__file__).parent / "narratives"

# The relations whose absence in a public corpus means "no".
_COMPLETE_LINKS = {
    "fda_vaers": ["start_of", "stop_of"],
    "maccrobat": [
        f"attribute_of:{head}"
        for head in ("dose", "frequency", "route", "form", "test_result", "severity", "body_site")
    ],
    "phee": ["caused_by", "indication_of:disease"],
    "ade_corpus": ["caused_by"],
    "tac2017": ["attribute_of:severity"],
}


@cache
def public(shared: Path, name: str) -> list[Document]:
    """A corpus by its file's name, such as `phee.train`."""
    with gzip.open(shared / "corpora" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def with_coverage(shared: Path, name: str, split: str) -> list[Document]:
    """A public corpus whose documents say what they mark everywhere."""
    types = json.loads((shared / "corpora/corpora.json").read_text(encoding="utf-8"))[name]["complete"]
    return [
        d | {"complete": types, "complete_relations": _COMPLETE_LINKS.get(name, [])}
        for d in public(shared, f"{name}.{split}")
    ]


def written(split: str) -> list[Document]:
    """The invented reports of `train` or `dev`."""
    paths = sorted(NARRATIVES.glob(f"*.{split}.txt"))
    return [document | {"corpus": "written"} for path in paths for document in markup.read(path)]


def labelled_vaers(shared: Path, split: str) -> list[Document]:
    """The real reports that the project labelled, joined to their text."""
    texts = {(d["corpus"], d["id"]): d["text"] for n in ("vaers", "vaers_modern") for d in public(shared, f"{n}.train")}
    paths = NARRATIVES.glob(f"vaers.{split}.jsonl")
    labels = [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    return [d | {"text": texts[d["corpus"], d["id"]], "corpus": "labelled_vaers"} for d in labels]
