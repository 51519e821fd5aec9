"""The words of a follow-up letter to a case's reporter."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.assessment import OpenQuestion, facts
from app.case.model import Case, Reporter
from app.prose.phrases import Phrases


@dataclass(frozen=True)
class LetterText:
    sender: str
    date: str
    address: list[str]
    subject: str
    about: list[str]
    greeting: str
    opening: str
    questions: list[str]
    reply: str
    closing: str
    signature: str


def worded(question: OpenQuestion | str, case: Case, lang: str) -> str:
    """A question of the reviewer's own stays as it was typed."""
    if isinstance(question, str):
        return question
    return Phrases(lang, case.patient.sex).sentence(f"questions.{question.name}", about=list(question.about))


def letter_text(
    case: Case,
    to: Reporter,
    questions: Sequence[OpenQuestion | str],
    lang: str,
    *,
    reference: str,
    day: str,
    sender: str,
    signature: str,
) -> LetterText:
    """It names the patient by initials, age and sex, which the reporter needs to find the record, and by no more."""
    patient = case.patient
    words = Phrases(lang, patient.sex)
    name = {"title": to.title, "given": to.given_name, "family": to.family_name, "name": to.full_name}
    town = words.say("letter.town", postcode=to.postcode, city=to.city, state=to.state)
    addressee = words.say("letter.addressee", **name)
    who = (patient.initials or "", words.amount(patient.age, "ages"), words.word("sexes", patient.sex))
    about = (
        words.say("letter.reference", reference=reference),
        words.say("letter.patient", patient=words.listed(who, "comma")),
        words.say("letter.drugs", drugs=[drug.name for drug in facts.suspects(case)]),
        words.say("letter.reactions", reactions=[each.wording for each in facts.reactions(case)]),
    )
    return LetterText(
        sender,
        words.date(day),
        list(filter(None, (addressee, to.department, to.organisation, to.street, town, to.email))),
        words.say("letter.subject"),
        list(filter(None, about)),
        words.say("letter.greeting", **name),
        words.say("letter.opening", received=words.date(case.report.day_zero)),
        [worded(question, case, lang) for question in questions],
        words.say("letter.reply"),
        words.say("letter.closing"),
        signature,
    )
