"""Drafts a case's narrative from its fields. It states nothing that they do not hold, and no identifier."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

from msgspec.structs import replace

from app.assessment import facts, special_situations
from app.case.model import CRITERIA, Case, Dosage, Drug, Investigation, Reaction
from app.prose.phrases import Phrases

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

_HOURS = {"h": 1, "d": 24, "wk": 168}
_FEW = 2
_PARAGRAPHS = (
    ("source", "patient"),
    ("history",),
    ("drugs",),
    ("events", "tests"),
    ("treatment", "outcome", "death"),
    ("causality",),
)


def draft(case: Case, lang: str) -> dict[str, str]:
    """What there is to say on each topic, in the usual order. A topic may be empty."""
    words = Phrases(lang, case.patient.sex)
    return {name: " ".join(dict.fromkeys(filter(None, tell(case, words)))) for name, tell in _TOPICS.items()}


def as_text(topics: Mapping[str, str]) -> str:
    return "\n\n".join(filter(None, (" ".join(filter(None, map(topics.get, names))) for names in _PARAGRAPHS)))


def _grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    found = defaultdict(list)
    for item in items:
        found[key(item)].append(item)
    return found


def _names(reactions: Iterable[Reaction]) -> list[str]:
    return [reaction.wording for reaction in reactions]


def _source(case: Case, words: Phrases) -> Iterator[str]:
    report = case.report
    kind = report.report_type if report.report_type in ("spontaneous", "study") else "other"
    reporter, *others = (words.word("reporters", each.qualification) for each in case.reporters)
    yield words.sentence(f"source.{kind}", reporter=reporter, received=words.date(report.day_zero))
    yield words.sentence("source.others", reporters=others)
    yield words.sentence("source.study_name", name=report.study_name, number=report.study_number)
    if report.literature:  # the reference names its author, who may be the reporter
        yield words.sentence("source.literature")
    if report.latest_information != report.day_zero:
        yield words.sentence("source.latest", received=words.date(report.latest_information))


def _patient(case: Case, words: Phrases) -> Iterator[str]:
    patient, parent = case.patient, case.parent
    age, group = words.amount(patient.age, "ages"), None if patient.age else words.word("age_groups", patient.age_group)
    body = {"weight": words.amount(patient.weight), "height": words.amount(patient.height)}
    if age or group or patient.sex or any(body.values()):
        yield words.sentence("patient.who", age=age, group=group, **body)
    yield words.sentence("patient.gestation", gestation=words.amount(patient.gestation))
    yield words.sentence("patient.period", date=words.date(patient.last_menstrual_period))
    if parent.age or parent.sex or parent.last_menstrual_period:
        who = words.word("parents", parent.sex or "unknown")
        yield words.sentence("patient.parent", parent=who, age=words.amount(parent.age))
        yield words.sentence("patient.parent_period", date=words.date(parent.last_menstrual_period))


def _history(case: Case, words: Phrases) -> Iterator[str]:
    conditions = [
        words.say("history.condition", name=each.name, start=words.date(each.start), end=words.date(each.end))
        for each in case.history
    ]
    yield words.sentence("history.conditions", conditions=conditions)
    yield words.sentence("history.past", drugs=_briefly(case, "past", words))


def _drugs(case: Case, words: Phrases) -> Iterator[str]:
    for drug in facts.suspects(case):
        dosages = drug.dosages or (Dosage(),)
        if special_situations.is_vaccine(case, drug):  # it is given on a day, and not started
            dosages = tuple(replace(each, end=each.end or each.start) for each in dosages)
        first, *later = dosages
        slots = {"drug": drug.name, "indication": _indication(drug)}
        yield words.sentence(f"drugs.{drug.role}", **slots, regimen=_regimen(first, words))
        yield words.sentence(
            "drugs.further", drug=drug.name, regimens=words.listed((_regimen(d, words) for d in later), "semicolon")
        )
        situations = [words.word("situations", name) for name in drug.situations]
        yield words.sentence("drugs.situations", drug=drug.name, situations=situations)
    for role in ("concomitant", "not_administered", None):
        yield words.sentence(f"drugs.{role or 'no_role'}", drugs=_briefly(case, role, words))


def _indication(drug: Drug) -> str | None:
    return drug.indication or (drug.indication_code.term if drug.indication_code else None)


def _briefly(case: Case, role: str | None, words: Phrases) -> list[str]:
    return [
        words.say(
            "drugs.item",
            drug=drug.name,
            regimen=words.listed((_regimen(each, words) for each in drug.dosages), "semicolon"),
            indication=_indication(drug),
        )
        for drug in case.drugs
        if drug.role == role
    ]


def _regimen(dosage: Dosage, words: Phrases) -> str:
    dose, interval = dosage.dose, dosage.interval
    hours = f"{interval.amount * _HOURS[interval.unit]:g}" if interval and interval.unit in _HOURS else None
    if words.has("frequencies", hours):
        frequency = words.word("frequencies", hours)
    else:
        frequency = words.say("regimen.every", interval=words.amount(interval))
    # A strength or a total is not what was given each time, so it is only quoted as it was worded.
    each_time = words.amount(dose) if dose and dose.basis not in ("strength", "total") else ""
    if dosage.text and not each_time:
        dosing = " ".join(dosage.text.split())
    else:
        dosing = words.say("regimen.dosing", dose=each_time, frequency=frequency)
    start, end = words.date(dosage.start), words.date(dosage.end)
    once = start and start == end
    parts = (
        dosing,
        words.word("routes", dosage.route),
        words.say("regimen.lot", lot=dosage.lot if facts.known_words(dosage.lot) else None),
        words.say("regimen.day", day=start) if once else words.say("regimen.period", start=start, end=end),
        words.say("regimen.duration", duration=words.amount(dosage.duration)),
    )
    return words.listed(parts, "comma")


def _events(case: Case, words: Phrases) -> Iterator[str]:
    reactions = facts.reactions(case)
    by_onset = _grouped(reactions, lambda each: facts.onset(case, each) if len(reactions) == 1 else each.start)
    for onset in sorted(by_onset, key=lambda day: (day is None, day)):
        told = [
            words.say(
                "events.suspected" if each.uncertain else "events.item", name=each.wording, severity=each.severity
            )
            for each in by_onset[onset]
        ]
        undated = onset is None and len(by_onset) > 1
        yield words.sentence("events.undated" if undated else "events.onset", reactions=told, date=words.date(onset))
        for each in by_onset[onset]:
            yield words.sentence("events.signs", reaction=each.wording, signs=list(each.signs))
    if not reactions or set(by_onset) - {case.report.onset}:
        yield words.sentence("events.began", date=words.date(case.report.onset))
    if case.report.emergency_visit:
        yield words.sentence("events.emergency")
    held = facts.criteria(case)
    for name in (name for name in held if name != "death"):
        yield words.sentence(f"serious.{name}", reactions=_names(each for each in reactions if name in each.criteria))
    if not held and not facts.died(case) and all(name in case.seriousness for name in CRITERIA):
        yield words.sentence("serious.none")
    elif not held and case.report.serious:
        yield words.sentence("serious.unnamed")


def _tests(case: Case, words: Phrases) -> Iterator[str]:
    done = _grouped((test for test in case.tests if test.result or test.value), lambda test: test.date)
    for day in sorted(done, key=lambda day: (day is None, day)):
        results = (_result(test, words) for test in done[day])
        kind = "undated" if day is None and len(done) > 1 else "results"
        yield words.sentence(f"tests.{kind}", results=words.listed(results, "semicolon"), date=words.date(day))


def _result(test: Investigation, words: Phrases) -> str:
    """Several readings are stored with a semicolon, which here parts the tests. A name may hold its result already."""
    result = words.listed(test.result.split("; ")) if test.result else words.amount(test.value)
    return words.say("tests.item", name=test.name.removesuffix(f" {result}"), result=result)


def _treatment(case: Case, words: Phrases) -> Iterator[str]:
    acted = (
        drug for drug in case.drugs if drug.role not in ("past", "treatment") and words.has("actions", drug.action)
    )
    for action, drugs in _grouped(acted, lambda drug: drug.action).items():
        yield words.sentence(f"actions.{action}", drugs=[drug.name for drug in drugs])
    yield words.sentence("drugs.treatment", drugs=_briefly(case, "treatment", words))


def _outcome(case: Case, words: Phrases) -> Iterator[str]:
    reactions = facts.reactions(case)
    by_outcome = _grouped(reactions, lambda each: each.outcome)
    unstated = by_outcome.pop(None, [])
    for outcome, alike in by_outcome.items():
        yield words.sentence(f"outcomes.{outcome}", reactions=_names(alike))
    if case.report.outcome and (unstated or not reactions):
        yield words.sentence(f"overall.{case.report.outcome}")
    else:
        yield words.sentence("outcomes.unknown", reactions=_names(unstated))
    for each in reactions:
        end, duration = words.date(each.end), words.amount(each.duration)
        yield words.sentence("events.ended", reaction=each.wording, end=end, duration=duration)


def _death(case: Case, words: Phrases) -> Iterator[str]:
    patient = case.patient
    if facts.died(case):
        yield words.sentence("death.died", date=words.date(patient.death_date))
        cause = patient.cause_of_death or (patient.cause_code.term if patient.cause_code else None)
        yield words.sentence("death.cause", cause=cause)
        if patient.autopsy is not None:
            yield words.sentence("death.autopsy" if patient.autopsy else "death.no_autopsy")


def _causality(case: Case, words: Phrases) -> Iterator[str]:
    made = [facts.with_its_pair(case, each) for each in case.assessments]
    tried = (each for each in made if each.rechallenge and each.drug)
    for (answer, drug), alike in _grouped(tried, lambda each: (each.rechallenge, each.drug)).items():
        yield words.sentence(f"rechallenge.{answer}", drug=drug, reactions=[each.reaction or "" for each in alike])
    judged = sorted((each for each in made if each.result), key=lambda each: each.source == "company")
    for (source, method, result, drug), alike in _grouped(
        judged, lambda a: (a.source, a.method, a.result, a.drug)
    ).items():
        named = [each.reaction or "" for each in alike]
        every = len(set(named)) > _FEW and set(named) == set(_names(facts.reactions(case)))
        yield words.sentence(
            f"causality.{source if source in ('reporter', 'company') else 'other'}",
            drug=drug,
            reactions=words.say("causality.every_reaction") if every else named,
            result=words.word("results", result),
            method=words.word("methods", method),
        )
    for reaction in facts.reactions(case):
        yield words.sentence(
            "causality.other_causes", reaction=reaction.wording, causes=list(reaction.alternative_causes)
        )
    labelled = (each for each in made if each.expected is not None)
    for (expected, drug), alike in _grouped(labelled, lambda each: (each.expected, each.drug)).items():
        kind = "expected" if expected else "unexpected"
        yield words.sentence(f"causality.{kind}", drug=drug, reactions=[each.reaction or "" for each in alike])


_TOPICS: dict[str, Callable[[Case, Phrases], Iterator[str]]] = {
    "source": _source,
    "patient": _patient,
    "history": _history,
    "drugs": _drugs,
    "events": _events,
    "tests": _tests,
    "treatment": _treatment,
    "outcome": _outcome,
    "death": _death,
    "causality": _causality,
}
