"""A case as it is counted: a few facts about it, and one line for each suspect drug with each reaction."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from app.assessment import facts, labelling, time_course, vigigrade
from app.case.dates import days_between, earliest
from app.case.fields import age_in_years
from app.case.model import CRITERIA, Case, Drug, Reaction
from app.settings import Settings
from app.terminology.counting import Counted, as_lines

_DAYS_IN_A_YEAR = 365.25
# Where two lines of a case are one pair, the worse outcome stands.
_OUTCOMES = (None, "recovered", "recovering", "sequelae", "not_recovered", "fatal")


class CaseFacts(NamedTuple):
    received: str | None
    day_zero: str | None
    age: float | None  # in years
    sex: str | None
    report_type: str | None
    serious: bool
    died: bool
    completeness: float
    # The rest repeats the pairs, so that all cases can be screened without reading those. First `Counted.line`s.
    drugs: str
    reactions: str
    # A line is a drug, a tab, and then one of its lots, or the `Counted.line` of a serious and unexpected reaction.
    lots: str
    unlabelled: str


class Pair(NamedTuple):
    drug: str  # the substance, or else the reported name
    product: str  # the reported name
    reaction: str  # the coded term, or else the wording
    reaction_code: str | None  # of its MedDRA preferred term
    serious: bool
    outcome: str | None
    first_dose: str | None
    onset: str | None
    days_to_onset: int | None  # only from two whole dates
    lots: str | None  # a line each
    expected: bool | None
    dechallenge: bool | None  # whether the reaction abated


def case_facts(case: Case, pairs: Sequence[Pair] = ()) -> CaseFacts:
    unlabelled = (each for each in pairs if each.serious and each.expected is False)
    return CaseFacts(
        case.report.received,
        case.report.day_zero,
        _age(case),
        case.patient.sex if case.patient.sex in ("male", "female") else None,
        case.report.report_type,
        _is_serious(case),
        facts.died(case),
        vigigrade.completeness(case).score,
        as_lines(map(_drug, facts.suspects(case))),
        as_lines(map(_reaction, facts.reactions(case))),
        "\n".join({f"{each.drug}\t{lot}": None for each in pairs if each.lots for lot in each.lots.split("\n")}),
        "\n".join(f"{each.drug}\t{Counted(each.reaction, each.reaction_code).line}" for each in unlabelled),
    )


def pairs_of(case: Case, settings: Settings) -> list[Pair]:
    """Each once, although a case may list a drug for each of its doses, or two wordings of one term."""
    found: dict[tuple[str, str], Pair] = {}
    for key, pair in _lines(case, settings):
        found[key] = joined(found[key], pair) if key in found else pair
    return list(found.values())


def joined(one: Pair, other: Pair) -> Pair:
    """Two lines of one case as one. Whatever is graver stands."""
    lots = dict.fromkeys(f"{one.lots or ''}\n{other.lots or ''}".split("\n"))
    days = [each for each in (one.days_to_onset, other.days_to_onset) if each is not None]
    return one._replace(
        serious=one.serious or other.serious,
        outcome=max(one.outcome, other.outcome, key=lambda each: _OUTCOMES.index(each) if each in _OUTCOMES else 0),
        first_dose=earliest(one.first_dose, other.first_dose),
        onset=earliest(one.onset, other.onset),
        days_to_onset=min(days, key=lambda each: (each < 0, abs(each)), default=None),
        lots="\n".join(filter(None, lots)) or None,
        expected=min(one.expected, other.expected, key=(False, None, True).index),
        dechallenge=other.dechallenge if one.dechallenge is None else one.dechallenge,
    )


def _lines(case: Case, settings: Settings) -> Iterator[tuple[tuple[str, str], Pair]]:
    if not (drugs := facts.suspects(case)):
        return
    # Where no reaction carries a criterion, the source gave it for the whole report.
    all_serious = _is_serious(case) and not any(reaction.criteria for reaction in case.reactions)
    reactions = [(each, term := _reaction(each), term.code or term.key) for each in facts.reactions(case)]
    for drug in drugs:
        substance, first_dose = _drug(drug), facts.first_dose(drug)
        label = labelling.label_of(drug, settings) if settings.products else None
        lots = "\n".join(
            dict.fromkeys(" ".join(e.lot.split()) for e in drug.dosages if e.lot and facts.known_words(e.lot))
        )
        drug_key = substance.key
        for reaction, term, key in reactions:
            onset = facts.onset(case, reaction)
            days = days_between(first_dose, onset)
            yield (
                (drug_key, key),
                Pair(
                    substance.name,
                    drug.name,
                    *term,
                    all_serious or bool(reaction.criteria),
                    facts.outcome(case, reaction),
                    first_dose,
                    onset,
                    days[0] if days and days[0] == days[1] else None,
                    lots or None,
                    labelling.expectedness(case, drug, reaction, label).value if label or case.assessments else None,
                    time_course.dechallenge(case, drug, reaction).value if drug.action else None,
                ),
            )


def _drug(drug: Drug) -> Counted:
    return Counted(Counted.of(drug.name, drug.code).name)


def _reaction(reaction: Reaction) -> Counted:
    return Counted.of(reaction.wording, reaction.code)


def _is_serious(case: Case) -> bool:
    """A source's bare flag counts until a reviewer has ruled on the criteria."""
    ruled_out = all(case.seriousness.get(name) is False for name in CRITERIA)
    return bool(facts.criteria(case) or facts.fatal_outcome(case) or (case.report.serious and not ruled_out))


def _age(case: Case) -> float | None:
    if (stated := age_in_years(case.patient.age)) is not None or not case.patient.birth_date:
        return stated
    onset = earliest(case.report.onset, *(each.start for each in case.reactions))
    days = days_between(case.patient.birth_date, onset)
    return round(sum(days) / 2 / _DAYS_IN_A_YEAR, 3) if days and days[0] >= 0 else None
