# ruff: noqa: E501 (a rule is one row)
"""Every rule of every receiver, with a case that passes it and the change that breaks it."""

import pytest
from msgspec.structs import replace

from app.case.fields import FIELD_BY_NAME
from app.case.model import Assessment, Code, Drug, Investigation
from app.case.originals import Original
from app.e2b.regional.conditions import parse
from app.receivers import RECEIVERS, rules_of
from inference.analysis import Quantity
from tests.app.e2b.regional_cases import CASE, RASH, findings

KOREAN = "발진이 생겼다."
STUDY = {"report.report_type": "study"}
TRIAL = STUDY | {"report.study_type": "trial"}
OURS = Assessment("possible", "Valmox", "rash", "WHO-UMC", "Ida", source="company")
UNRELATED = replace(OURS, result="unlikely")
IND = TRIAL | {"report.ind_number": "123456", "report.other_inds": "NA", "assessments": (OURS,)}
BA_BE = TRIAL | {"report.pre_anda_number": "654321", "drugs.study_product": "test_drug"}
DEVICE = {"report.combination_product": True, "drugs.device_brand": "Clickpen"}
BROKEN_DEVICE = DEVICE | {"drugs.malfunction": True, "drugs.device_problems": "1234"}
PERIODIC = {"report.expedited": False}
DEATH = {
    "reactions.outcome": "fatal",
    "reactions.criteria": ("death",),
    "seriousness": CASE.seriousness | {"death": True},
}
UNTITLED = {"kept.C.1.6.1": "true", "kept.C.1.6.1.r": [{"C.1.6.1.r.2": "QQ==", "C.1.6.1.r.2@mediaType": "text/plain"}]}
CODED_CAUSE = {"kept.D.9.4.r": [{"D.9.4.r.1a": "27.1", "D.9.4.r.1b": "19000002"}]}
R2 = {"kept._r2": True, "seriousness": {}}
PAST = Drug("Oldex", "past")
TEST = Investigation("Hb", result="low", code=Code("MedDRA", "19000003", "Haemoglobin", "27.1"))
ABROAD = {
    "reporter.country": "FR",
    "drugs.whodrug_product": "1234567",
    "account.details": {"whodrug_version": "Sep 2024"},
}
PARENT_DRUG = {"kept.D.10.8.r": [{"D.10.8.r.1": "Oldex"}]}
KR_TRIAL = TRIAL | {
    "report.study_registration": "30001",
    "report.study_number": "V-1",
    "patient.subject_number": "S-9",
    "assessments": (OURS,),
}
KR_USE = KR_TRIAL | {"report.study_type": "individual_use"}


def packed(content):
    file = {"": content, "@representation": "B64", "@compression": "DF", "@mediaType": "text/plain"}
    return {"kept.C.1.6.1.r": [{"C.1.6.1.r.1": "Note"} | {f"C.1.6.1.r.2{key}": each for key, each in file.items()}]}


def with_past(**regional):
    return {
        "drugs": (
            replace(CASE.drugs[0], regional={"mfds_product": "201900001", "whodrug_product": "1"}),
            replace(PAST, regional=regional),
        )
    }


def attached(kind):
    return {"out.documents": (Original("Scan", kind, b"x"),)}


# A rule: the case that passes, what then breaks it, and where the finding leads.
CASES = {
    "faers": {
        "document-title": (UNTITLED | {"report.fda_document_titles": "Autopsy"}, {"report.fda_document_titles": None}, "report.fda_document_titles"),
        "compressed": (packed("y8jMyckHAA=="), packed("////"), "original"),
        "expedited": (R2 | PERIODIC, {"report.expedited": None}, "report.expedited"),
        "first-nullified": ({"out.change": ("nullification", "Error"), "out.sent_before": True}, {"out.sent_before": False}, "report"),
        "report-type": (R2 | {"out.sent_before": True, "report.fda_report_type": "15-day"}, {"report.fda_report_type": None}, "report.fda_report_type"),
        "combination-expedited": (DEVICE | {"report.fda_report_type": "5-day"}, {"report.fda_report_type": "7-day"}, "report.fda_report_type"),
        "combination-periodic": (BROKEN_DEVICE | PERIODIC | {"report.fda_report_type": "30-day"}, {"report.fda_report_type": "5-day"}, "report.fda_report_type"),
        "plain-expedited": ({}, {"report.fda_report_type": "5-day"}, "report.fda_report_type"),
        "plain-periodic": (PERIODIC, {"report.fda_report_type": "15-day"}, "report.fda_report_type"),
        "study-type-unasked": ({}, {"report.study_type": "other"}, "report.study_type"),
        "ind-when-marketed": (IND, {"report.fda_channel": "marketed_product"}, "report.fda_channel"),
        "trial-without-ind": (IND, {"report.ind_number": None, "report.other_inds": None}, "report.ind_number"),
        "no-patient": (BROKEN_DEVICE | {"reactions.code": replace(RASH, code="10067482"), "patient.no_patient": "nobody_was_involved"}, {"patient.no_patient": None}, "patient.no_patient"),
        "race-of-nobody": ({"patient.initials": "SUMMARY"}, {"patient.race": "Asian"}, "patient.race"),
        "past-drug-name": ({"drugs": (*CASE.drugs, PAST)}, {"drugs": (*CASE.drugs, Drug("Not named", "past", kept={"_past": True, "D.8.r.2b": "7"}))}, "drugs.name"),
        "cause-words": (CODED_CAUSE | {"patient.fda_cause_words": "Stroke"}, {"patient.fda_cause_words": None}, "patient.fda_cause_words"),
        "test-name": ({"tests": (TEST,)}, {"tests": (Investigation("Not named", result="low", kept={"F.r.3.4": "low"}),)}, "tests.name"),
        "first-product": ({}, {"drugs": (Drug("Other", "concomitant"), *CASE.drugs)}, "drugs.role"),
        "similar-device-unasked": (BROKEN_DEVICE | {"drugs.role": "not_administered", "drugs.other_role": "similar_device"}, {"drugs.role": "suspect"}, "drugs.other_role"),
        "similar-device": (BROKEN_DEVICE, {"drugs.role": "not_administered"}, "drugs.other_role"),
        "ind-as-authorisation": (STUDY | {"report.study_type": "other", "drugs.authorisation_country": "US", "drugs.authorisation_number": "NDA012345"}, {"drugs.authorisation_number": "IND012345"}, "drugs.authorisation_number"),
        "thirty-day": (BROKEN_DEVICE | PERIODIC | {"report.fda_report_type": "30-day"}, {"drugs.malfunction": False}, "report.fda_report_type"),
        "device-problem": (BROKEN_DEVICE, {"drugs.device_problems": None}, "drugs.device_problems"),
        "device-problem-code": (BROKEN_DEVICE | {"drugs.device_problems": "1234, A0401"}, {"drugs.device_problems": "1234; leak"}, "drugs.device_problems"),
        "device-name": (DEVICE, {"drugs.device_brand": None}, "drugs.device_brand"),
        "device-remedy": (BROKEN_DEVICE | {"report.fda_report_type": "5-day", "drugs.device_remedy": "recall"}, {"drugs.device_remedy": None}, "drugs.device_remedy"),
        "study-report": (IND, {"report.report_type": "other"}, "report.report_type"),
        "ind-spontaneous": (IND | {"report.report_type": "spontaneous", "report.study_type": None}, {"report.report_type": "other"}, "report.report_type"),
        "ba-be-study": (BA_BE, {"report.report_type": "other"}, "report.report_type"),
        "premarket-expedited": (IND | {"report.fda_report_type": "7-day"}, {"report.fda_report_type": "5-day"}, "report.fda_report_type"),
        "aggregate-links": (IND | {"patient.initials": "AGGREGATE", "report.linked_report": "US-X-1"}, {"report.linked_report": None}, "report.linked_report"),
        "aggregate-trial": (IND | {"patient.initials": "AGGREGATE", "report.linked_report": "US-X-1"}, {"report.study_type": "other"}, "report.study_type"),
        "aggregate-patient": (IND, {"report.linked_report": "US-X-1"}, "patient.initials"),
        "ind-number": (IND, {"report.ind_number": "IND123"}, "report.ind_number"),
        "pre-anda-number": (BA_BE, {"report.pre_anda_number": "PANDA1"}, "report.pre_anda_number"),
        "other-inds": (IND, {"report.other_inds": None}, "report.other_inds"),
        "death-date": (IND | DEATH | {"patient.death_date": "2024-12-01"}, {"patient.death_date": None}, "patient.death_date"),
        "premarket-intervention": (IND, {"reactions.intervention": "yes"}, "reactions.intervention"),
        "ind-roles": (IND, {"drugs.role": "not_administered"}, "drugs.role"),
        "ind-assessment": (IND, {"assessments": ()}, "assessments"),
        "test-or-reference": (BA_BE, {"drugs.study_product": None}, "drugs.study_product"),
    },
    "eudravigilance": {
        "meddra-version": ({"reactions.code": replace(RASH, version="27.0")}, {"reactions.code": replace(RASH, version="26.1")}, "reactions.code"),
        "marketed-study": (TRIAL | {"assessments": (OURS,)}, {"report.eu_channel": "authorised_product"}, "report.study_type"),
        "study-type-unasked": ({}, {"report.study_type": "other"}, "report.study_type"),
        "trial-module": ({"assessments": (OURS,)}, {"report.eu_channel": "clinical_trial"}, "report.study_type"),
        "trial-number": ({"report.study_country": "EU", "report.study_registration": "2024-512345-12-00"}, {"report.study_registration": "NCT01234567"}, "report.study_registration"),
        "trial-assessment": (TRIAL | {"assessments": (OURS,)}, {"assessments.method": "Naranjo"}, "assessments"),
        "test-code": ({"tests": (TEST,)}, {"tests.code": None}, "tests.code"),
        "indication-code": ({"drugs.indication": "gout", "drugs.indication_code": TEST.code}, {"drugs.indication_code": None}, "drugs.indication_code"),
        "unrelated-death": (DEATH | {"assessments": (OURS, UNRELATED)}, {"assessments": (UNRELATED,)}, "reactions.outcome"),
        "over-masked": ({}, {"kept.D.2.1@null": "MSK"}, "patient.initials"),
    },
    "mfds": {
        "sender-id": ({}, {"account.sender_id": "VALMONT"}, "settings.mfds"),
        "document-title": (UNTITLED | {"report.mfds_document_titles": "Autopsy"}, {"report.mfds_document_titles": None}, "report.mfds_document_titles"),
        "document-kind": (attached("application/pdf"), attached("application/zip"), "original"),
        "expedited": (R2 | PERIODIC, {"report.expedited": None}, "report.expedited"),
        "first-sender": ({"report.worldwide_id": "KR-X-1", "report.first_sender": "other"}, {"report.first_sender": "regulator"}, "report.first_sender"),
        "sender-country": ({}, {"site.country": "EU"}, "settings.country"),
        "reaction-country": (ABROAD | {"report.country": "FR"}, {"report.country": "EU"}, "report.country"),
        "height": ({"patient.height": Quantity(172.4, "cm")}, {"patient.height": Quantity(1.7, "cm")}, "patient.height"),
        "gestation-unit": ({"patient.gestation": Quantity(12, "wk")}, {"patient.gestation": Quantity(2, "{trimester}")}, "patient.gestation"),
        "cause-words": (CODED_CAUSE | {"patient.mfds_cause_words": "Stroke"}, {"patient.mfds_cause_words": None}, "patient.mfds_cause_words"),
        "meddra-version": ({}, {"reactions.code": replace(RASH, version="27.0")}, "reactions.code"),
        "comment-language": ({"report.sender_comment": f"A rash. {KOREAN}"}, {"report.sender_comment": "A rash."}, "report.sender_comment"),
        "narrative-korean": ({"narrative": KOREAN}, {"narrative": "A rash."}, "narrative"),
        "narrative-english": (ABROAD, {"narrative": KOREAN}, "narrative"),
        "drug-code": ({"drugs.mfds_product": None, "drugs.mfds_substance": "M000001"}, {"drugs.mfds_substance": None}, "drugs.mfds_product"),
        "whodrug-code": (ABROAD, {"drugs.whodrug_product": None}, "drugs.whodrug_product"),
        "whodrug-version": (ABROAD, {"account.details": {}}, "settings.whodrug_version"),
        "past-drug-code": (with_past(mfds_product="201900002"), with_past(), "drugs.mfds_product"),
        "past-drug-whodrug": (ABROAD | with_past(whodrug_product="2"), with_past(), "drugs.whodrug_product"),
        "parent-drug-code": (PARENT_DRUG | {"parent.parent_mfds_products": "201900002"}, {"parent.parent_mfds_products": None}, "parent.parent_mfds_products"),
        "parent-drug-whodrug": (ABROAD | PARENT_DRUG | {"parent.parent_whodrug_products": "2"}, {"parent.parent_whodrug_products": None}, "parent.parent_whodrug_products"),
        "profession": ({"reporter.profession": "nurse", "reporter.qualification": "other_health_professional"}, {"reporter.qualification": "physician"}, "reporter.profession"),
        "institution": ({"account.details": {"institution": "pharmacy"}, "site.sender_type": "health_professional"}, {"site.sender_type": "company"}, "settings.institution"),
        "study-kind": (STUDY | {"report.study_type": "other", "report.kr_study_type": "special_survey"}, {"report.report_type": "other", "report.study_type": None}, "report.kr_study_type"),
        "study-report": (KR_TRIAL | {"report.mfds_channel": "trial_in_Korea"}, {"report.report_type": "other"}, "report.report_type"),
        "study-expedited": (KR_TRIAL, PERIODIC, "report.expedited"),
        "trial-type": (KR_TRIAL | {"report.mfds_channel": "trial_in_Korea"}, {"report.study_type": "other"}, "report.study_type"),
        "compassionate-type": (KR_USE | {"report.mfds_channel": "compassionate_use"}, {"report.study_type": "trial"}, "report.study_type"),
        "approval-number": (KR_TRIAL, {"report.study_registration": None}, "report.study_registration"),
        "study-number": (KR_USE, {"report.study_number": None}, "report.study_number"),
        "investigator": (KR_TRIAL, {"reporter.qualification": None}, "reporter.qualification"),
        "subject-number": (KR_TRIAL, {"patient.subject_number": None}, "patient.subject_number"),
        "sender-name": (KR_TRIAL, {"site.contact.given_name": None}, "settings.given_name"),
        "study-assessment": (KR_TRIAL, {"assessments.result": "unassessable"}, "assessments"),
    },
}  # fmt: skip
RULES = [(name, rule) for name in RECEIVERS for rule in rules_of(name).rules]


def test_the_table_has_every_rule_once():
    assert sorted((name, rule.id) for name, rule in RULES) == sorted((n, each) for n in CASES for each in CASES[n])


@pytest.mark.parametrize(("to", "rule"), RULES, ids=[f"{name}-{rule.id}" for name, rule in RULES])
def test_a_rule_passes_one_case_and_leads_to_the_field_of_another(to, rule):
    passing, breaking, place = CASES[to][rule.id]
    fine = findings(to, passing)
    assert not [gap.message for gap in fine if gap.blocking or gap.message.endswith(rule.say)]
    (gap,) = (each for each in findings(to, passing | breaking) if each.message.endswith(rule.say))
    assert (gap.blocking, gap.element) == (rule.level == "reject", rule.on)
    assert ".".join(filter(None, (gap.section, gap.field))) == place
    if gap.field and gap.section != "settings":
        assert gap.field in FIELD_BY_NAME[gap.section]
        assert (gap.index is not None) == (gap.section in ("drugs", "reactions", "tests"))


@pytest.mark.parametrize("to", RECEIVERS)
@pytest.mark.parametrize(
    ("breaking", "element"),
    [
        ({"account.sender_id": None, "site.sender_id": None}, "N.1.3"),
        ({"site.organisation": None}, "C.3.2"),
        ({"site.contact.city": "x" * 36}, "C.3.4.2"),
        ({"out.change": ("amendment", ""), "out.sent_before": True}, "C.1.11.2"),
        ({"reporter.country": None}, "C.2.r.3"),
        (STUDY, "C.5.4"),
        ({"drugs.role": "concomitant"}, "G.k.1"),
        ({"drugs.authorisation_number": "NDA012345"}, "G.k.3.1"),
        ({"report.latest_information": "2024-12-01"}, "C.1.5"),
        ({"reactions.start": "2024-12-02", "reactions.end": "2024-12-01"}, "E.i.5"),
        ({"reactions.start": "2025-02-01"}, "E.i.4"),
        ({"patient.initials": "x" * 61}, "D.1"),
        ({"reactions": (*CASE.reactions, replace(CASE.reactions[0], code=replace(RASH, version="27.0")))}, "E.i.2.1b"),
    ],
)
def test_the_rules_that_a_receiver_shares_with_ich_hold_for_it_too(to, breaking, element):
    assert not [gap for gap in findings(to) if gap.blocking]
    assert element in [gap.element for gap in findings(to, breaking) if gap.blocking]


@pytest.mark.parametrize(
    ("breaking", "field"),
    [
        ({"site.contact.fax": None}, "fax"),
        ({"kept.FDA.D.12": "C0000", "kept.FDA.D.12@system": "1.2"}, "ethnicity"),
        ({"drugs.device_brand": "x" * 81}, "device_brand"),
        ({"drugs.ndc": "0001 0002"}, "ndc"),
    ],
)
def test_a_receivers_own_field_is_held_to_its_length_and_its_list(breaking, field):
    assert [gap.field for gap in findings("faers", breaking) if gap.blocking] == [field]


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("A and not B", True),
        ("B or A and C", False),
        ("not (B or A)", False),
        ("N? and not N and N=UNK,NI", True),
        ("any L (X=2 and A=1)", True),
        ("any L not X", False),
        ("any M A", False),
        ("A~digit and not A:ndc", True),
    ],
)
def test_conditions(condition, holds):
    block = {"A": "1", "N@null": "NI", "L": [{"X": "1"}, {"X": "2"}]}
    assert parse(condition, {"digit": r"\d"})((block,)) is holds
