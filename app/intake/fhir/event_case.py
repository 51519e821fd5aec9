"""One AdverseEvent as a case."""

import tomllib
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from app.case.model import CRITERIA, Assessment, Case, Code, Condition, Drug, Investigation, Patient, Reaction, Report
from app.case.model import Reporter as Person
from app.errors import UserError
from app.intake import cells, columns, mail, plain_text, row_merging, seriousness_cells
from app.intake.fhir import drugs
from app.intake.fhir.elements import Node, is_true, key, nodes, text, texts, values, wording
from app.intake.fhir.resources import References, kind
from app.io import limits
from inference.text.folding import fold_key
from resources.translations import for_storage, tr
from resources.translations.formats import number

_CODES = {
    name: {code: meant for meant, codes in table.items() for code in codes}
    for name, table in tomllib.loads(Path(__file__).with_name("codes.toml").read_text("utf-8")).items()
}
_NOTES = {
    for_storage("Actuality"): "actuality",
    for_storage("Status"): "status",
    for_storage("Category"): "category",
    for_storage("Detected"): "detected",
    for_storage("Location"): "location",
    for_storage("Preventive action"): "preventiveAction.item",
    for_storage("Documents"): "referenceDocument",
    for_storage("Encounter"): "encounter",
}
_WITHDRAWN = ("entered-in-error", "refuted")


def read(event: Node, references: References) -> tuple[Case, list[str]]:
    if "entered-in-error" in texts(event, "status"):
        raise UserError(tr("Its sender has marked it as entered in error."))
    return _Reading(event, references).case()


class _Reading:
    def __init__(self, event: Node, references: References) -> None:
        self._event, self._references, self._reader = event, references, cells.CellReader()
        self._comments: list[str] = []
        self._drugs: list[Drug] = []
        self._history: list[Condition] = []
        self._tests: list[Investigation] = []
        self._allergies: list[str] = []

    def case(self) -> tuple[Case, list[str]]:
        event, reader = self._event, self._reader
        outcome, answers = self._outcome(), self._seriousness()
        if outcome == "fatal":
            answers["death"] = True
        onset = drugs.day(reader, for_storage("Onset"), event, "date", "occurrence", "occurrence.start")
        reactions, assessments = self._reactions(), self._suspects()
        for path in ("subjectMedicalHistory", "contributingFactor.item", "supportingInfo.item"):
            for item in self._items(path):
                self._background(item, "concomitant")
        for item in self._items("mitigatingAction.item"):
            self._background(item, "treatment")
        patient, reporter = self._patient(), self._reporter()
        written = [*texts(event, "description", "note.text"), *self._summary()]
        if not (reactions or self._drugs or written or any(answers.values())):
            raise UserError(tr("It names no event and no drug."))
        sections = {"comments": self._comments, "allergies": self._allergies}
        limits.check_length(*written, *self._comments)
        for label, path in _NOTES.items():
            if said := "; ".join(filter(None, (*texts(event, path), *map(wording, nodes(event, path))))):
                reader.notes[label] = said
        if text(event, "actuality") == "potential":
            reader.warnings.append(tr("Its sender calls it a potential event, which did not reach the patient."))
        if missing := ", ".join(self._references.missing)[:1000]:
            reader.notes[for_storage("Resources that were not in the files")] = missing
            reader.warnings.append(tr("It names resources that are not in the files: {missing}.", missing=missing))
        criteria = {name: answers[name] for name in CRITERIA if name in answers}
        case = Case(
            "FHIR",
            text(event, "identifier.value", "id"),
            "\n\n".join(written),
            sections={columns.SECTION_OF[name]: "\n".join(lines) for name, lines in sections.items() if lines},
            report=Report(
                received=drugs.day(reader, for_storage("Recorded"), event, "recordedDate"),
                onset=onset,
                outcome=outcome,
                serious=None if any(criteria.values()) else answers.get("serious"),
                report_type="study" if values(event, "study") else None,
                study_name=text(event, "study.display") or None,
            ),
            reporter=reporter,
            patient=patient,
            seriousness=criteria,
            history=tuple(self._history),
            reactions=reactions,
            drugs=row_merging.listed_once(self._drugs),
            tests=tuple(self._tests),
            assessments=assessments,
        )
        case = replace(case, notes=dict(sorted(reader.notes.items())))
        return case if case.id else plain_text.with_id(case, "Text"), reader.warnings

    def _items(self, *paths: str) -> Iterator[Node]:
        if len(found := nodes(self._event, *paths)) > limits.FIELDS:
            raise UserError(tr("It names more than {limit} drugs, conditions or tests.", limit=number(limits.FIELDS)))
        for item in found:
            self._references.leave()
            yield item

    def _summary(self) -> list[str]:
        """A generated one only repeats the elements."""
        said = text(self._event, "text.status") in ("additional", "extensions")
        return [mail.html_text(each) for each in texts(self._event, "text.div") if said]

    def _meant(self, table: str, concept: Node) -> list[str]:
        codes = map(key, texts(concept, "coding.code", "code"))
        return [_CODES[table][code] for code in codes if code in _CODES[table]]

    def _unread(self, label: str, concept: Node) -> None:
        """It may tell of a death, so it is analysed."""
        if said := wording(concept):
            self._comments.append(plain_text.answer_line(label, said))

    def _outcome(self) -> str | None:
        found = []
        for concept in self._items("outcome"):
            meant = self._meant("outcome", concept) or [seriousness_cells.read(wording(concept)).outcome or ""]
            found += meant
            if not any(meant):
                self._unread("Outcome", concept)
        return "fatal" if "fatal" in found else next(filter(None, found), None)

    def _seriousness(self) -> dict[str, bool]:
        listed = (each for each in self._items("seriousnessCriteria") if is_true(each, "criterionPresent"))
        answers: dict[str, bool] = {}
        for concept in (
            *self._items("seriousness"),
            *(code for each in listed for code in nodes(each, "criterionCode")),
        ):
            said = seriousness_cells.read(wording(concept)).answers
            meant = {
                "serious" if n == "non_serious" else n: n != "non_serious" for n in self._meant("seriousness", concept)
            }
            for name, held in (*said.items(), *meant.items()):
                answers[name] = answers.get(name, False) or held
            if not (said or meant):
                self._unread("Seriousness", concept)
        return answers

    def _reactions(self) -> tuple[Reaction, ...]:
        severity = wording(next(iter(nodes(self._event, "severity")), {})).lower() or None
        end = drugs.day(self._reader, for_storage("End"), self._event, "occurrence.end")
        found = [
            Reaction(name, severity=severity, end=end, code=_meddra(concept))
            for concept in self._items("event", "code", "type")
            if (name := wording(concept))
        ]
        for item in self._items("resultingCondition", "resultingEffect", "reaction"):
            effect = self._references.follow(item)
            concept = next(iter(nodes(effect, "code")), item)
            self._comments += texts(effect, "note.text")
            if values(effect, "value"):
                self._test(effect)
            elif wording(concept) and not _is_withdrawn(effect):
                start = drugs.day(self._reader, for_storage("Onset"), effect, "onset", "onset.start", "effective")
                end = drugs.day(self._reader, for_storage("End"), effect, "abatement", "abatement.end")
                found.append(Reaction(wording(concept), start=start, end=end, code=_meddra(concept)))
        return row_merging.listed_once(found)

    def _suspects(self) -> tuple[Assessment, ...]:
        found = []
        for entity in self._items("suspectEntity"):
            instance = next(iter(nodes(entity, "instance")), {})
            if not (drug := drugs.drug(instance, "suspect", self._references, self._reader)):
                continue
            self._drugs.append(drug)
            for judged in (*nodes(entity, "causality"), entity):
                results = nodes(judged, "assessment", "entityRelatedness", "causalityAssessment")
                method = wording(next(iter(nodes(judged, "method", "assessmentMethod", "causalityMethod")), {}))
                if result := wording(next(iter(results), {})) or text(judged, "productRelatedness"):
                    result = cells.causality(result) or result
                    found.append(Assessment(result=result, drug=drug.name, method=method or None, source="reporter"))
        return tuple(found)

    def _background(self, item: Node, role: str) -> None:
        resource = self._references.follow(item)
        name = wording(next(iter(nodes(resource, "code")), item))
        if _is_withdrawn(resource):
            return
        if kind(resource) in drugs.KINDS:
            self._references.leave()
            drug = drugs.drug(item, role, self._references, self._reader)
            if drug and all(fold_key(drug.name) != fold_key(each.name) for each in self._drugs):
                self._drugs.append(drug)
        elif name and kind(resource) == "Observation":
            self._test(resource)
        elif name and kind(resource) == "AllergyIntolerance":
            self._allergies.append(name)
        elif name and kind(resource) == "Condition":
            self._history.append(Condition(name, start=drugs.day(self._reader, name, resource, "onset", "onset.start")))
        elif name:
            label = (
                for_storage("Given or done for the event")
                if role == "treatment"
                else for_storage("Further information")
            )
            self._reader.notes[label] = "; ".join(filter(None, (self._reader.notes.get(label), name)))

    def _test(self, observation: Node) -> None:
        name = wording(next(iter(nodes(observation, "code")), {})) or "Test"
        measured = next(iter(nodes(observation, "value")), {})
        result = text(observation, "value") or wording(measured) or drugs.quantity_words(measured)
        day = drugs.day(self._reader, name, observation, "effective", "effective.start")
        self._tests.append(Investigation(name, date=day, result=result or None))

    def _patient(self) -> Patient:
        person = self._references.follow(next(self._items("subject"), {}))
        if kind(person) == "ResearchSubject":
            person = self._references.follow(next(iter(nodes(person, "individual", "subject")), {}))
        name = next(iter(nodes(person, "name")), {})
        parts = texts(name, "given", "family") or (text(name, "text") or text(self._event, "subject.display")).split()
        died = drugs.day(self._reader, for_storage("Date of death"), person, "deceasedDateTime")
        if not died and (is_true(person, "deceasedBoolean") or text(person, "deceasedDateTime")):
            # Not a criterion: the resource does not say that this event was the cause.
            self._comments.append("The patient died.")
        return Patient(
            initials="".join(part[0] for part in parts).upper() or None,
            record_number=text(person, "identifier.value") or text(self._event, "subject.identifier.value") or None,
            birth_date=drugs.day(self._reader, for_storage("Date of birth"), person, "birthDate"),
            sex=sex if (sex := text(person, "gender")) in ("female", "male") else None,
            death_date=died,
        )

    def _reporter(self) -> Person:
        reference = next(self._items("recorder", "contributor", "participant.actor"), {})
        role = person = self._references.follow(reference)
        if kind(role) == "PractitionerRole":
            person = self._references.follow(next(iter(nodes(role, "practitioner")), {}))
        name = next(iter(nodes(person, "name")), {})
        contacts = {text(each, "system"): text(each, "value") for each in nodes(person, "telecom")}
        professions = map(wording, (*nodes(role, "code"), *nodes(person, "qualification.code")))
        qualification = next(filter(None, map(cells.qualification, professions)), None)
        is_lay = kind(person) in ("Patient", "RelatedPerson")
        return Person(
            given_name=" ".join(texts(name, "given")) or None,
            family_name=text(name, "family", "text") or text(reference, "display") or None,
            organisation=text(role, "organization.display") or None,
            telephone=contacts.get("phone") or None,
            email=contacts.get("email") or None,
            qualification="consumer" if is_lay else qualification,
            country=cells.country(text(person, "address.country")),
        )


def _is_withdrawn(resource: Node) -> bool:
    return any(each in _WITHDRAWN for each in texts(resource, "status", "verificationStatus.coding.code"))


def _meddra(concept: Node) -> Code | None:
    for coding in nodes(concept, "coding"):
        system, code = text(coding, "system").lower(), text(coding, "code")
        if ("meddra" in system or system.endswith(("/mdr", "6.163"))) and len(code) == 8 and code.isdigit():
            return Code("MedDRA", code, text(coding, "display") or None, text(coding, "version") or None)
    return None
