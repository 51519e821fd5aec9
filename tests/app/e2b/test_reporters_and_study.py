"""Several reporters, their addresses and a study's details, through E2B and de-identification."""

import io
from datetime import UTC, datetime

import pytest
from lxml import etree
from msgspec.structs import replace

from app import e2b
from app.case import reimport
from app.case.model import Assessment, Case, Drug, Reaction, Report, Reporter
from app.case.outgoing import OutgoingCase
from app.errors import UserError
from app.export.redaction import deidentify, identifiers
from app.review.state import Review
from app.review.verbs import form, reporters
from app.settings import Settings

SITE = Settings("Valmont", "FR", "company", "VALMONT", "AGENCY")
DOCTOR = Reporter("Ida", "Brandt", "Lakeside Clinic", "555 0101", "physician", "DE", "ida@example.org", "Dr")
DOCTOR = replace(DOCTOR, department="Renal unit", street="4 Mill Lane", city="Ulm", state="BW", postcode="89073")
SON = Reporter("Tomas", "Quill", qualification="consumer", country="AT", street="9 Orchard Row", email="t@example.org")
STUDY = {"study_name": "RENAL-2", "study_number": "V-17", "study_registration": "2031-0042", "study_country": "DE"}
CASE = Case(
    "sheet",
    "A1",
    "Her son, Tomas Quill of 9 Orchard Row, rang about the rash.",
    report=Report("study", day_zero="2024-03-10", study_type="trial", literature="Lee K. J Ex. 2024;1:2.", **STUDY),
    reporter=DOCTOR,
    other_reporters=(SON,),
    reactions=(Reaction("rash"),),
    drugs=(Drug("ramipril", "suspect"),),
)


def written(case, write=e2b.write_r3, **options):
    out = io.BytesIO()
    write([OutgoingCase(case, 1, 1, "signed_off")], out, e2b.Batch("B", datetime.now(UTC), SITE, **options))
    return out.getvalue()


@pytest.fixture
def again(tmp_path):
    def read(case, **options):
        (path := tmp_path / "case.xml").write_bytes(written(case, **options))
        (record,) = e2b.read(path)
        return record.case

    return read


def people(case):
    return [replace(each, kept={}) for each in case.reporters]


def test_they_come_back_from_r3(again):
    case = again(again(CASE))
    assert people(case) == [DOCTOR, SON]
    assert {name: getattr(case.report, name) for name in STUDY} == STUDY
    assert case.report.literature == CASE.report.literature


def test_the_file_is_valid_and_has_one_primary_source(r3_schema):
    tree = etree.fromstring(written(CASE))
    r3_schema.assertValid(tree)
    assert tree.xpath("//*[*[local-name()='priorityNumber']/@value='1']//*[local-name()='family']/text()") == ["Brandt"]


def test_they_come_back_from_r2_without_their_contacts(again):
    case = again(CASE, write=e2b.write_r2)
    assert people(case) == [replace(each, telephone=None, email=None) for each in (DOCTOR, SON)]
    assert (case.report.study_name, case.report.study_number) == ("2031-0042 RENAL-2", "V-17")


def test_what_is_emptied_or_removed_is_not_sent(again):
    case = again(CASE)
    report, reporter = replace(case.report, study_name=None), replace(case.reporter, street=None)
    xml = written(replace(case, narrative="", report=report, reporter=reporter, other_reporters=())).decode()
    assert [word for word in ("RENAL-2", "Mill Lane", "Quill", "Ulm") if word in xml] == ["Ulm"]


def test_a_case_of_the_last_format_sends_what_it_holds_once(again):
    new = again(CASE)
    block = {key: value for key, value in new.reporter.kept.items() if key != "_address"}
    kept = {key: value for key, value in new.kept.items() if key != "_study"} | {"C.2.r": [new.other_reporters[0].kept]}
    address = dict.fromkeys(("title", "department", "street", "city", "state", "postcode"))
    reporter, report = replace(new.reporter, kept=block, **address), replace(new.report, **dict.fromkeys(STUDY))
    old = replace(new, kept=kept, reporter=reporter, report=report, other_reporters=())
    assert reimport.is_same_report(old, new)
    for case in (old, reimport.complete_reading(old, new, dates_only=False)):
        assert people(sent := again(case)) == [DOCTOR, SON]
        assert sent.report.study_registration == "2031-0042"


def test_no_reporter_is_named_once_masked_or_de_identified():
    masked = written(replace(CASE, narrative="A rash."), masked=True).decode()
    own = replace(CASE, own_narrative="Mr Quill rang.")
    for xml in (masked, written(deidentify(own, identifiers(own))).decode()):
        assert not [word for word in ("Quill", "Brandt", "Orchard", "Mill Lane", "example.org", "89073") if word in xml]
    assert "Orchard" not in deidentify(own, identifiers(own)).narrative


def test_another_reporter_becomes_the_primary_one(again):
    review = Review(1, (replace(CASE, other_reporters=()),), SITE)
    typed = {name: value for name in SON.__struct_fields__ if (value := getattr(SON, name))}
    review = review.after(form.add_item(review, "other_reporters", typed))
    assert people(review.after(reporters.make_primary(review, review.items["other_reporters"][0])).case) == [
        SON,
        DOCTOR,
    ]
    received = Review(1, (again(CASE),), SITE)
    with pytest.raises(UserError, match="only its sender"):
        reporters.make_primary(received, received.items["other_reporters"][0])


def test_an_assessment_leaves_with_its_source(again):
    given = [("reporter", "physician"), ("reporter", None), ("company", "ana"), (None, "ana")]
    made = tuple(Assessment("possible", "ramipril", "rash", by=by, source=source) for source, by in given)
    sent = again(replace(CASE, assessments=made)).assessments
    assert [each.by for each in sent] == ["Primary source (physician)", "Primary source", "Sender", "ana"]
