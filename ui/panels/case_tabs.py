"""The tabs of the open case. A new page needs one row here: see `Tab` and `CasePage` in `case_page.py`."""

from functools import partial

from app.review.links import links_of
from ui.panels import case_pages, linked_cases
from ui.panels.case_page import Tab
from ui.panels.case_pages import OutlinePage
from ui.panels.originals import OriginalsPage
from ui.panels.side import SidePanel
from ui.panels.text_page import TextPage

# On the left.
TEXT_TABS = (
    Tab("text", "Text", TextPage),
    Tab("original", "Original", OriginalsPage),
    Tab("source", "Source", partial(OutlinePage, "Source", case_pages.source)),
    Tab(
        "linked",
        "Linked",
        partial(OutlinePage, "Linked cases", linked_cases.lines),
        offered=lambda review: bool(links_of(review)),
    ),
)

# On the right, in the order of the work.
CASE_TABS = (
    Tab("case", "Case", SidePanel),
    Tab("assessment", "Assessment", partial(OutlinePage, "Assessment", case_pages.assess)),
    Tab("sign_off", "Sign off", partial(OutlinePage, "Sign off", case_pages.checks)),
    Tab("history", "History", partial(OutlinePage, "History", case_pages.history)),
)
