import copy
import json
import random

import pytest
from lxml import etree

from app.case.model import Code, Dosage
from app.case.records import Failure
from app.intake import files
from app.intake.files import ImportOptions
from inference.analysis import Quantity


def concept(text=None, code=None, **more):
    return {"text": text} if text else {"coding": [{"code": code, **more}]}


def resource(kind, id, **elements):
    return {"resourceType": kind, "id": id, **elements}


DOSAGE = {
    "timing": {"repeat": {"frequency": 2, "period": 1, "periodUnit": "d"}},
    "route": concept(code="26643006", display="Oral route"),
    "doseAndRate": [{"doseQuantity": {"value": 2.5, "unit": "mg"}}],
}
OTHERS = [
    resource("Patient", "p", gender="female", birthDate="1950-04", name=[{"family": "Roy", "given": ["Ida"]}]),
    resource("Medication", "m", code=concept("apixaban"), batch={"lotNumber": "L7"}),
    resource(
        "MedicationStatement",
        "s",
        medicationReference={"reference": "Medication/m"},
        effectivePeriod={"start": "2025-01-02T08:00:00+01:00"},
        reasonCode=[concept("atrial fibrillation")],
        dosage=[DOSAGE],
    ),
    resource("Condition", "c", code=concept("gout")),
    resource("Practitioner", "d", name=[{"family": "Ott"}], qualification=[{"code": concept("Physician")}]),
]
BLEED = concept(code="10008111", system="http://terminology.hl7.org/CodeSystem/mdr", display="Cerebral haemorrhage")
SHARED = {"subject": {"reference": "Patient/p"}, "recorder": {"reference": "Practitioner/d"}, "actuality": "actual"}
R4 = resource(
    "AdverseEvent",
    "e",
    **SHARED,
    identifier={"value": "AE-1"},
    event=BLEED,
    date="2025-03-04T10:00:00Z",
    outcome=concept(code="fatal"),
    seriousness=concept(code="SeriousResultsInHospitalization"),
    suspectEntity=[
        {"instance": {"reference": "MedicationStatement/s"}, "causality": [{"assessment": concept(code="Possible")}]}
    ],
    subjectMedicalHistory=[{"reference": "Condition/c"}],
)
R5 = resource(
    "AdverseEvent",
    "e",
    **SHARED,
    identifier=[{"value": "AE-1"}],
    code=BLEED,
    occurrencePeriod={"start": "2025-03-04"},
    outcome=[concept(code="C48275")],
    extension=[
        {
            "url": "http://hl7.org/fhir/uv/ae-research-ig/StructureDefinition/seriousness-criteria",
            "extension": [
                {"url": "criterionCode", "valueCodeableConcept": concept(code=code)},
                {"url": "criterionPresent", "valueBoolean": present},
            ],
        }
        for code, present in (("C83052", True), ("C84266", False))
    ],
    suspectEntity=[
        {
            "instanceReference": {"reference": "https://example.org/fhir/MedicationStatement/s/_history/2"},
            "causality": {"entityRelatedness": concept(code="Possible")},
        }
    ],
    supportingInfo=[{"itemReference": {"reference": "Condition/c"}}],
)


def bundle(*resources):
    return {"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]}


def as_xml(value, element=None):
    if "resourceType" in value:
        tag = f"{{http://hl7.org/fhir}}{value['resourceType']}"
        element = (
            etree.Element(tag, nsmap={None: "http://hl7.org/fhir"})
            if element is None
            else etree.SubElement(element, tag)
        )
    for name, held in value.items():
        for each in held if isinstance(held, list) else [held] * (name != "resourceType"):
            if name == "url":
                element.set(name, each)
            elif isinstance(each, dict):
                as_xml(each, etree.SubElement(element, f"{{http://hl7.org/fhir}}{name}"))
            else:
                etree.SubElement(element, f"{{http://hl7.org/fhir}}{name}", value=json.dumps(each).strip('"'))
    return element


def lines(*resources):
    return "\n".join(map(json.dumps, resources))


def contained(event):
    text = json.dumps(event | {"contained": OTHERS}).replace("https://example.org/fhir/", "").replace("/_history/2", "")
    for each in OTHERS:
        text = text.replace(f'"{each["resourceType"]}/', '"#')
    return text


WAYS = {
    "bundle": lambda event: {"a.json": json.dumps(bundle(*OTHERS, event), indent=1)},
    "saved as text": lambda event: {"a.txt": json.dumps(bundle(*OTHERS, event), indent=1)},
    "contained": lambda event: {"a.json": contained(event)},
    "lines": lambda event: {"a.ndjson": lines(event, *OTHERS)},
    "bulk export": lambda event: {f"{each['resourceType']}.ndjson": lines(each) for each in (event, *OTHERS)},
    "xml": lambda event: {"a.xml": etree.tostring(as_xml(bundle(event, *OTHERS)), encoding="unicode")},
}


@pytest.fixture
def read(tmp_path):
    def read(texts):
        for name, text in texts.items():
            (tmp_path / name).write_text(text, "utf-8")
        return list(files.read([tmp_path / name for name in texts], ImportOptions()))

    return read


@pytest.mark.parametrize("event", [R4, R5], ids=["R4", "R5"])
@pytest.mark.parametrize("way", WAYS)
def test_an_event_is_one_case_with_all_that_it_names(read, event, way):
    (record,) = read(WAYS[way](event))
    case, (drug,) = record.case, record.case.drugs
    assert (case.id, case.report.onset, case.report.outcome, record.warnings) == ("AE-1", "2025-03-04", "fatal", ())
    assert case.seriousness == {"death": True, "hospitalisation": True}
    assert (case.patient.initials, case.patient.sex, case.patient.birth_date) == ("IR", "female", "1950-04")
    assert [each.code for each in case.reactions] == [Code("MedDRA", "10008111", "Cerebral haemorrhage")]
    assert (drug.name, drug.role, drug.indication) == ("apixaban", "suspect", "atrial fibrillation")
    dose = Quantity(2.5, "mg", "administration")
    assert drug.dosages == (Dosage(dose, Quantity(12, "h"), "2025-01-02", route="oral", lot="L7"),)
    assert (case.history[0].name, case.assessments[0].result) == ("gout", "possible")
    assert (case.reporter.family_name, case.reporter.qualification) == ("Ott", "physician")


@pytest.mark.parametrize(
    ("written", "milligrams", "text"),
    [
        ('"doseQuantity": {"value": 2.5e-1, "unit": "mg"}', 0.25, None),
        ('"doseQuantity": {"value": 1E+3, "code": "mg"}', 1000, None),
        ('"doseQuantity": {"value": 1e999, "unit": "mg"}', None, "1e999 mg"),
        ('"doseQuantity": {"value": -5, "unit": "mg"}', None, "-5 mg"),
        ('"doseQuantity": {"value": 5}', None, "5"),
        ('"doseQuantity": {"unit": "mg"}', None, None),
        ('"doseQuantity": {"value": 5, "comparator": "<", "unit": "mg"}', None, "<5 mg"),
        ('"doseRange": {"low": {"value": 5}, "high": {"value": 9, "unit": "mg"}}', None, "from 5 up to 9 mg"),
    ],
)  # fmt: skip
def test_only_an_exact_number_with_its_unit_is_a_dose(read, written, milligrams, text):
    whole = json.dumps(bundle(R4, *OTHERS)).replace('"doseQuantity": {"value": 2.5, "unit": "mg"}', written)
    (dosage,) = read({"a.json": whole})[0].case.drugs[0].dosages
    assert (dosage.dose, dosage.text) == (milligrams and Quantity(milligrams, "mg", "administration"), text)


def test_each_bundle_has_its_own_patient_and_a_missing_one_is_named(read):
    man = resource("Patient", "p", gender="male", deceasedBoolean=True)
    first, second, third = read({"a.ndjson": lines(bundle(R4, *OTHERS), bundle(R4, man), R4)})
    assert [each.case.patient.sex for each in (first, second, third)] == ["female", "male", None]
    assert second.case.sections == {"Reporter's comments": "The patient died."}
    assert "Patient/p" in third.warnings[0]


def test_what_is_no_report_is_named_and_the_rest_is_read(read):
    found = read({"a.ndjson": f"{lines(R5 | {'status': 'entered-in-error'})}\n{{broken\n{lines(R4)}"})
    assert [isinstance(each, Failure) for each in found] == [True, True, False]
    assert "no AdverseEvent" in read({"b.json": lines(OTHERS[0])})[0].cause


def test_any_value_in_any_place_gives_a_case_or_a_failure(read):
    chance, odd = (
        random.Random(1),
        (None, True, 1e308, "", "\ud800", "#", "0", "9" * 50, [], {}, [[1]], {"reference": "#"}),
    )
    for _ in range(200):
        holders = [changed := copy.deepcopy(bundle(chance.choice((R4, R5)), *OTHERS))]
        for each in holders:
            holders += [v for v in (each.values() if isinstance(each, dict) else each) if isinstance(v, dict | list)]
        for holder in chance.sample(holders, 4):
            holder[chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))] = chance.choice(odd)
        assert read({"a.json": json.dumps(changed)})
