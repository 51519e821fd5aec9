"""The dates of one text, read together: the order of day and month, missing years and relative dates."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cached_property, lru_cache
from itertools import pairwise

from inference.analysis import DateOrder, Entity, Relation
from inference.text.sentences import sentences
from inference.values import rules
from inference.values.date_borders import written_around
from inference.values.dates import ORDER_OF_LANGUAGE, YEARS, orders_fitting, preferences, read_date
from inference.values.numbers import in_digits
from inference.values.quantities import value_of
from inference.values.spans import CONTEXT, LONGEST, ParsedValue, SpanContext, fold, span_of, trimmed
from inference.values.years import BEGUN, DATELINE, DAY, EARLIER, LATER, MONTH, days_between, with_month, with_year

# A day without its month follows a date by so many characters at most.
NEAR = 300
_LETTERHEAD = 200
_YEAR = 364
_ENDS_A_HEADING = re.compile(r" ?(?:[\n\r.:)]|[-–] )")

Sent = tuple[tuple[int, int, str], ...]


class Timeline:
    """`readings` maps the index of each date that could be read to its reading.

    `sent` gives the parts of the text that came by e-mail, each with its start, its end and the day it was sent.
    """

    def __init__(
        self,
        text: str,
        entities: Sequence[Entity],
        relations: Sequence[Relation],
        lang: str | None,
        order: DateOrder | None,
        sent: Sent = (),
    ) -> None:
        self.text, self.entities, self._sent = text, entities, sent
        known = range(len(entities))
        self.relations = [link for link in relations if link.head in known and link.tail in known]
        self.dates = self.of_type("date")
        self.spans = {
            index: span_of(text, entities[index].start, entities[index].end, lang)
            for index in self.dates
            if entities[index].end - entities[index].start <= LONGEST
        }
        self.readings: dict[int, ParsedValue] = {}
        # Dates that the story does not go on from: a birth, a history, "two days earlier".
        self.asides = {index for index, span in self.spans.items() if _is_aside(span)}
        self.asides.update(
            link.head
            for link in self.relations
            if entities[link.tail].role == "past" or entities[link.tail].type == "disease"
        )
        self._add_years(self._read_absolute(lang, order))
        self._read_relative()

    def of_type(self, name: str) -> list[int]:
        chosen = (index for index, entity in enumerate(self.entities) if entity.type == name)
        return sorted(chosen, key=lambda index: (self.entities[index].start, self.entities[index].end))

    def value(self, index: int) -> str:
        return str(self.readings[index].value or "") if index in self.readings else ""

    def _read_absolute(self, lang: str | None, order: DateOrder | None) -> dict[int, ParsedValue]:
        """Returns the dates that still lack a year."""
        found = {index: day for index, span in self.spans.items() if (day := written_around(span))}
        days = found.values()
        # A text that shows two orders cannot be trusted to follow either.
        preferred = preferences(days, ORDER_OF_LANGUAGE.get(lang, order) if orders_fitting(days) else None)
        yearless = {}
        for index in self.dates:
            entity = self.entities[index]
            if entity.value_source == "reviewer":
                self.readings[index] = ParsedValue(next(iter(read_date(str(entity.value), None)), None), "reviewer")
            elif (day := found.get(index)) and (readings := day.under(preferred)) and not _is_clock(self.spans[index]):
                if not readings[0].startswith("-"):
                    one = len(readings) == 1
                    self.readings[index] = (
                        ParsedValue(readings[0], day.rule) if one else ParsedValue(None, day.rule, readings)
                    )
                elif len(readings) == 1 and not rules.has("year_follows", self.spans[index].after, "start"):
                    yearless[index] = ParsedValue(readings[0], day.rule)
        return yearless

    def _add_years(self, yearless: dict[int, ParsedValue]) -> None:
        if not (self.readings or self._sent) or len(self.readings) == len(self.spans):
            return
        known = [index for index in self.dates if len(self.value(index)) >= MONTH]
        story = [index for index in known if index not in self.asides]
        dateline = self._dateline(known)
        dated = not self.asides.issuperset(self.readings)
        earlier = begun = None
        for index in self.dates:
            if index in yearless and not rules.has("other_year", self.spans[index].after, "start"):
                place = bisect_right(story, self.entities[index].start, key=lambda at: self.entities[at].start)
                since = rules.has("since", self.spans[index].before, "end")
                sides = [(dateline, DATELINE), (begun, BEGUN), *((later, LATER) for later in story[place : place + 1])]
                sides.append((earlier if earlier != dateline else None, LATER if since else EARLIER))
                anchors = [(self.value(at), side) for at, side in sides if at is not None]
                # An e-mail may pass on an old story, so its day serves only a text that dates nothing itself.
                here = self.entities[index].start
                anchors += [(day, DATELINE) for start, end, day in self._sent if start <= here < end and not dated]
                if day := with_year(str(yearless[index].value), anchors, self._years_pass):
                    self.readings[index] = ParsedValue(day, yearless[index].rule)
            elif index in self.spans and index not in self.readings and earlier is not None:
                self._add_month(index, earlier)
            if len(self.value(index)) >= MONTH:
                if index not in self.asides:
                    earlier = index
                elif index in self.spans and not rules.has("no_story", self.spans[index].before, "end"):
                    begun = max(index, index if begun is None else begun, key=self.value)

    def _dateline(self, known: list[int]) -> int | None:
        """A letter's or a note's own date: it opens the text, and no drug or reaction is told with it."""
        first = self.entities[known[0]] if known else None
        if not first or first.end > _LETTERHEAD or len(self.value(known[0])) != DAY or known[0] in self.asides:
            return None
        if known[1:] and (back := days_between(self.value(known[1]), self.value(known[0]))) < _YEAR:
            return known[0] if back > 0 else None
        start, end = next(each for each in sentences(self.text[: 2 * _LETTERHEAD]) if each[1] >= first.end)
        told = any(each.type in ("drug", "ade") and start <= each.start < end for each in self.entities)
        return known[0] if not told and _ENDS_A_HEADING.match(self.text, first.end) else None

    @cached_property
    def _years_pass(self) -> bool:
        return rules.has("years_pass", fold(self.text))

    def _add_month(self, index: int, earlier: int) -> None:
        """For a day without its month: "the 18th"."""
        span, between = self.spans[index], self.text[self.entities[earlier].end : self.entities[index].start]
        words = trimmed(span.words)
        if not (rule := rules.first("day_alone", words)) or len(between) > NEAR:
            return
        opened = not words.isdigit() or rules.has("day_opens", span.before + span.words.partition(words)[0], "end")
        if not opened or rules.has("no_day_after", span.after, "start") or rules.has("other_month", fold(between)):
            return
        if day := with_month(int("".join(filter(str.isdigit, words))), self.value(earlier)):
            self.readings[index] = ParsedValue(day, rule.name)

    def _read_relative(self) -> None:
        starts = _sentence_starts(self.text) if self.dates else ()
        durations = [self.entities[index].start for index in self.of_type("duration")]
        events = _Events(self)
        latest = ""
        days = [index for index in self.dates if not self._is_passed_over(index)]
        following = dict(pairwise(days))
        for previous, index in zip((None, *days), days, strict=False):
            here, anchor, same_sentence = self.entities[index], "", False
            if previous is not None:
                last = self.entities[previous]
                apart = bisect_right(starts, here.start) - bisect_right(starts, last.end - 1)
                same_sentence = apart == 0
                time_passed = bisect_left(durations, here.start) > bisect_left(durations, last.end)
                # After "on 9 May, having begun on 3 May" it is unclear which date the story goes on from.
                if apart <= 2 and not time_passed and previous not in self.asides and self.value(previous) >= latest:
                    gap = fold(self.text[last.end : here.start])
                    if not rules.has("time_passes", gap) and not self._restates(previous, index):
                        anchor = self.value(previous)
            if index not in self.readings and index in self.spans:
                self._read_offset(index, anchor, events)
                if index not in self.readings:
                    self._read_named_day(index, anchor if previous in events.doses else "", events)
                # In "the next day, on 9 July" the written date has the last word.
                stated = self.value(following[index]) if index in following else ""
                if stated and not stated.startswith(self.value(index)) and self._restates(index, following[index]):
                    del self.readings[index]
            latest = max(latest if same_sentence else "", self.value(index))

    def _is_passed_over(self, index: int) -> bool:
        """A time of day, the weekday before a written date, and a history's year do not move the story on."""
        if index in self.readings:
            return len(self.value(index)) == len("2024") and index in self.asides
        return _is_within_day(self.spans.get(index))

    def _restates(self, first: int, second: int) -> bool:
        """Whether two spans name one day, as in "on 5 March, two days later"."""
        gap = self.text[self.entities[first].end : self.entities[second].start]
        return len(gap) < CONTEXT and rules.has("apposition", fold(gap), "whole")

    def _read_named_day(self, index: int, dosed: str, events: "_Events") -> None:
        """ "On admission", or a weekday. Only after the day of a dose is it plain that a weekday is the next one."""
        span = self.spans[index]
        if (rule := rules.first("on_admission", span.before + span.words, "end")) and (day := events.admission()):
            self.readings[index] = ParsedValue(day, rule.name)
        elif len(dosed) == DAY and (rule := rules.first("weekday", _without_day_part(span.words))):
            ahead = (int(rule.value) - date.fromisoformat(dosed).weekday()) % 7
            if ahead and not rules.has("other_week", span.before[-15:] + " " + span.after[:15]):
                self.readings[index] = ParsedValue(_shifted(dosed, ahead, "d"), rule.name)

    def _read_offset(self, index: int, anchor: str, events: "_Events") -> None:
        span = self.spans[index]
        if rules.has("vague", span.words) or rules.has("vague_before", span.before, "end"):
            return
        words = in_digits(trimmed(span.words))
        # The border may fall anywhere in "3 days after starting X", so the phrase is read on past it.
        closing = span.words[span.words.rfind(trimmed(span.words)) + len(trimmed(span.words)) :]
        phrase = words + closing + span.after
        found = max(rules.matches("relative", phrase, "start"), key=lambda one: one[1].end(), default=None)
        if not found:
            return
        rule, match = found
        parts, rest = match.groupdict(), phrase[match.end() :]
        # "The next day she died" names no event, and "two days after she died" does.
        ends = "phrase_ends" if rules.has("conjunction", match[0], "end") else "no_event"
        named_day = ends == "no_event" and not parts.get("n") and not rules.has("event_opens", rest, "start")
        if rule.event == "after" and not named_day and not rules.has(ends, rest, "start"):
            anchor = events.after(index, rest)
        elif rule.event == "before" and (parts.get("event") or not rules.has("no_event_before", span.before, "end")):
            anchor = events.before(index, span.before + (parts.get("event") or ""))
        elif rule.value == "needs_event" or (match.end() < len(words) and not rules.has("no_event", rest, "start")):
            return
        count = int(parts["n"]) if (parts.get("n") or "").isdigit() else 1
        steps = count * int(1 if rule.amount is None else rule.amount)
        if value := _shifted(anchor, steps, value_of("period", parts.get("period") or "d")):
            self.readings[index] = ParsedValue(value, rule.name)
            if steps < 0:
                self.asides.add(index)


class _Events:
    """The dates of what a relative date names: "after starting X", "after vaccination", "before admission"."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.entities = timeline, timeline.entities
        self.drugs = timeline.of_type("drug")
        self.starts = [self.entities[index].start for index in self.drugs]
        self.names = {index: self._name(index) for index in self.drugs}
        for link in sorted(timeline.relations, key=lambda link: self.entities[link.head].start):
            if link.type == "same_as" and link.head in self.names and link.tail in self.names:
                self.names[link.head] = self.names[link.tail]
        # An unknown date is held as "", so that an event with a second, unknown date has no single one.
        self.dates: dict[tuple[str, str], set[str]] = defaultdict(set)
        # The dates on which a drug was begun.
        self.doses = {link.head for link in timeline.relations if link.type == "start_of" and link.tail in self.names}
        for link in timeline.relations:
            tail = self.entities[link.tail]
            if self.entities[link.head].type != "date" or not tail.occurred:
                continue
            keys = [f"drug {self.names[link.tail]}"] if link.tail in self.names else []
            if tail.type == "drug" and tail.role in ("suspect", "interacting"):
                keys.append("suspect")
            if tail.type == "hospitalisation" and tail.value == "admitted":
                keys.append("admission")
            for key in keys:
                self.dates[key, link.type].add(timeline.value(link.head))

    def _name(self, index: int) -> str:
        entity = self.entities[index]
        return fold(self.timeline.text[entity.start : min(entity.end, entity.start + LONGEST)]).casefold()

    @cached_property
    def repeated(self) -> bool:
        return rules.has("later_dose", fold(self.timeline.text))

    def after(self, index: int, words: str) -> str:
        place = bisect_left(self.starts, self.entities[index].start)
        if place < len(self.drugs) and self.starts[place] - self.entities[index].end < CONTEXT:
            drug = self.drugs[place]
            lead, name, _ = words.casefold().partition(self._name(drug) or words)
            if name and (rule := rules.first("drug_event", lead.strip())):
                rest = words[len(lead) + len(name) :]
                return self._date(f"drug {self.names[drug]}", rules.first("event_suffix", rest, "start") or rule)
        return self._unnamed(rules.first("event", words, "start"))

    def before(self, index: int, words: str) -> str:
        place = bisect_left(self.starts, self.entities[index].end) - 1
        if place >= 0 and self.entities[index].start - self.starts[place] < CONTEXT:
            drug = self.drugs[place]
            _, name, tail = words.casefold().rpartition(self._name(drug) or words)
            if name and (rule := rules.first("ko.drug_event", tail.strip())):
                return self._date(f"drug {self.names[drug]}", rule)
        return self._unnamed(rules.first("ko.event", words, "end"))

    def admission(self) -> str:
        known = self.dates.get(("admission", "start_of"), set()) - {""}
        return next(iter(known)) if len(known) == 1 else ""

    def _unnamed(self, rule: rules.ValueRule | None) -> str:
        return self._date("admission" if rule.value == "admission" else "suspect", rule) if rule else ""

    def _date(self, key: str, rule: rules.ValueRule) -> str:
        if rule.value == "dose" and (self.repeated or (key, "stop_of") in self.dates):
            return ""
        dates = self.dates.get((key, "stop_of" if rule.value == "stop" else "start_of"), set())
        return next(iter(dates)) if len(dates) == 1 else ""


def _is_clock(span: SpanContext) -> bool:
    """In "at 2030" the digits are half past eight."""
    if not rules.has("clock", span.words, "whole"):
        return False
    words = span.before + span.words[:-4]
    return rules.has("clock_before", words, "end") or rules.has("clock_after", span.after, "start")


def _without_day_part(words: str) -> str:
    return trimmed(rules.pattern("day_part", "end").sub("", trimmed(words)))


def _is_within_day(span: SpanContext | None) -> bool:
    if not span:
        return False
    named = rules.has("weekday", trimmed(span.words), "whole") and rules.has("date_follows", span.after, "start")
    return named or _is_clock(span) or rules.has("hour", span.words, "whole")


@lru_cache(maxsize=4)
def _sentence_starts(text: str) -> tuple[int, ...]:
    return tuple(start for start, _ in sentences(text))


@lru_cache(maxsize=4096)
def _is_aside(span: SpanContext) -> bool:
    return rules.has("aside", span.before, "end") or rules.has("aside_after", span.after, "start")


def _shifted(anchor: str, steps: int, unit: str) -> str:
    """The date so many units on, no more precise than the unit. Hours that may or may not cross midnight give none."""
    if unit == "a" and anchor:
        value = str(int(anchor[:4]) + steps)
    elif unit == "mo" and len(anchor) >= MONTH:
        year, month = divmod(int(anchor[:4]) * 12 + int(anchor[5:7]) - 1 + steps, 12)
        value = f"{year}-{month + 1:02}"
    elif len(anchor) == DAY and (unit in ("d", "wk") or (unit == "h" and steps % 24 == 0)):
        days = steps // 24 if unit == "h" else steps * 7 if unit == "wk" else steps
        value = (date.fromisoformat(anchor) + timedelta(days)).isoformat()
    else:
        return ""
    return value if int(value.partition("-")[0]) in YEARS else ""
