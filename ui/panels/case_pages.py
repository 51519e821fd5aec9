"""The pages beside the case: its checks, its assessment, its source and its history."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby

from PySide6.QtWidgets import QApplication

from app import assessment
from app.case.fields import FIELDS, SECTION_TITLES, display_name, format_value
from app.case.followup import SINGLE_SECTIONS, merged_case, versions_in_force
from app.review import deadlines
from app.review.checks import locate_problem
from app.review.wording import spoken
from app.store import audit_rows
from ui.dialogs.causality import CausalityDialog
from ui.dialogs.significance import SignificanceDialog
from ui.panels.case_page import CasePage
from ui.panels.what_is_left import check_lines
from ui.session import ReviewSession
from ui.widgets.basic import column
from ui.widgets.outline import Line, Outline

_JUDGED = {True: "significant", False: "not significant", None: "taken as significant until you say"}
_MOST_PAIRS = 60


class OutlinePage(CasePage):
    def __init__(self, name: str, lines: Callable[[ReviewSession], Iterable[Line]], session: ReviewSession) -> None:
        super().__init__()
        self._lines, self.outline = partial(lines, session), Outline(name)
        self.setLayout(column(self.outline))
        self.setFocusProxy(self.outline)

    def refresh(self) -> None:
        self.outline.set_lines(self._lines())


def assess(session: ReviewSession) -> Iterator[Line]:
    review = session.current
    case, due = review.case, deadlines.case_deadline(review)
    yield Line("Validity and deadline", heading=True)
    invalid = check_lines(session, (locate_problem(review, finding) for finding in assessment.validity(case)))
    yield from invalid or [Line("Valid: a reporter, a patient, a suspect drug and a reaction.", "good")]
    day_zero = partial(session.form_wanted.emit, "report", ["report"], "day_zero", [])
    yield Line(f"Due {due.due}" if due.due else "No due date", note=due.reason, link="Day zero", follow=day_zero)
    if unsent := deadlines.unsent_follow_ups(review):
        notes = [
            f"Follow-up {each.place - 1}, received {each.received or 'on an unknown day'}: {_JUDGED[each.significant]}"
            for each in unsent
        ]
        asking = partial(SignificanceDialog, session)
        yield Line("Since the case was sent", note="\u2028".join(notes), link="Significant?", follow=asking)
    for bleed in assessment.bleeds(case):
        yield Line(f"Bleeding: {bleed.reaction}", heading=True)
        listed = {"Drugs": bleed.drugs, "Tests": bleed.tests, "Other causes": bleed.alternative_causes}
        known = {"Site": bleed.site, "Severity": bleed.severity} | {
            name: ", ".join(found) for name, found in listed.items()
        }
        yield Line("\u2028".join(f"{name}: {value or 'not known'}" for name, value in known.items()))
        yield _answer("Major by ISTH", bleed.major)
    before, after = assessment.completeness(review.imported), assessment.completeness(case)
    yield Line("Completeness", heading=True)
    missing = f"Missing: {', '.join(after.missing)}." if after.missing else None
    yield Line(f"vigiGrade {before.score:.2f} as imported, {after.score:.2f} now", note=missing)
    if questions := assessment.questions(case):
        yield Line("Follow-up questions", heading=True, link="Copy", follow=partial(_copy, session, questions))
        yield from (Line(f"{number}. {question}") for number, question in enumerate(questions, 1))
    yield from _causality(session)


def _causality(session: ReviewSession) -> Iterator[Line]:
    case, settings = session.current.case, session.current.settings
    pairs = assessment.pairs(case, settings)
    for pair in pairs[:_MOST_PAIRS]:
        yield Line(
            f"{pair.reaction} with {pair.drug}",
            heading=True,
            link="Decide",
            follow=partial(CausalityDialog, session, pair),
        )
        score, category = assessment.naranjo({key: answer.value for key, answer in pair.naranjo.items()})
        for each in case.assessments:
            if (each.drug, each.reaction) == (pair.drug, pair.reaction) and each.result:
                yield Line(f"Recorded: {each.result}" + f" ({each.method})" * bool(each.method), "good")
        yield _answer("WHO-UMC proposal", pair.who_umc)
        yield Line(f"Naranjo proposal: {score}, {category}")
        for name, answer in (
            ("Onset", pair.onset),
            ("Dechallenge", pair.dechallenge),
            ("Rechallenge", pair.rechallenge),
            ("Expected", pair.expected),
        ):
            yield _answer(name, answer)
    if not pairs or len(pairs) > _MOST_PAIRS:
        more = f"{len(pairs) - _MOST_PAIRS:,} more pairs are not listed. Add their assessments under Causality."
        yield Line("Causality", heading=True, note=more if pairs else "It needs an accepted reaction and suspect drug.")


def source(session: ReviewSession) -> Iterator[Line]:
    review = session.current
    case = review.imported
    yield Line(
        f"{case.source} {case.id}", heading=True, note=f"Analysed by the model {review.pack}" if review.pack else None
    )
    ticked = [display_name(name) for name, held in case.seriousness.items() if held]
    yield Line(
        "Seriousness as reported", note=", ".join(ticked) or ("serious" if case.report.serious else "nothing ticked")
    )
    for name, value in case.notes.items():
        yield Line(name, note=value)
    if withdrawn := review.text.withdrawn:
        said = " ".join(review.text.text[start:end] for start, end in withdrawn)
        light = partial(_light, session, withdrawn)
        yield Line("Withdrawn by the sender", heading=True, note=said, link="Light it", follow=light)


def follow_up(number: int, session: ReviewSession) -> Iterator[Line]:
    review = session.current
    version, before = review.versions[number], merged_case(review.versions[:number])
    added = [(piece.body, piece.end) for piece in review.text.pieces if piece.version == number + 1]
    lighting = partial(_light, session, added) if added else None
    state = None if number + 1 in versions_in_force(review.versions) else "The sender has since replaced it."
    yield Line(f"Follow-up {number}", heading=True, note=state, link="Light what it added", follow=lighting)
    yield Line(version.narrative or "It has no narrative.")
    yield from (Line(heading, heading=True, note=words) for heading, words in version.sections.items())
    changed = [
        f"{SECTION_TITLES[section]}, {spec.label.lower()}: {spoken(spec, old) or 'unknown'} → {spoken(spec, new)}"
        for section in SINGLE_SECTIONS
        for spec in FIELDS[section]
        for old, new in [[getattr(getattr(each, section), spec.name) for each in (before, version)]]
        if new not in (None, old)
    ]
    if changed:
        yield Line("Fields that it gives anew", heading=True, note="\u2028".join(changed))


def _light(session: ReviewSession, places: Iterable[tuple[int, int]]) -> None:
    session.tab_wanted.emit("text")
    session.select(highlighted=places)


def history(session: ReviewSession) -> Iterator[Line]:
    for _, grouped in groupby(session.workspace.history(session.current.number, latest=200), lambda row: row.number):
        first, *_ = rows = list(grouped)
        fields = dict.fromkeys(
            f"{row.what.removeprefix(audit_rows.FIELD)}: {row.old or 'nothing'} → {row.new or 'nothing'}"
            for row in rows
            if row.what and row.what.startswith(audit_rows.FIELD)
        )
        notes = (f"{first.when:%Y-%m-%d %H:%M} · {first.who}", *fields, f"Reason: {first.reason}" * bool(first.reason))
        yield Line(first.action, note="\u2028".join(filter(None, notes)))


def _answer(name: str, answer: assessment.Conclusion[str | bool]) -> Line:
    return Line(f"{name}: {format_value(answer.value, 'choice') or 'unknown'}", note=answer.reason)


def _copy(session: ReviewSession, questions: list[str]) -> None:
    QApplication.clipboard().setText("\n".join(f"{number}. {question}" for number, question in enumerate(questions, 1)))
    session.message_posted.emit("The questions are copied.", "quiet")
