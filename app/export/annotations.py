"""Reviewed cases as labelled text, in the JSON format. Only what a reviewer decided is a label."""

from collections.abc import Iterable
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from app.review.state import Review


def write_annotations(reviews: Iterable[Review], out: BinaryIO) -> None:
    for review in reviews:
        accepted = review.marking.only("accepted")
        index = {name: position for position, name in enumerate(accepted.marks)}
        undecided = review.marking.only("suggested").marks.values()
        document = {
            "id": review.imported.id,
            "lang": review.triage.lang if review.triage else None,
            "text": review.text.text,
            "entities": [replace(mark.entity, score=None) for mark in accepted.marks.values()],
            "relations": [{"type": k.type, "head": index[k.head], "tail": index[k.tail]} for k in accepted.links],
            "frames": [
                {"drug": index[drug], "attributes": [index[part.id] for part in frame]}
                for drug, frames in accepted.frames.items()
                for frame in frames
            ],
            "ignore": [(mark.entity.start, mark.entity.end) for mark in undecided],
            "outcomes": {
                name: criterion.applies
                for name, criterion in review.criteria.items()
                if criterion.confirmed and criterion.probability is not None
            },
        }
        out.write(msgspec.json.encode(document) + b"\n")
