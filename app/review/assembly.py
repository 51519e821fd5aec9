"""Builds a case's items from its import, its spans and what the reviewer typed."""

from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from app.case.followup import LIST_SECTIONS, SINGLE_SECTIONS
from app.case.model import Case, Reporter
from app.review.dosages import dosages
from app.review.grouping import group_mentions
from app.review.items import Entry, Found, Item, Overrides, concatenated, from_spans, preferred
from app.review.nesting import nest_items
from app.review.reviewed_spans import ReviewedSpan, ReviewedSpans
from inference import scheme
from inference.analysis import Quantity

Items = dict[str, list[Item]]
# A report that quotes one of these quotes neither its reporter nor this organisation.
_OTHER_BODIES = ("company", "centre")


def assemble(
    case: Case,
    all_spans: ReviewedSpans,
    overrides: Overrides,
    apart: set[str],
    twins: dict[str, str],
    signed: Case | None,
) -> Items:
    items: Items = {section: [Item(section, [section], getattr(case, section))] for section in SINGLE_SECTIONS}
    items |= {section: group_mentions(section, case, all_spans, overrides, apart, twins) for section in LIST_SECTIONS}
    for section, members in items.items():
        for item in members:
            if not all_spans.by_id or not (item.mentions or section in SINGLE_SECTIONS):
                overrides.fill(item, {})
                continue
            attributes = all_spans.heads(item.mentions, "attribute_of", *scheme.DATE_RELATIONS)
            item.parts = [span for span in attributes if span.entity.occurred]
            found = _READERS[section](item, all_spans) if section in _READERS else {}
            overrides.fill(item, found | _particulars(item, all_spans) if section in SINGLE_SECTIONS else found)
    signed_texts = {row.text for drug in signed.drugs for row in drug.dosages} if signed else ()
    for drug in items["drugs"]:
        drug.dosages = dosages(drug, all_spans, overrides, signed_texts)
    nest_items(items, all_spans)
    _follow_names(items)
    items["assessments"] = [each for each in items["assessments"] if not _has_lapsed(each, items)]
    _relate(items, all_spans)
    return items


def _of(item: Item, kind: str) -> list[ReviewedSpan]:
    return [span for span in item.parts if span.type == kind]


def _values(spans: list[ReviewedSpan]) -> Entry | None:
    return preferred([from_spans(span.entity.value, span) for span in spans]) if spans else None


def _name(item: Item) -> Entry | None:
    fullest = sorted(item.mentions, key=lambda span: span.name != span.entity.name)
    return preferred(from_spans(span.name, span) for span in fullest)


def _read_whole(item: Item, label: str) -> Entry | None:
    """What the case model read of the thing in words that are no span."""
    return preferred(from_spans(getattr(span.entity, label), span) for span in item.mentions)


def _outcome(spans: list[ReviewedSpan]) -> Entry | None:
    """A death outweighs anything else that is said. Otherwise the last word counts."""
    return _values([span for span in spans if span.entity.value == "fatal"] or spans[::-1])


def _patient(item: Item, all_spans: ReviewedSpans) -> Found:
    stated = _stated(all_spans)
    item.parts = [span for span in stated if span.type in ("age", "sex", "weight")]
    # An initial is easily taken for a sex, and it comes first, so there the surest mention counts.
    sexes = sorted(_of(item, "sex"), key=lambda span: -(span.entity.score or 1.0))
    found = {"age": _values(_of(item, "age")), "sex": _values(sexes), "weight": _values(_of(item, "weight"))}
    if any(span.type == "outcome" and span.entity.value == "fatal" for span in stated):
        dates = [span for span in stated if span.entity.fills == "patient.death_date"]
        causes = [span for span in stated if span.entity.fills == "patient.cause_of_death"]
        item.parts += dates
        found |= {"death_date": _values(dates), "cause_of_death": concatenated(causes)}
    return found


def _particulars(item: Item, all_spans: ReviewedSpans) -> Found:
    """The fields that rules read. Where the import names the reporter, the text may name another, and adds nothing."""
    by_field: dict[str, list[ReviewedSpan]] = {}
    for span in all_spans.by_id.values():
        section, _, name = (span.entity.fills or "").partition(".")
        if section == item.section and span.identifies:
            by_field.setdefault(name, []).append(span)
    if isinstance(known := item.imported, Reporter) and (known.family_name or known.given_name):
        held = f"{known.given_name} {known.family_name}".casefold()
        if not any(span.words.casefold() in held for span in by_field.get("family_name", ())):
            return {}
        by_field = {name: spans for name, spans in by_field.items() if not name.endswith("_name")}
    item.parts += [span for spans in by_field.values() for span in spans]
    return {name: _values(spans) for name, spans in by_field.items()}


def _stated(all_spans: ReviewedSpans) -> list[ReviewedSpan]:
    return [span for span in all_spans.by_id.values() if span.entity.occurred and not span.aside]


def _report(item: Item, all_spans: ReviewedSpans) -> Found:
    """An outcome or a visit that was never tied to one reaction belongs to the event as a whole."""
    stated = _stated(all_spans)
    visits = [span for span in stated if span.type == "hospitalisation" and span.entity.value == "emergency"]
    outcomes = [span for span in stated if span.type == "outcome" and span.id not in all_spans.attributes]
    item.parts = visits + outcomes
    return {"outcome": _outcome(outcomes), "emergency_visit": preferred(from_spans(True, span) for span in visits)}


def _finding(item: Item, all_spans: ReviewedSpans) -> Found:
    # A diagnosis that is later stated plainly is no longer only suspected.
    uncertain = all(span.entity.uncertain for span in item.mentions) or None
    name = _name(item)
    named = str(name.value).casefold() if name else ""
    return {
        "name": name,
        "site": concatenated(span for span in _of(item, "body_site") if span.words.casefold() not in named),
        "severity": preferred(from_spans(span.words, span) for span in _of(item, "severity")),
        "outcome": _outcome(_of(item, "outcome")) or _read_whole(item, "outcome"),
        "duration": _values(_of(item, "duration")),
        "start": _values(all_spans.heads(item.mentions, "start_of")),
        "end": _values(all_spans.heads(item.mentions, "stop_of")[::-1]),
        "bleeding": _majority_label(item, lambda span: span.entity.bleeding or None),
        "uncertain": _majority_label(item, lambda span: uncertain),
    }


def _majority_label(item: Item, label: Callable[[ReviewedSpan], str | bool | None]) -> Entry | None:
    """The label that most of the item's mentions carry."""
    entries = [from_spans(value, span) for span in item.mentions if (value := label(span)) is not None]
    if len(entries) > 1:
        counts = Counter(entry.value for entry in entries)
        entries.sort(key=lambda entry: -counts[entry.value])
    return preferred(entries)


def _drug(item: Item, all_spans: ReviewedSpans) -> Found:
    # What was done because of the reaction is the withdrawal, even if the drug was given again later.
    actions = sorted(_of(item, "action"), key=lambda span: (span.entity.value != "withdrawn", -span.entity.start))
    indications = [span for span in all_spans.heads(item.mentions, "indication_of") if span.entity.occurred]
    # One that is no block of its own, such as "immunisation", would otherwise never be accepted.
    item.parts += [span for span in indications if span.aside]
    return {
        "name": _name(item),
        "role": _majority_label(item, lambda span: span.entity.role),
        "indication": concatenated(indications),
        "action": _values(actions) or _read_whole(item, "action"),
    }


def _test(item: Item, all_spans: ReviewedSpans) -> Found:
    results = _of(item, "test_result")
    numbers = [span for span in results if isinstance(span.entity.value, Quantity)]
    return {
        "name": _name(item),
        "result": concatenated(results, "; "),
        "value": _values(numbers) if len(numbers) == 1 else None,
        "date": _values(_of(item, "date")),
    }


def _assessment(item: Item, all_spans: ReviewedSpans) -> Found:
    about: Found = {
        "drug" if span.type == "drug" else "reaction": replace(
            from_spans(span.name, *item.mentions), refers_to=(span.id,)
        )
        for span in all_spans.tails(item.mentions, "assesses")
    }
    return about | {
        name: preferred([from_spans(value, span)])
        for span in item.mentions
        for name, value in (
            ("result", span.entity.value),
            ("method", span.entity.method),
            ("by", span.entity.by),
            ("statement", span.words),
            ("source", "other" if span.entity.by in _OTHER_BODIES else "reporter"),
        )
    }


_READERS: dict[str, Callable[[Item, ReviewedSpans], Found]] = {
    "report": _report,
    "patient": _patient,
    "reactions": _finding,
    "history": _finding,
    "drugs": _drug,
    "tests": _test,
    "assessments": _assessment,
}


def _relate(items: Items, all_spans: ReviewedSpans) -> None:
    named = ((item.name, item.mentions) for members in items.values() for item in members)
    name_of = {span.id: name for name, mentions in named for span in mentions}

    def names(spans: list[ReviewedSpan]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name_of.get(span.id, span.words) for span in spans if span.entity.occurred))

    # A drug that is only concomitant, or was given as treatment, cannot also be a reaction's suspected drug.
    cleared = [drug for drug in items["drugs"] if drug.value("role") not in (None, *scheme.SUSPECT_ROLES)]
    unsuspected = {span.id for drug in cleared for span in drug.mentions}
    for item in items["reactions"]:
        item.related = {
            "signs": tuple(sign.name for sign in item.folded) or getattr(item.imported, "signs", ()),
            "suspected_drugs": names(
                [m for m in all_spans.tails(item.mentions, "caused_by") if m.id not in unsuspected]
            )
            or getattr(item.imported, "suspected_drugs", ()),
            "evidence": names(all_spans.heads(item.mentions, "evidence_of")),
            "alternative_causes": names(all_spans.heads(item.mentions, "alternative_cause_of")),
        }


def _follow_names(items: Items) -> None:
    """An assessment keeps its drug and reaction when the reviewer renames them."""
    for assessment in items["assessments"]:
        for name, section in (("drug", "drugs"), ("reaction", "reactions")):
            if entry := assessment.entries.get(name):
                for item in items[section]:
                    if set(entry.refers_to) & set(item.ids) or getattr(item.imported, "name", "") == entry.value:
                        assessment.entries[name] = replace(entry, value=item.title)


def _has_lapsed(assessment: Item, items: Items) -> bool:
    """The company's assessment of a pair goes out of the case with its drug or its reaction, and returns with it."""
    return assessment.value("source") == "company" and any(
        (entry := assessment.entries.get(name))
        and entry.refers_to
        and all(item.title != entry.value for item in items[section])
        for name, section in (("drug", "drugs"), ("reaction", "reactions"))
    )
