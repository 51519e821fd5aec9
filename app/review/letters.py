"""The follow-up letters of a case: what each asked, when it was sent and answered, and when to look again."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta

import msgspec
from msgspec.structs import replace

from app.assessment import OpenQuestion, questions
from app.case.dates import named_day
from app.case.model import Reporter
from app.case.problems import Problem
from app.case.states import CaseStatus
from app.errors import UserError
from app.prose.phrases import LANGUAGES
from app.review.actions import Action
from app.review.decisions import Change, decisions_under
from app.review.state import Review
from inference.text.rule_files import by_language
from resources.translations import tr
from resources.translations.language import ENGLISH, current_language

KEY = "letter"
REMIND_AFTER = timedelta(days=14)


class Letter(msgspec.Struct, frozen=True, omit_defaults=True):
    lang: str
    questions: tuple[OpenQuestion | str, ...]  # a text is a question of the reviewer's own
    written_on: date
    by: str
    to: Reporter = Reporter()  # as they were when it was written, whatever becomes of the case's reporters
    sent_on: date | None = None
    remind_on: date | None = None
    answered_on: date | None = None

    @property
    def reminder(self) -> date | None:
        return None if self.answered_on else self.remind_on


def letters_of(review: Review) -> dict[int, Letter]:
    found = {int(number): msgspec.convert(value, Letter) for number, value in decisions_under(review.decisions, KEY)}
    return dict(sorted(found.items()))


def next_reminder(review: Review) -> date | None:
    """A duplicate's letters are its twin's concern. An invalid case is the one that most needs its answer."""
    if review.status.name == CaseStatus.CLOSED and review.status.closed_as == "duplicate":
        return None
    return min(filter(None, (letter.reminder for letter in letters_of(review).values())), default=None)


def reminders(review: Review) -> Iterator[Problem]:
    """Those that have fallen due."""
    for number, letter in letters_of(review).items():
        if letter.reminder and letter.reminder <= date.today():
            unsent = tr(
                "Follow-up letter {number} was written on {written_on}, and is not marked as sent.",
                number=number,
                written_on=named_day(letter.written_on),
            )
            unanswered = tr(
                "Follow-up letter {number}, sent on {sent_on}, has had no answer.",
                number=number,
                sent_on=named_day(letter.sent_on),
            )
            yield Problem(unanswered if letter.sent_on else unsent, KEY, number, level="note")


def open_questions(review: Review) -> list[OpenQuestion]:
    """Not what the report has answered already, in a suggestion that is still to be decided."""
    found = questions(review.case)
    if review.status.signed or not review.open_items:
        return found
    unanswered = {each.name for each in questions(review.proposed)}
    return [each for each in found if each.name in unanswered]


def usual_language(review: Review) -> str:
    """That of the last letter, else of the report, else of the reporter's country. With none, the reviewer's own."""
    if written := letters_of(review):
        return written[max(written)].lang
    country = review.case.reporter.country or review.case.report.country
    of_country = (lang for lang, words in by_language("words").items() if country in words.get("countries", ()))
    known = (lang for lang in (review.conventions[0], *of_country) if lang and lang in LANGUAGES)
    return next(known, ENGLISH if country else current_language())


def new_letter(asked: Sequence[OpenQuestion | str], lang: str, to: Reporter, reviewer: str) -> Letter:
    if not asked:
        raise UserError(tr("Tick at least one question, or add one of your own."))
    return Letter(
        lang, tuple(asked), date.today(), reviewer, replace(to, kept={}), remind_on=date.today() + REMIND_AFTER
    )


def record(review: Review, letter: Letter) -> Change:
    number = max(letters_of(review), default=0) + 1
    return Change(Action.of("write_letter", number=number), {f"{KEY}/{number}": letter})


def set_dates(review: Review, number: int, days: Mapping[str, date | None]) -> Change:
    """Of `sent_on`, `remind_on` and `answered_on`. The reminder counts from the sending, unless it was chosen."""
    old = letters_of(review)[number]
    letter = replace(old, **days)
    if any(day and day > date.today() for day in (letter.sent_on, letter.answered_on)):
        raise UserError(tr("A letter cannot have been sent or answered in the future."))
    if letter.sent_on and letter.answered_on and letter.answered_on < letter.sent_on:
        raise UserError(tr("The answer cannot have come before the letter was sent."))
    if "remind_on" not in days and old.remind_on == (old.sent_on or old.written_on) + REMIND_AFTER:
        letter = replace(letter, remind_on=(letter.sent_on or old.written_on) + REMIND_AFTER)
    return Change(Action.of("date_letter", number=number, dates=tuple(days)), {f"{KEY}/{number}": letter})
