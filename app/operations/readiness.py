"""The one list of what is left before a case can be sent.

| Level | The line |
|---|---|
| `stop` | Prevents the sign-off |
| `warn` | Is still to settle: the case would go out without it, would not be valid, or would be refused at export |
| `caution` | Is to be read before signing, as a receiver's rule that stops nothing is. There may be nothing to change |
| `note` | Would keep the case out of a final E2B file, at a site that has not set E2B up |
"""

from collections.abc import Iterator
from dataclasses import replace

from msgspec.structs import replace as amended

from app import assessment, e2b
from app.case.model import Case
from app.case.originals import Original
from app.case.problems import Problem
from app.case.states import SIGNED, CaseStatus
from app.operations.export_cases import outgoing_case
from app.review import attachments, checks, deliveries
from app.review.assembly import Items
from app.review.state import Review
from resources.translations import tr_plural

CODING = "E.i.2.1b"
SUGGESTIONS = "suggestions"
# Confirming the seriousness settles these, and the criteria of validity say those in plainer words.
_FOLLOW_SERIOUSNESS, _FOLLOW_VALIDITY = ("C.1.7", "E.i.3.2", "E.i.7"), ("D.1", "E.i", "G.k.1")
_ORDER = ("stop", "warn", "caution", "note")


def what_is_left(review: Review, *, as_it_stands: bool = False) -> list[Problem]:
    """Open suggestions are one line, and the rest is what would still be left if they were all accepted.

    `as_it_stands` judges the case without them, as a sign-off would take it.
    """
    if review.status.name in SIGNED:
        return _once(_refusals(review, review.case, review.accepted_items, []))
    if review.status.name != CaseStatus.TO_REVIEW:
        return []
    ahead = bool(review.open_items) and not as_it_stands
    case, items = (review.proposed, review.items) if ahead else (review.case, review.accepted_items)
    invalid = [checks.locate_problem(review, finding, items) for finding in assessment.validity(case)]
    settling = [*checks.missing_roles(items), *checks.disagreements(review), *invalid]
    rest = [
        *checks.blocking_checks(review),
        *(amended(each, level="warn") for each in settling),
        *_refusals(review, case, items, invalid),
        *checks.cautions(review, suggestions=not ahead),
    ]
    count = len(review.open_items)
    first = [Problem(tr_plural("Decide {n} suggestion.", "Decide {n} suggestions.", count), SUGGESTIONS)]
    return first * ahead + sorted(_once(rest), key=lambda each: _ORDER.index(each.level))


def to_settle(left: list[Problem]) -> list[Problem]:
    return [each for each in left if each.level in ("stop", "warn")]


def asked_at_sign_off(left: list[Problem], has_meddra: bool) -> list[Problem]:
    """A site that cannot make a final E2B file of the case whatever is typed is not asked about that file's rules."""
    sends = has_meddra or all(each.element != CODING for each in left)
    return [each for each in left if each.level != "note" and (sends or not each.element)]


def _refusals(review: Review, case: Case, items: Items, invalid: list[Problem]) -> list[Problem]:
    """Why a final export would leave the case out, and what else a receiver that awaits it may object to."""
    settings, gaps = review.settings, []
    # Their kinds matter here, and not their contents.
    files = tuple(Original(each.name, each.media_type, b"") for each in attachments.chosen(review).values())
    for account in deliveries.waiting(review):
        outgoing = outgoing_case(review, account.receiver)
        outgoing = replace(outgoing, case=amended(case, own_narrative=outgoing.case.own_narrative), documents=files)
        gaps += [e for e in e2b.check(outgoing, settings, account.receiver, review.code_tables) if e.level != "note"]
    lacking = {each.section for each in invalid}
    level = "warn" if settings.sender_id or settings.receiver_id or settings.receivers else "note"
    found = [
        amended(checks.locate_problem(review, gap, items), level=level if gap.blocking else "caution")
        for gap in dict.fromkeys(gaps)
        if (review.seriousness_confirmed or gap.element not in _FOLLOW_SERIOUSNESS)
        and not (gap.element in _FOLLOW_VALIDITY and gap.section in lacking)
    ]
    return list(_with_coding_as_one(found, case))


def _with_coding_as_one(gaps: list[Problem], case: Case) -> Iterator[Problem]:
    coded = {
        at for at, each in enumerate(case.reactions) if each.code and each.code.system == "MedDRA" and each.code.code
    }
    uncoded = [gap for gap in gaps if gap.element == CODING and gap.index not in coded]
    for gap in gaps:
        if len(uncoded) > 1 and gap is uncoded[0]:
            yield amended(
                gap,
                message=tr_plural("Code {n} reaction in MedDRA.", "Code {n} reactions in MedDRA.", len(uncoded)),
                subject="",
            )
        elif len(uncoded) < 2 or gap not in uncoded:
            yield gap


def _once(problems: list[Problem]) -> list[Problem]:
    """Two rules may ask for one field. The first says it."""
    found: dict[object, Problem] = {}
    for each in problems:
        # A receiver's rule that stops nothing must not hide another's that does.
        by_field = each.field and not (each.level == "caution" and each.element)
        found.setdefault((each.section, each.ids, each.field) if by_field else (each.message, each.ids), each)
    return list(found.values())
