"""Two invented years of the demo hospital's signed cases, so that signals and reports have something to show.

They are drawn from a seed. Two signals are planted, both on products that do not exist.
"""

import tomllib
from collections.abc import Iterator
from dataclasses import replace as with_fields
from datetime import date, datetime, time, timedelta
from itertools import cycle, islice
from random import Random
from typing import Any

from msgspec.structs import replace

import resources
from app.case.model import CRITERIA, Case, Dosage, Drug, Patient, Reaction, Report, Reporter
from app.case.records import Record
from app.case.states import CaseStatus, Stage
from app.operations.import_records import insert_cases
from app.receivers import GENERAL
from app.review.actions import Action
from app.review.decisions import CriterionDecision, Status
from app.review.state import Review
from app.review.timeliness import LATE
from app.settings import LabelledReaction, Product
from app.store import audit, queue_rows, sendings, submissions, tables
from app.store.case_rows import last_number, load
from app.store.report_identity import IncomingReport
from app.store.workspace import Workspace
from inference.analysis import Quantity
from resources.translations import for_storage

_SEED, _DAYS = 2024, 730
Table = dict[str, Any]


def _products() -> tuple[Product, ...]:
    """The invented ones, with their labels."""
    return tuple(
        Product((name,), name, label_version="1", reactions=tuple(map(LabelledReaction, drug["label"])))
        for name, drug in _plan()["drugs"].items()
        if "label" in drug
    )


def add(workspace: Workspace) -> None:
    """All in one transaction and without an analysis, so that the demo opens at once."""
    workspace.change_settings(replace(workspace.settings, products=_products()))
    draw, settings, who = Random(_SEED), workspace.settings, workspace.reviewer
    with workspace.database.writing() as connection:
        first, fresh, events = last_number(connection) + 1, [], []
        for number, case in enumerate(_cases(draw), first):
            review = Review(number, (case,), settings, stage=Stage.ANALYSED)
            for action, values in _decisions(draw, review, who):
                changes = audit.differences(review.decisions, values)
                events.append(audit.AuditEvent("edit", action, number, changes))
                review = with_fields(review, decisions={**review.decisions, **{key: new for key, _, new in changes}})
            fresh.append((review, IncomingReport(Record(case, for_storage("the demo's invented history")))))
        insert_cases(connection, who, fresh)
        rows = [{"case": r.number, "key": key, "value": value} for r, _ in fresh for key, value in r.decisions.items()]
        connection.execute(tables.decisions.insert(), rows)
        connection.execute(tables.cases.update().where(tables.cases.c.number >= first).values(stage=Stage.ANALYSED))
        audit.record(connection, who, events)
        # The inbox shows which were late, and that is read from the trail.
        sent = sendings.of_cases(connection, submissions.replay(connection, [review.number for review, _ in fresh]))
        queue_rows.refresh(connection, load(connection, [number for number in sent if sent[number][0].days_late()]))


def _plan() -> Table:
    return tomllib.loads(resources.DEMO_HISTORY.read_text("utf-8"))


def _cases(draw: Random) -> Iterator[Case]:
    plan, drawn = _plan(), []
    for name, drug in plan["drugs"].items():
        # Dealt out evenly, so that chance accuses no real drug.
        pool = plan["common"] + drug.get("typical", []) * 2
        dealt = cycle(draw.sample(pool, len(pool)))
        for _ in range(drug["cases"]):
            usual = islice(dealt, draw.choice((1, 1, 2)))
            drawn.append((draw.randrange(3, _DAYS), name, drug, list(dict.fromkeys(usual))))
        # And once each, two reactions that are typical of other drugs.
        drawn += [(draw.randrange(3, _DAYS), name, drug, [term]) for term in drug["stray"]]
        for planted in drug.get("planted", ()):
            days = (draw.randrange(*planted["days_ago"]) for _ in range(planted["cases"]))
            drawn += [(ago, name, drug | planted, [planted["reaction"]]) for ago in days]
    for place, (ago, name, drug, reactions) in enumerate(sorted(drawn, key=lambda each: -each[0]), 1):
        yield _case(draw, plan, f"PAST-{place:03}", date.today() - timedelta(ago), name, drug, reactions)


def _case(draw: Random, plan: Table, id: str, day: date, name: str, drug: Table, terms: list[str]) -> Case:
    onset = day - timedelta(draw.randrange(1, 10))
    start = onset - timedelta(draw.randrange(*drug.get("onset_days", (0, 60))))
    serious = [term for term in terms if term in plan["serious"]]
    outcome = draw.choices(("recovered", "recovering", "not_recovered", "unknown"), (6, 2, 1, 1))[0]
    lot = draw.choice(drug["lots"]) if "lots" in drug else None
    dosage = Dosage(Quantity(*drug["dose"]), start=str(start) if draw.random() < 0.85 else None, lot=lot)
    action = None if lot else "withdrawn" if serious else draw.choice(("withdrawn", "unchanged", "unchanged"))
    age, sex = draw.randrange(*drug.get("ages", (25, 90))), draw.choice(("female", "male"))
    text = f"Invented for the demo: a {age}-year-old {sex} patient had {' and '.join(terms).lower()} after {name}."
    return Case(
        "demo",
        id,
        text,
        report=Report(report_type="study" if draw.random() < 0.08 else "spontaneous", day_zero=str(day), country="FR"),
        reporter=Reporter(qualification=draw.choice(plan["reporters"]), department=draw.choice(drug["wards"])),
        patient=Patient(age=Quantity(age, "a"), sex=sex),
        reactions=tuple(
            Reaction(term, start=str(onset), outcome=outcome, criteria=("hospitalisation",) * (term in serious))
            for term in terms
        ),
        drugs=(Drug(name, "suspect", indication=drug["indication"], action=action, dosages=(dosage,)),),
    )


def _decisions(draw: Random, review: Review, who: str) -> Iterator[tuple[Action, dict[str, object]]]:
    """Most were sent in time, and some of the serious ones late."""
    case = review.imported
    grave = tuple(f"reactions.{at}" for at, reaction in enumerate(case.reactions) if reaction.criteria)
    held = {name: grave if name == "hospitalisation" else () for name in CRITERIA}
    action = (
        Action.of("confirm", criteria="hospitalisation") if grave else Action.of("rule_out", criteria="seriousness")
    )
    yield action, {f"criterion/{name}": CriterionDecision(bool(ids), ids, 1) for name, ids in held.items()}
    day = date.fromisoformat(case.report.day_zero or "")
    at = datetime.combine(day + timedelta(2), time(11)).astimezone().isoformat(timespec="milliseconds")
    signed = replace(case, seriousness={name: bool(ids) for name, ids in held.items()})
    yield Action.of("sign_off"), {"status": (status := Status(CaseStatus.SIGNED_OFF, who, at, signed))}
    sent = day + timedelta(draw.randrange(3, 20 if grave else 40))
    if sent <= date.today():
        yield Action.of("submit"), {"status": replace(status, name=CaseStatus.SUBMITTED, submitted_on=str(sent))}
        if grave and (sent - day).days > 15 and (date.today() - sent).days > 180:
            reason = "The ward's answer about the admission came late."
            yield Action.of("explain_delay", receiver=review.settings.receiver_id), {f"{LATE}/{GENERAL}/1": reason}
