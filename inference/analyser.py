"""The whole analysis of a text: triage, extraction and values."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from types import TracebackType
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from inference.analysis import DateOrder, Entity, Extraction, Prompt, Triage
from inference.encoder import Device
from inference.extraction.extractor import Extractor
from inference.pack import Pack
from inference.triage import Triager
from inference.values import with_values

LONGEST_TEXT = 2_000_000
# A span below this score is shown, but raises no seriousness criterion.
LEAST_TO_RAISE = 0.8
_CRITERIA = {
    ("outcome", "fatal"): "death",
    ("hospitalisation", "admitted"): "hospitalisation",
    ("hospitalisation", "prolonged"): "hospitalisation",
    **{
        ("seriousness", name): name
        for name in ("life_threatening", "disability", "congenital_anomaly", "medically_important")
    },
}


class Analyser:
    """Each model is loaded when it is first needed, so triage alone starts at once."""

    def __init__(self, pack: Pack, device: Device = "auto", important_events: Sequence[str] = ()) -> None:
        self.pack = pack
        self._device = device
        self._important_events = important_events
        # One text to a core keeps every core busier than several cores to a text.
        self.workers = min(os.cpu_count() or 1, 8)
        self._pool = ThreadPoolExecutor(self.workers)

    @cached_property
    def _triager(self) -> Triager:
        return Triager(self.pack.folder, self._important_events)

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self.pack, self._device)

    @property
    def device(self) -> str:
        """The device in use, such as "CPU: no GPU was found"."""
        return self._extractor.encoder.description

    def load(self, extraction: bool) -> object:
        return self._extractor if extraction else self._triager

    def triage(self, texts: Sequence[str]) -> list[Triage]:
        return self._triager.assess(texts)

    def extract(self, texts: Sequence[str]) -> Iterator[Extraction]:
        return self._pool.map(self._extractor.extract, texts)

    def analyse(
        self, texts: Sequence[str], outcomes_only: bool = False, order: DateOrder | None = None
    ) -> Iterator[dict[str, Any]]:
        """Each text's result in the JSON format."""
        extractions = [Extraction()] * len(texts) if outcomes_only else self.extract(texts)
        for text, triage, found in zip(texts, self.triage(texts), extractions, strict=True):
            valued = replace(found, entities=with_values(text, found.entities, found.relations, triage.lang, order))
            yield {"text": text, **msgspec.to_builtins(valued), **msgspec.to_builtins(refine(triage, found.entities))}

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        if "_extractor" in vars(self):
            self._extractor.encoder.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.close()


def criterion_of(entity: Entity) -> str | None:
    """The seriousness criterion that a span names."""
    return _CRITERIA.get((entity.type, entity.value)) if isinstance(entity.value, str) else None


def refine(triage: Triage, entities: Sequence[Entity]) -> Triage:
    """Adds the criteria that the encoder found stated and the fast path missed. It never takes one away."""
    seen = {(prompt.criterion, at) for prompt in triage.prompts for at in range(prompt.start, prompt.end)}
    added = tuple(
        Prompt(criterion, entity.start, entity.end, entity.source, None if entity.occurred else entity.assertion)
        for entity in entities
        if (criterion := criterion_of(entity))
        and (entity.score is None or entity.score >= LEAST_TO_RAISE)
        and not any((criterion, at) in seen for at in range(entity.start, entity.end))
    )
    stated = any(prompt.set_aside is None for prompt in added)
    return replace(triage, prompts=triage.prompts + added, look_first=triage.look_first or stated)
