"""The tabs of the open case. A new page needs one row here: see `Tab` and `CasePage` in `case_page.py`."""

from collections.abc import Iterator
from functools import partial

from app.review import case_narrative, letters
from app.review.causality_matrix import left_to_assess
from app.review.links import links_of
from app.review.state import Review
from resources.translations import tr, tr_context
from ui.panels import case_pages, coding_page, deliveries, linked_cases
from ui.panels.assessment_page import AssessmentPage
from ui.panels.case_contents import CaseContents
from ui.panels.case_page import Tab
from ui.panels.case_pages import OutlinePage
from ui.panels.coding_page import CodingPage
from ui.panels.letters_page import LettersPage
from ui.panels.narrative_page import NarrativePage
from ui.panels.originals import OriginalsPage
from ui.panels.what_is_left import sign_off_lines

_SIGN_OFF, _HISTORY = tr_context("tab", "Sign off"), tr_context("tab", "History")
# On the left, after the text.
TEXT_TABS = (
    Tab("original", tr("Original"), OriginalsPage),
    Tab("source", tr("Source"), partial(OutlinePage, tr("Source"), case_pages.source)),
    Tab("letters", tr("Letters"), LettersPage, lambda review: len(list(letters.reminders(review))) or None),
    Tab(
        "linked",
        tr_context("tab", "Linked"),
        partial(OutlinePage, tr("Linked cases"), linked_cases.lines),
        offered=lambda review: bool(links_of(review)),
    ),
)

# On the right, in the order of the work.
CASE_TABS = (
    Tab("case", tr("Case"), CaseContents, lambda review: len(review.open_items) + (not review.seriousness_confirmed)),
    Tab("coding", tr("Coding"), CodingPage, coding_page.codes_left, coding_page.is_about_a_code),
    Tab(
        "assessment",
        tr_context("tab", "Assessment"),
        AssessmentPage,
        left_to_assess,
        lambda problem: problem.element.startswith("G.k.9.i.2.r") and not problem.field,
    ),
    Tab(
        "narrative",
        tr("Narrative"),
        NarrativePage,
        lambda review: len(list(case_narrative.problems(review))) or None,
        lambda problem: problem.section == case_narrative.KEY or problem.element == "H.1",
    ),
    Tab("sign_off", _SIGN_OFF, partial(OutlinePage, _SIGN_OFF, sign_off_lines)),
    Tab(
        "receivers",
        tr("Receivers"),
        partial(OutlinePage, tr("Receivers"), deliveries.lines),
        deliveries.still_waiting,
        offered=lambda review: bool(review.settings.receivers),
    ),
    Tab("history", _HISTORY, partial(OutlinePage, _HISTORY, case_pages.history)),
)


def follow_up_tabs(review: Review) -> Iterator[Tab]:
    for number in range(1, len(review.versions)):
        title = tr("Follow-up {number}", number=number)
        make = partial(OutlinePage, title, partial(case_pages.follow_up, number))
        yield Tab(f"follow_up_{number}", title, make, offered=partial(_has_follow_up, number))


def _has_follow_up(number: int, review: Review) -> bool:
    if number >= len(review.versions):
        return False
    arrival = review.versions[number].arrival
    return not (arrival and arrival.kind == "split")
