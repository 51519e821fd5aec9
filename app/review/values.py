"""The values of a text's spans. An edit changes few spans, so what the rules said of the others is remembered."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from inference.analysis import DateOrder, Entity, Relation
from inference.values import read_date, with_values
from inference.values.timeline import Sent, Timeline

# A shorter text is read in a few milliseconds. Were it remembered, the analysis would crowd out the case that is open.
LONG = 3000
_TEXTS = 16
_timeline = lru_cache(maxsize=2 * _TEXTS)(Timeline)


class SpanValues:
    """`entities` are as `with_values` gives them."""

    def __init__(
        self,
        text: str,
        entities: Sequence[Entity],
        relations: tuple[Relation, ...],
        lang: str | None,
        order: DateOrder | None,
        sent: Sent = (),
    ) -> None:
        self._text, self._context = text, (relations, lang, order, sent)
        known = _read_alone(text, lang) if len(text) >= LONG else {}
        self._timeline: Callable[..., Timeline] = _timeline if len(text) >= LONG else Timeline
        new = [entity for entity in entities if entity not in known]
        others = [entity for entity in new if entity.type != "date"]
        known.update(zip(others, with_values(text, others, (), lang), strict=True))
        known.update((entity, _unread(entity)) for entity in new if entity.type == "date")
        self._undated = tuple([known[entity] for entity in entities])
        self.entities = list(self._undated)
        for index, reading in self._timeline(text, self._undated, *self._context).readings.items():
            if (date := self.entities[index]).value_source != "reviewer":
                self.entities[index] = replace(
                    date, value=reading.value, value_source=reading.rule, ambiguous=reading.ambiguous
                )

    def dependent_dates(self, doubted: set[int]) -> list[int]:
        """The other dates, such as "two days later" or "5 March", that have their value only by one of these."""
        derived = [
            index
            for index, date in enumerate(self.entities if doubted else ())
            if date.type == "date"
            and index not in doubted
            and date.value
            and date.value_source != "reviewer"
            and date.value not in read_date(date.words(self._text), None)
        ]
        if not derived:
            return []
        # A doubted date keeps its place and loses its value. Left out, it would let an earlier one stand in for it.
        blanked = list(self._undated)
        for index in doubted:
            blanked[index] = replace(blanked[index], value=None, value_source="reviewer")
        without = self._timeline(self._text, tuple(blanked), *self._context)
        resting = [index for index in derived if without.value(index) != self.entities[index].value]
        if not resting:
            return []
        # Where the earlier one gives the same value, the doubted one adds nothing.
        relations, *reading = self._context
        others = tuple(replace(e, type="lot") if at in doubted else e for at, e in enumerate(self._undated))
        links = tuple(each for each in relations if each.head not in doubted)
        alone = self._timeline(self._text, others, links, *reading)
        return [index for index in resting if alone.value(index) != self.entities[index].value]


@lru_cache(maxsize=_TEXTS)
def _read_alone(text: str, lang: str | None) -> dict[Entity, Entity]:
    """Each span that was seen in this text, with what can be read from it without the others."""
    return {}


def _unread(date: Entity) -> Entity:
    return date if date.value_source == "reviewer" else replace(date, value=None, value_source=None, ambiguous=())
