"""Calls a finding by the name under which the report lists it, so that "passed out" and "Syncope" are one reaction."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from inference.analysis import Extraction
from inference.coding.contrasts import claims
from inference.coding.model import CodingModel
from inference.text.folding import fold, fold_words
from inference.triage.cues import CueFinder

# How alike two meanings must be. An important event asks for more, so that no milder term can hide it.
_ALIKE, _ALIKE_IF_IMPORTANT = 0.6, 0.85


def with_listed_names(found: Extraction, listed: Sequence[str], coding: CodingModel) -> Extraction:
    names = list({entity.name: None for entity in found.entities if entity.type == "ade" and entity.name})
    if not (names and listed):
        return found
    mine, theirs = (coding.vectors([fold_words(each) for each in side]) for side in (names, listed))
    renamed = {}
    for name, row in zip(names, np.einsum("id,jd->ij", mine, theirs), strict=True):
        term, alike = listed[int(row.argmax())], row.max()
        if alike > _ALIKE and not claims(name).contradicts(claims(term)):
            important = CueFinder().find(fold(name).text, None)
            renamed[name] = term if alike > _ALIKE_IF_IMPORTANT or not important else name
    entities = (
        replace(each, name=renamed[each.name]) if each.type == "ade" and each.name in renamed else each
        for each in found.entities
    )
    return replace(found, entities=tuple(entities))
