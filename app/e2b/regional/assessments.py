"""Assessments in the form that a receiver's channel wants."""

from app.assessment.facts import is_of_trial
from app.case.fields import english_name
from app.case.model import Assessment, Case
from app.e2b.blocks import Block, clear, set_link
from app.e2b.message import Message
from app.e2b.regional.fields import set_value
from app.receivers import LISTS, CodedAssessment, Receiver, meaning_of
from inference.text.folding import fold_words

_ASSESSOR, _METHOD, _RESULT = (f"G.k.9.i.2.r.{number}" for number in (1, 2, 3))
_RELATED = {"certain": "yes", "probable": "yes", "possible": "yes", "unlikely": "no"}
_LAY = ("lawyer", "consumer")


def recode(message: Message, receiver: Receiver, sender_type: str | None) -> None:
    report = message.report
    form = next((each for each in receiver.assessments if report["_channel"] in each.channels), None)
    system = LISTS[form.result_list].system if form and form.result_list else None
    for block in list(report.get("G.k.9.i.2.r", ())):
        if system and block.get(f"{_RESULT}.code@system") == system:
            continue
        _into_words(block)
        assessment: Assessment = block["_fields"][-1][1]
        method = fold_words(assessment.method)
        # Naranjo's "probable" is not WHO-UMC's.
        if not (assessment.result and method in ("", "who umc")):
            continue
        block["_related"] = _RELATED.get(assessment.result)
        if not form or assessment.result not in form.results or (form.stated_method_only and not method):
            continue
        role = _role(assessment, message.case, sender_type)
        if form.assessors and role not in form.assessors:
            continue
        coded = block
        if form.beside_words:
            report["G.k.9.i.2.r"].append(coded := {})
            for kind in ("drug", "reaction"):
                set_link(coded, kind, block)
        _code(coded, form, form.results[assessment.result], form.assessors.get(role or ""))


def _code(block: Block, form: CodedAssessment, result: str, assessor: str | None) -> None:
    for key, word, name in (
        (_ASSESSOR, assessor, form.assessor_list),
        (_METHOD, form.method, form.method_list),
        (_RESULT, result, form.result_list),
    ):
        if word and name:
            clear(block, key)
            set_value(block, f"{key}.code", LISTS[name].codes[word], LISTS[name])
            block[f"{key}.code@name"] = english_name(word)
        elif word:
            block[key] = word


def _into_words(block: Block) -> None:
    """Another region's codes mean nothing here."""
    for key in (_ASSESSOR, _METHOD, _RESULT):
        code = f"{key}.code"
        if meaning := meaning_of(block.get(f"{code}@system"), block.get(code)):
            block.setdefault(key, block.get(f"{key}.words") or english_name(meaning))
            clear(block, code, f"{key}.words")


def _role(assessment: Assessment, case: Case, sender_type: str | None) -> str | None:
    trial = is_of_trial(case)
    if assessment.source == "company":
        return "sponsor" if trial else sender_type
    if assessment.source != "reporter" or not (trial or case.reporter.qualification):
        return None
    return "investigator" if trial else "lay_person" if case.reporter.qualification in _LAY else "health_professional"
