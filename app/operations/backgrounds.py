"""Loading public reports as a background for signals."""

from collections.abc import Sequence
from pathlib import Path

from app.case.records import Failure, Record, located
from app.errors import UserError
from app.intake.listings import background
from app.progress import Progress, no_progress
from app.review.actions import Action
from app.signals.pairs import case_facts
from app.signals.population import SEXES
from app.store import backgrounds
from app.store.backgrounds import About, Outline
from app.store.workspace import Workspace
from app.terminology.counting import Counted, as_lines
from inference.scheme import SUSPECT_ROLES
from resources.translations import tr


def loaded(workspace: Workspace) -> dict[int, About]:
    with workspace.database.reading() as connection:
        return backgrounds.loaded(connection)


def load(workspace: Workspace, paths: Sequence[Path], progress: Progress = no_progress) -> tuple[About, list[Failure]]:
    """Also returns the rows and files that could not be read. No narrative is kept."""
    found: dict[str, Outline] = {}
    failures = []
    for done, item in enumerate(background.read(*paths)):
        progress(done, 0)
        if isinstance(item, Failure):
            failures.append(item)
        else:
            report = _outline(item)
            found[report.identity] = (
                _followed_up(found[report.identity], report) if report.identity in found else report
            )
    if not (reports := [each for each in found.values() if each.drugs and each.reactions]):
        advice = tr(
            "No report with a suspect drug and a reaction was found. Choose a FAERS quarter with its "
            "DEMO, DRUG and REAC files, or a VAERS year with its DATA, VAX and SYMPTOMS files."
        )
        raise UserError(" ".join([*(located(each.origin, each.cause) for each in failures[:1]), advice]))
    days = [each.received for each in reports if each.received]
    name = ", ".join(path.name for path in paths[:3]) + "…" * (len(paths) > 3)
    about, packed = (
        About(name, len(reports), min(days, default=None), max(days, default=None)),
        backgrounds.pack(reports),
    )
    with workspace.recording(Action.of("load_background", background=name, count=len(reports))) as connection:
        backgrounds.add(connection, about, packed)
    return about, failures


def remove(workspace: Workspace, number: int) -> None:
    if not (about := loaded(workspace).get(number)):
        raise UserError(tr("There is no background number {number}.", number=number))
    with workspace.recording(Action.of("remove_background", background=about.name)) as connection:
        backgrounds.remove(connection, number)


def _outline(item: background.ListedTerms | Record) -> Outline:
    if isinstance(item, Record):
        case, facts = item.case, case_facts(item.case)
        identity = f"{case.source}:{case.id.lstrip('0')}"
        return Outline(identity, facts.received, facts.age, facts.sex, facts.serious, facts.drugs, facts.reactions)
    names = (each.substance or each.name for each in item.drugs if each.role in SUSPECT_ROLES)
    return Outline(
        f"{item.source}:{item.id.lstrip('0')}",
        item.received,
        item.age,
        item.sex if item.sex in SEXES else None,
        item.serious,
        as_lines(Counted.of(name.replace("\\", " + "), None) for name in names),
        as_lines(Counted.of(name, None) for name in item.reactions),
    )


def _followed_up(first: Outline, later: Outline) -> Outline:
    """A follow-up of VAERS adds to its report."""
    drugs, reactions = (
        as_lines(map(Counted.from_line, f"{one}\n{other}".split("\n")))
        for one, other in ((first.drugs, later.drugs), (first.reactions, later.reactions))
    )
    age, sex = first.age if later.age is None else later.age, later.sex or first.sex
    received, serious = first.received or later.received, first.serious or later.serious
    return Outline(first.identity, received, age, sex, serious, drugs, reactions)
