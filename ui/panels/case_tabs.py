"""The tabs of the open case. A new page needs one row here: see `Tab` and `CasePage` in `case_page.py`."""

from collections.abc import Iterator
from functools import partial

from app.review import case_narrative, letters
from app.review.causality_matrix import left_to_assess
from app.review.links import links_of
from app.review.state import Review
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

# On the left, after the text.
TEXT_TABS = (
    Tab("original", "Original", OriginalsPage),
    Tab("source", "Source", partial(OutlinePage, "Source", case_pages.source)),
    Tab("letters", "Letters", LettersPage, lambda review: len(list(letters.reminders(review))) or None),
    Tab(
        "linked",
        "Linked",
        partial(OutlinePage, "Linked cases", linked_cases.lines),
        offered=lambda review: bool(links_of(review)),
    ),
)

# On the right, in the order of the work.
CASE_TABS = (
    Tab("case", "Case", CaseContents, lambda review: len(review.open_items) + (not review.seriousness_confirmed)),
    Tab("coding", "Coding", CodingPage, coding_page.codes_left, coding_page.is_about_a_code),
    Tab(
        "assessment",
        "Assessment",
        AssessmentPage,
        left_to_assess,
        lambda problem: problem.element.startswith("G.k.9.i.2.r") and not problem.field,
    ),
    Tab(
        "narrative",
        "Narrative",
        NarrativePage,
        lambda review: len(list(case_narrative.problems(review))) or None,
        lambda problem: problem.section == case_narrative.KEY or problem.element == "H.1",
    ),
    Tab("sign_off", "Sign off", partial(OutlinePage, "Sign off", sign_off_lines)),
    Tab(
        "receivers",
        "Receivers",
        partial(OutlinePage, "Receivers", deliveries.lines),
        deliveries.still_waiting,
        offered=lambda review: bool(review.settings.receivers),
    ),
    Tab("history", "History", partial(OutlinePage, "History", case_pages.history)),
)


def follow_up_tabs(review: Review) -> Iterator[Tab]:
    for number in range(1, len(review.versions)):
        title = f"Follow-up {number}"
        make = partial(OutlinePage, title, partial(case_pages.follow_up, number))
        yield Tab(f"follow_up_{number}", title, make, offered=partial(_has_follow_up, number))


def _has_follow_up(number: int, review: Review) -> bool:
    if number >= len(review.versions):
        return False
    arrival = review.versions[number].arrival
    return not (arrival and arrival.kind == "split")
