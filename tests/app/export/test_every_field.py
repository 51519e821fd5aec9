"""Every field of the case reaches every export, or is listed here with the reason why it does not.

The fields are read from the case model, so a new one fails until each writer carries it. A field reaches an export if
two cases that differ in nothing else give different files.
"""

import io
from datetime import UTC, datetime
from typing import get_args, get_origin, get_type_hints

import pytest
from msgspec.structs import replace
from openpyxl import load_workbook

from app import e2b
from app.case.fields import FIELDS, SITUATIONS, Field, parse_value
from app.case.model import CRITERIA, SECTIONS, Case, Code, Part
from app.case.outgoing import OutgoingCase
from app.export.cioms_boxes import box_contents
from app.export.workbook import write_workbook
from app.operations.export_formats import FORMATS
from app.settings import Settings
from inference.analysis import Quantity
from inference.scheme import ROLES

BATCH = e2b.Batch("1", datetime(2025, 1, 1, tzinfo=UTC), Settings(organisation="Valmont", country="FR"))

NO_DATA = {
    "kept": "An imported E2B file's own elements, which the round trips in test_messages.py cover.",
    "regional": "Each of these fields goes to its own receiver alone, which tests/app/e2b/test_receivers.py covers.",
    "arrival": "It says how a stored version is merged, and the merged case has none.",
    "scans": "It says where the narrative's words stand on the original's pages.",
    "attachment_openings": "It says where each attachment begins in the narrative.",
}
_TO_A_RECEIVER = {
    "source": "It names the importer, and says nothing of the case.",
    "notes": "They may name the patient. The export lists their labels as not sent.",
    "narrative": "The case's own narrative goes in place of the report's text.",
    "report.received": "It is another body's date. The receiver gets our day zero.",
    "reactions.bleeding": "It only steers the assessment. The reaction's wording says the same.",
}
_E2B = _TO_A_RECEIVER | {
    "reactions.suspected_drugs": "E2B joins a drug to a reaction only by an assessment, which the reviewer records.",
    "reactions.evidence": "E2B has no link from a test to a reaction. The tests themselves are sent.",
    "assessments.statement": "G.k.9.i.2 takes only a source, a method and a result.",
}
_CODE_OR_WORDS = "R2 has one tag for the code or the words, so the words go only where there is no code."
_NO_CONTACT = "R2 has no tag for a reporter's contacts, and in free text they would escape masking."
EXEMPT = {
    "xlsx": {},
    "e2b-r3": _E2B,
    "e2b-r2": {
        **_E2B,
        "drugs.indication": _CODE_OR_WORDS,
        "patient.cause_of_death": _CODE_OR_WORDS,
        "tests.code": "R2 has one tag for a test, which takes its name.",
        "reporter.telephone": _NO_CONTACT,
        "reporter.email": _NO_CONTACT,
        "other_reporters.telephone": _NO_CONTACT,
        "other_reporters.email": _NO_CONTACT,
        "report.study_country": "R2 has no tag for it. The registration number begins the study's name.",
    },
    "cioms": {
        **_TO_A_RECEIVER,
        "patient.age_group": "Box 2a gives it only where the age is unknown.",
        "patient.record_number": "The form names a patient by initials alone.",
        "report.expedited": "It routes an E2B message, and the form has no box for it.",
        "report.first_sender": "It qualifies E2B's worldwide id, and the form has no box for it.",
    },
}
# Two values for the fields that take only certain words, and that the form does not describe.
EXAMPLES = {
    "sections": ({SECTIONS[0]: "one"}, {SECTIONS[0]: "other"}),
    "seriousness": ({}, {CRITERIA[3]: True}),
    "reactions.criteria": (CRITERIA[1:2], CRITERIA[2:3]),
    "drugs.situations": (SITUATIONS[:1], SITUATIONS[1:2]),
    "assessments.drug": ("drugs.name", "other"),
    "assessments.reaction": ("reactions.name", "other"),
    "reactions.suspected_drugs": (("drugs.name",), ()),
}


def two_values(path, hint):
    if path in EXAMPLES:
        return EXAMPLES[path]
    *_, section, name = f".{path}".split(".")
    spec = next((each for each in FIELDS.get(section, ()) if each.name == name), Field(name, name))
    types = {get_origin(hint) or hint, *get_args(hint)}
    if Quantity in types:
        example = parse_value(spec, spec.hint)
        return example, replace(example, amount=example.amount + 1)
    by_type = {
        dict: ({"label": "one"}, {"label": "other"}),
        tuple: (("one",), ("other",)),
        bool: (True, False),
        Code: (Code("MedDRA", "90000001", "One", "1.0"), Code("MedDRA", "90000002", "Other", "1.0")),
        str: {"date": ("2024-03-03", "2024-03-04"), "country": ("FR", "KR")}.get(spec.kind, (path, "other")),
    }
    return spec.choices[:2] or next(values for kind, values in by_type.items() if kind in types)


def filled(block, changed=None, prefix="", paths=None):
    """A block with a value in every field, and another value in the one that is `changed`."""
    values = {}
    for name, hint in get_type_hints(block).items():
        inner = get_args(hint)[0] if get_origin(hint) is tuple else hint
        if isinstance(inner, type) and issubclass(inner, Part):
            part = filled(inner, changed, f"{prefix}{name}.", paths)
            values[name] = part if inner is hint else (part,)
        elif name not in NO_DATA:
            values[name] = two_values(prefix + name, hint)[prefix + name == changed]
            if paths is not None:
                paths.append(prefix + name)
    return block(**values)


def written(kind, case):
    outgoing, out = OutgoingCase(case, 1, 1, "signed_off"), io.BytesIO()
    if kind == "cioms":
        boxes = box_contents(outgoing, BATCH.settings)
        return boxes.texts, boxes.ticks
    if kind == "xlsx":
        write_workbook([outgoing], [], out, False)
        return [list(sheet.values) for sheet in load_workbook(out)]
    {"e2b-r3": e2b.write_r3, "e2b-r2": e2b.write_r2}[kind]([outgoing], out, BATCH)
    return out.getvalue()


def missing(kind, paths, adapt=lambda case: case):
    whole = written(kind, adapt(filled(Case)))
    return {path for path in paths if written(kind, adapt(filled(Case, path))) == whole}


filled(Case, paths=(PATHS := []))
KINDS = [name for name, kind in FORMATS.items() if not kind.for_training]


@pytest.mark.parametrize("kind", KINDS)
def test_a_field_is_exported_or_exempt(kind):
    assert missing(kind, PATHS) == set(EXEMPT[kind])


@pytest.mark.parametrize("role", ROLES[1:])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "xlsx"])
def test_a_drug_keeps_its_fields_whatever_its_role(kind, role):
    """These formats put a drug in another place by its role."""
    paths = {path for path in PATHS if path.startswith("drugs.")} - {"drugs.role"}
    lost = missing(kind, paths, lambda case: replace(case, drugs=(replace(case.drugs[0], role=role),)))
    assert lost <= set(EXEMPT[kind])


def test_a_field_that_gives_way_to_a_better_one_is_exported_without_it():
    def vaguer(case):
        drugs = (replace(case.drugs[0], indication_code=None),)
        return replace(case, own_narrative=None, drugs=drugs, patient=replace(case.patient, age=None, cause_code=None))

    assert not missing("e2b-r2", ["drugs.indication", "patient.cause_of_death", "narrative"], vaguer)
    assert not missing("cioms", ["patient.age_group", "narrative"], vaguer)
