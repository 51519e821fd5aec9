"""The case that would be exported if every suggestion were accepted, in the JSON format of `propose`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from app.case.fields import age_in_years
from app.case.model import CRITERIA, Case
from app.case.states import Stage
from app.review.items import Item
from app.review.state import Review
from app.review.verbs.spans import confident_items
from app.settings import Settings
from inference.analyser import Analyser
from inference.analysis import DateOrder, Document, Extraction, Quantity
from inference.values.quantities import HOURS

_BATCH = 64
_UNITS = {"{DF}": "tablet", "[iU]": "IU"}


def proposed_cases(
    analyser: Analyser, documents: Iterable[Document], order: DateOrder | None
) -> Iterator[dict[str, Any]]:
    """Each text is read as a report that was imported with nothing but its narrative."""
    settings, waiting = Settings(date_order=order), iter(documents)
    analyser.load(extraction=True)
    earlier: Iterator[dict[str, Any]] = iter(())
    # A batch is under way before the last is collected, so that the cores never wait.
    while batch := list(islice(waiting, _BATCH)):
        started = _started(analyser, batch, settings)
        yield from earlier
        earlier = started
    yield from earlier


def _started(analyser: Analyser, batch: list[Document], settings: Settings) -> Iterator[dict[str, Any]]:
    texts, confident = [document["text"] for document in batch], analyser.pack.manifest.confident
    reviews = [
        Review(0, (Case("text", "", text),), settings, stage=Stage.ANALYSED, fast_triage=triage)
        for text, triage in zip(texts, analyser.triage(texts), strict=True)
    ]
    return (
        {"id": document["id"], **proposed_case(replace(review, extraction=found), confident)}
        for document, review, found in zip(batch, reviews, suggestions_for(analyser, reviews), strict=True)
    )


def suggestions_for(analyser: Analyser, reviews: Sequence[Review]) -> Iterator[Extraction]:
    """Each triaged case's spans and links, as they are put before its reviewer. The work begins at once."""
    found = analyser.decide(
        [(each.text.in_force(), *each.conventions, [r.name for r in each.imported.reactions]) for each in reviews]
    )
    return (review.text.under_headings(each) for review, each in zip(reviews, found, strict=True))


def proposed_case(review: Review, confident: float) -> dict[str, Any]:
    """`confident` is the lowest score that bulk acceptance takes."""
    sure = set(map(id, confident_items(review, confident)))
    items, (patient,) = review.items, review.items["patient"]

    def block(item: Item, *fields: str, **more: object) -> dict[str, Any]:
        return known({name: item.value(name) for name in ("name", *fields)} | more | {"confident": id(item) in sure})

    return known(
        {
            "age_years": (age := patient.value("age")) and age_in_years(age),
            "sex": patient.value("sex"),
            "serious": [name for name in CRITERIA if review.criteria[name].applies],
            "reactions": [
                block(item, "site", "start", "outcome", signs=[sign.name for sign in item.folded])
                for item in items["reactions"]
            ],
            "drugs": [
                block(item, "role", "indication", "action", dosages=list(filter(None, map(dosage, item.dosages))))
                for item in items["drugs"]
            ],
            "history": [block(item) for item in items["history"]],
            "not_in_case": [item.name for item in items["report"][0].folded],
            **{name: patient.value(name) for name in ("death_date", "cause_of_death")},
        }
    )


def dosage(row: Item) -> dict[str, Any]:
    dose, interval = row.value("dose"), row.value("interval")
    hours = _hours(interval) if isinstance(interval, Quantity) else None
    values = {name: row.value(name) for name in ("route", "start", "end")}
    return known(
        {"dose": dose and f"{dose.amount:.12g} {_UNITS.get(dose.unit, dose.unit)}", "interval_hours": hours} | values
    )


def _hours(interval: Quantity) -> float | None:
    return round(interval.amount * HOURS[interval.unit], 4) if interval.unit in HOURS else None


def known(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
