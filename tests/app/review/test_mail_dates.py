"""The day on which an e-mail was sent gives its dates their year, and does nothing else."""

from email.message import EmailMessage

import pytest

from app.intake import mail_case
from app.io import sources
from app.review.state import Review
from app.settings import Settings

JANUARY = "Tue, 06 Jan 2026 09:15:00 +0100"
RASH = "[Éruption|ade#r] le [2 décembre|date start:r]."


@pytest.mark.parametrize(
    ("sent", "marked", "start"),
    [
        (JANUARY, RASH, "2025-12-02"),
        ("Fri, 12 Dec 2025 23:50:00 -0800", RASH, "2025-12-02"),
        (JANUARY, f"Traitée dès le [20 novembre 2023|date]. {RASH}", "2023-12-02"),
        (JANUARY, f"Traitée en [2019|date]. {RASH}", None),
        ("Thu, 01 Jan 1970 00:00:00 +0000", RASH, None),
        (None, RASH, None),
    ],
)
def test_a_date_without_a_year_takes_that_of_the_mail_unless_the_text_has_its_own(as_extracted, sent, marked, start):
    text, found = as_extracted(marked)
    message = EmailMessage()
    message["From"] = "doctor@example.org"
    if sent:
        message["Date"] = sent
    message.set_content(text)
    (record,) = mail_case.read(sources.in_memory("report.eml", message.as_bytes()), lambda files: ())
    case = Review(1, (record.case,), Settings(), extraction=found).proposed
    assert case.reactions[0].start == start
    assert case.report.day_zero is None
