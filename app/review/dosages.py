"""A drug's dosage rows: its imported dosages, its frames in the narrative, and those that the reviewer typed."""

from collections import Counter
from collections.abc import Collection
from itertools import islice

from app.case.fields import FIELD_BY_NAME, Value
from app.review.corrected_text import follow_corrections
from app.review.dosage_text import dosage_text
from app.review.items import Entry, Found, Item, Overrides, concatenated, from_spans, preferred, values_agree
from app.review.reviewed_spans import ReviewedSpan, ReviewedSpans
from inference.analysis import Quantity
from inference.values import read_date, read_value
from inference.values.doses import COUNT
from inference.values.quantities import is_implied
from inference.values.regimens import interval_within, is_split, split_total

_BEGINS = ("start_of", "increase_of", "decrease_of")
_STRENGTH_UNITS = ("g", "mg", "ug", "[iU]", "meq", "mmol")


def dosages(drug: Item, all_spans: ReviewedSpans, overrides: Overrides, signed: Collection[str | None]) -> list[Item]:
    """A dosage text that the case was `signed` with is shown as it was signed."""
    imported = getattr(drug.imported, "dosages", ())
    rows: list[tuple[Item, Found]] = [
        (Item("dosages", [f"{drug.ids[0]}+{n}"], part), {}) for n, part in enumerate(imported)
    ]
    for mention in drug.mentions:
        if not (frames := all_spans.frames.get(mention.id)):
            continue
        uses = Counter(part.id for frame in frames for part in frame)
        used: set[int] = set()
        for position, frame in enumerate(frames):
            found = _read(frame, mention, all_spans, [part for earlier in frames[:position] for part in earlier], uses)
            if not found:
                continue
            # "Warfarin 5 mg daily ... warfarin was stopped on 4 March" is one regimen told in two places.
            open_rows = [row for row in rows if id(row[0]) not in used]
            fitting = list(islice((row for row in reversed(open_rows) if _fits(*row, found)), 1))
            if not fitting and len(imported) == 1 == len(open_rows) and not found.keys() & {"dose", "interval"}:
                fitting = open_rows  # shown as a disagreement, not as a second dose
            if not fitting:
                rows.append((Item("dosages"), {}))
            item, known = (fitting or rows)[-1]
            used.add(id(item))
            item.ids += [f"{mention.id}+{part.id}" for part in frame if uses[part.id] == 1] or [
                f"{mention.id}+f{position}"
            ]
            # The action taken is the drug's, whichever regimen it is told with.
            item.parts += [part for part in frame if part.type != "action"]
            known |= {name: preferred(filter(None, (known.get(name), entry))) for name, entry in found.items()}
            known["text"] = dosage_text(all_spans.text, item.parts)
    shown = [overrides.fill(item, found) for item, found in rows if overrides.items.get(item.ids[0]) != "removed"]
    for item, found in rows:
        if item.value("text") not in signed:
            follow_corrections(item, found)
    # What was typed outlives the spans that it was typed over.
    taken = {name for item, _ in rows for name in item.ids}
    for name in sorted(overrides):
        if "+" in name and name.partition("+")[0] in drug.ids and name not in taken:
            typed = overrides.fill(Item("dosages", [name]), {})
            copy = any(all(row.value(key) == typed.value(key) for key in typed.entries) for row in shown)
            if "+new" in name or not copy:
                shown.append(typed)
    return shown


def _read(
    frame: list[ReviewedSpan],
    drug: ReviewedSpan,
    all_spans: ReviewedSpans,
    earlier: list[ReviewedSpan],
    uses: Counter[str],
) -> Found:
    def values(kind: str) -> list[Entry]:
        return [from_spans(span.entity.value, span) for span in frame if span.type == kind]

    starts, ends = [], []
    for span in frame:
        linked = {kind for kind, head, tail in all_spans.links_of(span) if (head, tail) == (span.id, drug.id)}
        begins, stops = not linked.isdisjoint(_BEGINS), "stop_of" in linked
        # A date in two regimens ends the earlier and starts the later.
        if uses[span.id] > 1 and (linked & {"increase_of", "decrease_of"} or (begins and stops)):
            begins, stops = span in earlier, span not in earlier
        starts += [from_spans(span.entity.value, span)] * begins
        ends += [from_spans(span.entity.value, span)] * stops
    dose, interval = _dose_and_interval(frame, all_spans.text)
    found = {
        "dose": dose,
        "interval": interval,
        "duration": _only(values("duration")),
        "route": preferred(from_spans(span.entity.value or span.words, span) for span in frame if span.type == "route"),
        "form": concatenated(span for span in frame if span.type == "form"),
        "lot": preferred(from_spans(span.entity.value or span.words, span) for span in frame if span.type == "lot"),
        "start": preferred(starts),
        "end": preferred(ends[::-1]),
        "text": dosage_text(all_spans.text, frame),
    }
    return {name: entry for name, entry in found.items() if entry}


def _dose_and_interval(frame: list[ReviewedSpan], text: str) -> tuple[Entry | None, Entry | None]:
    doses, frequencies = ([span for span in frame if span.type == kind] for kind in ("dose", "frequency"))
    interval = _interval(frequencies)
    if not frequencies:
        interval = _only([from_spans(interval_within(text, span.entity), span) for span in doses])
    amounts = [(span.entity.value, span) for span in doses if isinstance(span.entity.value, Quantity)]
    totals = [(value, span) for value, span in amounts if value.basis == "total" and "/" in value.unit]
    if len(totals) == 1 and (shared := split_total(text, totals[0][1].entity, totals[0][0])):
        (each, apart), total = shared, totals[0]
        # "40 mg/day" is taken every day, unless the regimen has another rhythm or says what is taken each time.
        fits = interval.value == apart if interval else all(is_split(span.words) for span in frequencies)
        if fits and (each.unit == COUNT or all(value.basis != "administration" for value, _ in amounts)):
            amounts[amounts.index(total)] = each, total[1]
            interval = interval or from_spans(apart, total[1])
    return _each_time(amounts, complete=len(amounts) == len(doses)), interval


def _interval(frequencies: list[ReviewedSpan]) -> Entry | None:
    """ "At bedtime" is daily only on its own: not beside "weekly", nor beside "in the morning"."""
    stated = [span for span in frequencies if not is_implied(span.entity)]
    times = {span.words.casefold() for span in frequencies if not str(span.entity.value_source).endswith(".per")}
    if not stated and len(times) > 1:
        return None
    return _only([from_spans(span.entity.value, span) for span in stated or frequencies])


def _only(entries: list[Entry]) -> Entry | None:
    """Two different values in one regimen are doubtful, and go out only as dosage text."""
    return preferred(entries) if len({entry.value for entry in entries} - {None}) == 1 else None


def _each_time(amounts: list[tuple[Quantity, ReviewedSpan]], complete: bool) -> Entry | None:
    """What one administration holds: two 500 mg tablets are 1000 mg. A total or a concentration says nothing of it."""
    counts = [(value, span) for value, span in amounts if (value.unit, value.basis) == (COUNT, "administration")]
    masses = [(value, span) for value, span in amounts if value.unit in _STRENGTH_UNITS and value.basis != "total"]
    if len(counts) == len(masses) == 1:
        (count, counted), (mass, stated) = counts[0], masses[0]
        # Of one tablet, it is no matter whether the amount is its strength or the dose.
        if mass.basis == "strength" or count.amount == 1:
            return from_spans(
                Quantity(round(count.amount * mass.amount, 6), mass.unit, "administration"), counted, stated
            )
    each = [from_spans(value, span) for value, span in amounts if value.basis == "administration"]
    return _only(each) if complete else None


def _fits(item: Item, known: Found, found: Found) -> bool:
    """Whether a frame says nothing against this row. Doses that no rule could read must be worded alike."""

    def held(name: str) -> Value:
        return entry.value if (entry := known.get(name)) else getattr(item.imported, name, None)

    if (worded := found.get("text")) and held("text") and not (held("dose") and found.get("dose")):
        return str(held("text")).casefold() == str(worded.value).casefold()
    specs = FIELD_BY_NAME["dosages"]
    return all(
        not new or held(name) is None or any(values_agree(specs[name], held(name), each) for each in _readings(new))
        for name, new in found.items()
    )


def _readings(entry: Entry) -> list[Value]:
    """Its value, and what the words said that a reviewer corrected. An import that repeats those is the same row."""
    corrected = [span for span in entry.spans if span.entity.value_source == "reviewer"]
    said = (read_date(m.words, None) if m.type == "date" else [read_value(m.type, m.words)] for m in corrected)
    return [entry.value, *(value for values in said for value in values if value is not None)]
