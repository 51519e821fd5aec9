"""The whole analysis of a text: triage, extraction and values."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

import msgspec
from msgspec.structs import replace

from inference.analysis import DateOrder, Device, Entity, Extraction, Prompt, Triage
from inference.pack import Pack
from inference.runtime import CORES
from inference.triage import Triager
from inference.triage.expired import without_expired_drugs
from resources.translations import tr

if TYPE_CHECKING:
    from inference.deciding.decider import Decider
    from inference.extraction.extractor import Extractor

LONGEST_TEXT = 2_000_000
# A span below this score is shown, but raises no seriousness criterion.
LEAST_TO_RAISE = 0.8
# So many texts are under way at once, which keeps the cores busy behind a long one.
_AHEAD = 64
_BATCH_CHARACTERS = 100_000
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
        self.workers = CORES
        # One more, so that a window is ready whenever a core comes free.
        self._pool = ThreadPoolExecutor(CORES + 1)

    @cached_property
    def _triager(self) -> Triager:
        return Triager(self.pack.folder, self._important_events)

    @cached_property
    def _extractor(self) -> "Extractor":
        from inference.extraction.extractor import Extractor

        return Extractor(self.pack, self._device)

    @cached_property
    def _decider(self) -> "Decider | None":
        from inference.deciding.decider import Decider

        return Decider(self.pack) if self.pack.decides_cases else None

    @property
    def device(self) -> str:
        """The device in use, such as "CPU: no GPU was found"."""
        return self._extractor.encoder.description

    @property
    def notice(self) -> str | None:
        """Why the work so far did not stay on the GPU, where there is one."""
        encoder = self._extractor.encoder if "_extractor" in vars(self) else None
        cause = encoder.without_gpu if encoder and encoder.gpu_tried else None
        return cause and tr("The analysis used the CPU: {cause}.", cause=cause)

    def load(self, extraction: bool) -> object:
        """Loads now, in this thread, what the work will need."""
        return (self._extractor, self._decider) if extraction else self._triager

    def triage(self, texts: Sequence[str]) -> list[Triage]:
        return self._triager.assess(texts)

    def extract(self, texts: Sequence[str]) -> Iterator[Extraction]:
        return self._pool.map(self._extractor.extract, texts)

    def decide(self, reports: Sequence[tuple[str, str | None, DateOrder | None, list[str]]]) -> Iterator[Extraction]:
        """For each text, with its language, date order and listed reactions: its spans as they are settled."""
        return self._pool.map(lambda report: self._decide(*report), reports)

    def _decide(self, text: str, lang: str | None, order: DateOrder | None, listed: list[str]) -> Extraction:
        from inference.particulars.spans import with_particulars

        encoded = self._extractor.read(text)
        found = self._decider.decide(text, encoded, lang, order, listed) if self._decider else encoded.found
        return with_particulars(text, found)

    def analyse(
        self, texts: Iterable[str], outcomes_only: bool = False, order: DateOrder | None = None
    ) -> Iterator[dict[str, Any]]:
        """Each text's result in the JSON format, in the order of the texts."""
        self.load(extraction=False)
        # In this thread: triage is mostly Python, which threads only slow down.
        triaged = (pair for batch in _batches(texts) for pair in zip(batch, self.triage(batch), strict=True))
        if outcomes_only:
            yield from (_result(text, triage, Extraction()) for text, triage in triaged)
            return
        self.load(extraction=True)
        pending: deque[Future[dict[str, Any]]] = deque()
        for text, triage in triaged:
            pending.append(self._pool.submit(self._analyse, text, triage, order))
            if len(pending) >= _AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def passes_self_test(self) -> bool:
        """Whether it finds the drug, the reaction and the admission in a plain English sentence."""
        from inference.extraction.extractor import SELF_TEST

        (result,) = self.analyse([SELF_TEST])
        return bool(result["look_first"]) and {"ade", "drug"} <= {entity["type"] for entity in result["entities"]}

    def _analyse(self, text: str, triage: Triage, order: DateOrder | None) -> dict[str, Any]:
        from inference.values import with_values

        found = self._extractor.extract(text)
        valued = replace(found, entities=with_values(text, found.entities, found.relations, triage.lang, order))
        triage = without_expired_drugs(text, triage, found.entities)
        return _result(text, refine(triage, found.entities), valued)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        if "_extractor" in vars(self):
            self._extractor.encoder.close()
        self._pool.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.close()


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size >= _BATCH_CHARACTERS or len(batch) == _AHEAD:
            yield batch
            batch, size = [], 0
    yield batch


def _result(text: str, triage: Triage, found: Extraction) -> dict[str, Any]:
    return {"text": text, **msgspec.to_builtins(found), **msgspec.to_builtins(triage)}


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
