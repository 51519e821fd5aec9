"""E2B against ICH's and regulators' own files, by XPaths that the product does not use."""

import csv
import io
from collections import Counter
from datetime import datetime

import pytest
from lxml import etree
from msgspec.structs import replace

from app import e2b
from app.case.outgoing import OutgoingCase
from app.receivers import addressed
from app.review.state import Review
from app.settings import Contact, Settings

PREFIXES = {"h": "urn:hl7-org:v3", "xsi": "http://www.w3.org/2001/XMLSchema-instance"}
SITE = Settings("Centre", "FR", "regional_centre", "CENTRE", "AGENCY")
NOBODY = Settings()
FDA_PRODUCTS = "2.16.840.1.113883.3.989.5.1.2.1.1.7"


@pytest.fixture(scope="module")
def samples(shared):
    """Each file with its case, as an untouched review hands it to the export."""
    paths = [*shared.glob("e2b/r3/samples/*.xml"), *shared.glob("e2b/r2/*.xml"), *shared.glob("e2b/r2/*.sgm")]
    reports = [path for path in sorted(paths) if not e2b.is_acknowledgement(path)]
    assert len(reports) == 20
    return {path: Review(1, (next(e2b.read(path)).case,), NOBODY).case for path in reports}


def sample(samples, name):
    return next(case for path, case in samples.items() if path.name.startswith(name))


def written(cases, write=e2b.write_r3, site=NOBODY, draft=True, to="ich"):
    out = io.BytesIO()
    outgoing = (OutgoingCase(case, number, 1, "to_review") for number, case in enumerate(cases, 1))
    gaps = write(outgoing, out, e2b.Batch("B", datetime.now().astimezone(), site, draft, to=to))
    return etree.fromstring(out.getvalue()), gaps


def said(tree, xpath):
    """The values at an XPath, and the null flavours that stand in their place."""
    nulls = f"{xpath.rpartition('/@')[0]}/@nullFlavor" if "/@" in xpath.rpartition("]")[2] else xpath
    return sorted(
        each
        if isinstance(each, str)
        else f"{''.join(each.itertext()).strip()}|{each.get('value')}|{each.get('nullFlavor')}"
        for each in tree.xpath(f"{xpath} | {nulls}", namespaces=PREFIXES)
    )


def test_every_element_of_every_r3_sample_survives_a_draft(shared, samples):
    with (shared / "e2b/elements.tsv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if not row["id"].startswith("N.1.")]
    assert len(rows) == 181
    for path, case in samples.items():
        if "r3" in path.parts:
            before, (after, _) = etree.parse(path, etree.XMLParser(remove_comments=True)), written([case])
            # The parts of a name are the EU's own, and the list of test and reference drugs is FDA's.
            for each in before.xpath(f"//*[@codeSystem='{FDA_PRODUCTS}']"):
                each.getparent().remove(each)
            etree.strip_elements(before, "{*}delimiter", with_tail=False)
            for row in rows:
                # An element that holds nothing is not written.
                old, new = ([v for v in said(tree, row["xpath"]) if v != "|None|None"] for tree in (before, after))
                assert (path.name, row["id"], new) == (path.name, row["id"], old)


@pytest.mark.parametrize(("site", "draft"), [(NOBODY, True), (SITE, False)])
def test_all_samples_leave_valid_in_one_batch_of_either_version(shared, samples, site, draft):
    schema = etree.XMLSchema(etree.parse(shared / "e2b/r3/schemas/multicacheschemas/MCCI_IN200100UV01.xsd"))
    schema.assertValid(written(samples.values(), e2b.write_r3, site, draft)[0])
    dtd = etree.DTD(shared / "e2b/r2/ich-icsr-v2_1.xml-syntax.dtd")
    dtd.assertValid(written(samples.values(), e2b.write_r2, site, draft)[0])


def test_an_ema_case_shows_its_death_and_its_links(samples):
    case = sample(samples, "01A")
    assert (case.seriousness, case.patient.death_date, case.reactions[0].outcome) == (
        {"death": True},
        "2017-05-22",
        "fatal",
    )
    assert [(drug.name, drug.role) for drug in case.drugs][::2] == [
        ("Calpol", "suspect"),
        ("HYDROCORTISONE - CREAM", "past"),
    ]
    assert (case.drugs[0].dosages[0].route, case.assessments[0].rechallenge) == ("oral", "not_done")
    assert {(each.drug, each.reaction) for each in case.assessments} == {
        ("Calpol", "Massive coronary"),
        ("Spare drug", "Massive coronary"),
    }
    assert case.notes["Autopsy findings, coded"].startswith("Ventricular fibrillation (10047290)")


def test_regional_elements_are_kept_as_notes_and_named_on_export(samples):
    case = sample(samples, "FAERS2022Scenario1")
    assert any(label.startswith("Race") for label in case.notes)
    assert any("Race" in gap.message for gap in written([case])[1])


def test_fdas_test_drug_is_no_special_situation(samples):
    case = sample(samples, "FAERS2022Scenario6")
    xpath = f"//h:value[@codeSystem='{FDA_PRODUCTS}']/@code"
    sent = [written([case], draft=False, to=to)[0].xpath(xpath, namespaces=PREFIXES) for to in ("faers", "ich")]
    assert sent == [["1"], []] and "overdose" not in case.drugs[0].situations


def regulators(samples):
    """FDA's and EMA's samples, each with the receiver that it is addressed to."""
    found = [(path, case, addressed(case.kept.get("N.2.r.3")).name) for path, case in samples.items()]
    found = [each for each in found if each[2] != "ich" and "r3" in each[0].parts]
    assert Counter(name for _, _, name in found) == {"faers": 5, "eudravigilance": 6}
    return found


REGIONAL = (
    *(f"//*[h:code/@code='{code}']/h:value" for code in ("C54588", "C156384", "C17049", "C16564", "C94031")),
    "//h:observation[h:code/@codeSystem='2.16.840.1.113883.3.989.5.1.2.2.1.3']/h:value",
    "//h:studyRegistration/h:id",
    "//h:kindOfProduct/h:code | //h:ingredientSubstance/h:code",
    "//h:name/h:delimiter",
    "//h:partProduct//*[not(*)][not(self::h:code and ../h:value)] | //h:partDeviceInstance//*[not(*)]",
    "//*[starts-with(@codeSystem, '2.16.840.1.113883.3.989.5.1.')][not(self::h:code and ../h:value)]",
    "//*[starts-with(@codeSystem, '0.4.0.127.0.16.')][@code]",
    "//h:relatedInvestigation//h:telecom[starts-with(@value, 'mailto')]",
    "//h:substanceAdministration/h:performer//h:country",
)


@pytest.mark.parametrize("draft", [True, False])
def test_regional_elements_survive_the_way_back_to_their_receiver(samples, r3_schema, draft):
    def values(tree, xpath):
        names = ("code", "codeSystem", "value", "root", "extension", "qualifier", "nullFlavor")
        found = tree.xpath(xpath, namespaces=PREFIXES)
        return Counter((each.tag, (each.text or "").strip(), *map(each.get, names)) for each in found)

    counted = Counter()
    for path, case, to in regulators(samples):
        before, (after, _) = etree.parse(path), written([case], site=SITE, draft=draft, to=to)
        r3_schema.assertValid(after)
        for xpath in REGIONAL:
            assert (path.name, xpath, values(before, xpath) - values(after, xpath)) == (path.name, xpath, Counter())
            counted[xpath] += values(before, xpath).total()
    assert all(counted.values())


def test_the_regulators_samples_pass_their_own_receivers_rules(samples):
    """docs/evaluation/features.md explains each difference."""
    site = replace(SITE, contact=Contact(*"abcdefghijk"))
    found = {}
    for path, case, to in regulators(samples):
        ours = replace(case, report=replace(case.report, day_zero=case.report.received))
        checked = e2b.check_for(OutgoingCase(ours, 1, 1, "signed_off"), e2b.Batch("B", datetime.now(), site, to=to))
        assert checked.message.report["N.2.r.3"] == {"EVTEST": "EVHUMAN", "EVCTMTEST": "EVCTMPROD"}.get(
            case.kept["N.2.r.3"], case.kept["N.2.r.3"]
        )
        # EMA's were coded years ago.
        gaps = [gap for gap in checked.gaps if gap.level != "note" and gap.element != "E.i.2.1a"]
        found |= {path.stem: [(gap.level, gap.element) for gap in gaps]} if gaps else {}
    assert found == {
        "04_US-EMA-TESTCASE04": [("stop", "C.1.7")],
        "FAERS2022Scenario4": [("caution", "D.1")],
        "FAERS2022Scenario6": [("stop", "D.9.1"), ("stop", "E.i.7")],
    }


def test_a_final_export_says_no_criterion_is_false(samples):
    xpath = "//h:observation[h:code/@code='29']//h:observation[h:code/@code!='24']/h:value[@value='false']"
    counts = [
        len(written(samples.values(), site=SITE, draft=d)[0].xpath(xpath, namespaces=PREFIXES)) for d in (True, False)
    ]
    assert counts[0] > 0 == counts[1]


def test_a_faers_extract_loses_nothing_as_r2(samples):
    def leaves(tree):
        return Counter((each.tag, each.text.strip()) for each in tree.iter("*") if (each.text or "").strip())

    path = next(path for path in samples if path.name.startswith("openfda"))
    assert not leaves(etree.parse(path)) - leaves(written([samples[path]], e2b.write_r2)[0])


def test_fdas_acknowledgements(shared):
    (refused,) = e2b.read_acknowledgement(shared / "e2b/r3/samples/R3ack-negative.ack")
    assert (refused.message_id, refused.accepted, refused.reference) == ("US-APHARMA-7644554", False, "19426650")
    assert refused.reason.startswith("Element value for SafetyCasePriority")
    assert e2b.read_acknowledgement(shared / "e2b/r3/samples/R3ack-positive.ack")[0].accepted
