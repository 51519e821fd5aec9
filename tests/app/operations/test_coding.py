"""Codes are proposed for a site's cases, settled by its reviewers, and carried into a new release."""

import msgspec
import pytest
from msgspec.structs import replace

from app import assessment, e2b
from app.case.model import Case, Code, Drug, Investigation, Patient, Reaction, Report, Reporter
from app.case.records import Record
from app.errors import UserError
from app.operations import code_wordings, import_records, release_changes, verify_workspace
from app.operations.coding import Coder
from app.operations.export_cases import ExportRequest, export
from app.review.actions import Action
from app.review.checks import blocking_checks
from app.review.code_slots import CodeState
from app.review.decisions import Change, FieldDecision
from app.review.verbs import coding, criteria, form, spans, status
from app.settings import LabelledReaction, Product
from app.store import codings, queue, site
from app.terminology import Dictionary, Term
from tests.app.terminology.releases import CODES, write_release

LETTER = (
    "She took [warfarin|drug#w suspect] for [atrial fibrillation|disease for:w] and had [nausea|ade by:w] and "
    "[an odd turn|ade by:w]. [Haemoglobin|test_name#t] was [7 g/dL|test_result of:t]."
)
ZORVEX = Product(("Zorvex",), "zorvaxaban", "EU/1/99/001", "EU")
NEXT_RELEASE = {
    "retired": ("Pyrexia",),
    "demoted": {"Pyrexia": "Hyperthermia", "Dizziness": "Vertigo"},
    "names": {"Gout": "Gouty illness"},
}


@pytest.fixture
def coder(workspace, tmp_path):
    made = Coder(workspace)
    made.load(write_release(tmp_path / "27.1"))
    return made


@pytest.fixture
def imported(workspace, coder):
    def make(*reactions, id="R1", **fields):
        listed = tuple(each if isinstance(each, Reaction) else Reaction(each) for each in reactions)
        case = Case("sheet", id, f"Report {id}.", reactions=listed, **fields)
        import_records.store(workspace, [Record(case, "test", follows_up=True)], "2025-01-06")
        return coded(coder, queue.with_ids(workspace, [id])[0])

    return make


def coded(coder, number):
    coder.catch_up()
    return coder.workspace.review(number)


def slots(review):
    return {slot.words.wording: (slot.state, term(item.value(slot.field))) for item, slot in review.code_slots}


def term(code):
    return code and code.term


def choose(coder, review, wording, name):
    item, slot = next(pair for pair in review.code_slots if pair[1].words.wording == wording)
    code = name and coder.meddra().current(CODES[name])
    return coder.workspace.apply(review, coding.choose(review, item, slot, code))


def accept_all(workspace, review):
    return workspace.apply(review, spans.accept_items(review, review.open_items))


def sign(workspace, review):
    review = workspace.apply(review, criteria.confirm(review))
    return workspace.apply(review, status.sign_off(review, workspace.reviewer))


def register(workspace, *products):
    workspace.change_settings(replace(workspace.settings, products=products))


@pytest.mark.both_databases
def test_a_waiting_case_gets_its_codes_and_a_sure_one_comes_with_its_item(workspace, suggested, tmp_path):
    number, coder = suggested(LETTER).number, Coder(workspace)
    coder.load(write_release(tmp_path / "release"))
    review = coded(coder, number)
    assert slots(review) == {
        "nausea": (CodeState.AUTOMATIC, "Nausea"),
        "an odd turn": (CodeState.OPEN, None),
        "warfarin": (CodeState.NO_DICTIONARY, None),
        "atrial fibrillation": (CodeState.AUTOMATIC, "Atrial fibrillation"),
        "Haemoglobin": (CodeState.AUTOMATIC, "Haemoglobin"),
    }
    assert review.case.reactions == ()
    case = accept_all(workspace, review).case
    assert [each.code for each in case.reactions] == [
        Code("MedDRA", CODES["Nausea"], "Nausea", "27.1", CODES["Nausea"]),
        None,
    ]
    codes = case.drugs[0].indication_code, case.history[0].code, case.tests[0].code
    assert list(map(term, codes)) == ["Atrial fibrillation", "Atrial fibrillation", "Haemoglobin"]
    with workspace.database.reading() as connection:
        assert codings.behind(connection) == []


def test_a_case_of_imported_terms_leaves_as_a_final_file_with_no_coding_by_hand(workspace, coder, imported, tmp_path):
    register(workspace, ZORVEX)
    review = imported(
        "Melaena",
        "PYREXIA",
        drugs=(Drug("Zorvex 20 mg", "suspect", indication="gout"),),
        tests=(Investigation("Haemoglobin", result="low"),),
        patient=Patient(initials="AB"),
        reporter=Reporter(qualification="physician", country="FR"),
        report=Report(report_type="spontaneous"),
    )
    sign(workspace, review)
    export(workspace, ExportRequest("e2b-r3", tmp_path / "out.xml"))
    (sent,) = (record.case for record in e2b.read(tmp_path / "out.xml"))
    assert [each.code.code for each in (*sent.reactions, *sent.tests)] == [
        CODES[name] for name in ("Melaena", "Pyrexia", "Haemoglobin")
    ]
    (drug,) = sent.drugs
    assert (drug.code.term, drug.indication_code.code) == ("zorvaxaban", CODES["Gout"])
    assert (drug.authorisation_number, drug.authorisation_country) == ("EU/1/99/001", "EU")


def test_imported_codes_are_matched_to_the_loaded_release(imported):
    review = imported(
        Reaction("sick", code=Code("MedDRA", CODES["Vomiting"], None, "20.0")),
        Reaction("queasy", code=Code("MedDRA", None, "feeling queasy")),
        Reaction("bled", code=Code("MedDRA", CODES["Gastrorrhagia"], "Gastrorrhagia", "9.0")),
        Reaction("nausea", code=Code("MedDRA", "12345678", "Newer term", "29.0")),
    )
    assert [(each.code.term, each.code.version) for each in review.case.reactions] == [
        ("Vomiting", "27.1"),
        ("Feeling queasy", "27.1"),
        ("Gastrorrhagia", "9.0"),
        ("Newer term", "29.0"),
    ]
    left = [(slot.words.wording, slot.candidates[0].term) for _, slot in review.code_slots if slot.left]
    assert left == [("bled", "Gastric haemorrhage"), ("nausea", "Nausea")]


def test_a_retired_name_leads_to_its_preferred_term_but_needs_a_look(imported):
    ((_, slot),) = imported("Gastrorrhagia").code_slots
    assert (slot.state, slot.candidates[0].term) == (CodeState.OPEN, "Gastric haemorrhage")


def test_a_renamed_reaction_gets_the_code_of_its_new_words(workspace, coder, imported):
    review = imported("Nausea")
    review = workspace.apply(review, form.set_fields(review, review.items["reactions"][0], {"name": "vertigo"}))
    assert slots(review) == {"vertigo": (CodeState.WAITING, None)}
    review = coded(coder, review.number)
    assert slots(review) == {"vertigo": (CodeState.AUTOMATIC, "Vertigo")}
    assert slots(workspace.undo(review)[0]) == {"Nausea": (CodeState.AUTOMATIC, "Nausea")}


@pytest.mark.parametrize("given", ["chosen", "imported", "chosen in format 0002"])
@pytest.mark.parametrize("typed", [{"name": "vertigo"}, {"site": "stomach"}])
def test_a_code_for_other_words_stays_but_stops_the_sign_off(workspace, coder, imported, given, typed):
    code = coder.meddra().current(CODES["Haemorrhage"])
    review = imported(Reaction("oozing", code=code if given == "imported" else None))
    if given == "chosen":
        review = choose(coder, review, "oozing", "Haemorrhage")
    elif given != "imported":
        review = workspace.apply(review, Change(Action.of("reopen"), {"field/reactions.0/code": FieldDecision(code)}))
    workspace.apply(review, form.set_fields(review, review.items["reactions"][0], typed))
    review = coded(coder, review.number)
    ((wording, found),) = slots(review).items()
    assert found == (CodeState.REWORDED, "Haemorrhage")
    assert code_wordings.left(workspace) == []
    with pytest.raises(UserError, match="given for other words"):
        sign(workspace, review)
    assert blocking_checks(choose(coder, workspace.review(review.number), wording, "Haemorrhage")) == []


def test_a_choice_outranks_a_sure_code_in_its_own_case_alone(workspace, coder, imported):
    review = choose(coder, imported("Dizziness", "Nausea"), "Dizziness", "Vertigo")
    review = choose(coder, review, "Nausea", None)
    coder.remember(review.code_slots[0][1].words, review.case.reactions[0].code)
    assert slots(coded(coder, review.number)) == {
        "Dizziness": (CodeState.CHOSEN, "Vertigo"),
        "Nausea": (CodeState.CHOSEN, None),
    }
    assert slots(imported("dizziness", id="R2")) == {"dizziness": (CodeState.AUTOMATIC, "Dizziness")}
    workspace.apply(review, form.set_fields(review, review.items["reactions"][1], {"name": "gout"}))
    assert slots(coded(coder, review.number))["gout"] == (CodeState.AUTOMATIC, "Gout")


@pytest.mark.both_databases
def test_a_wording_is_settled_in_many_cases_by_a_colleague(workspace, colleague, coder, imported, suggested):
    first, chosen, signed = (imported("An odd turn", id=name) for name in "ABC")
    chosen, signed = choose(coder, chosen, "An odd turn", "Gout"), sign(workspace, signed)
    unseen = coded(coder, suggested(LETTER).number)
    (wording,) = code_wordings.left(colleague)
    assert wording.cases == (first.number, unseen.number)
    assert code_wordings.settle(colleague, wording, Coder(colleague).meddra().current(CODES["Vertigo"])) == 2
    assert term(workspace.review(first.number).case.reactions[0].code) == "Vertigo"
    last = workspace.history(first.number)[0]
    assert (last.who, last.action) == ("ben", f"Code An odd turn as Vertigo (MedDRA 27.1 {CODES['Vertigo']})")
    assert [coded(coder, each.number).case for each in (chosen, signed)] == [chosen.case, signed.case]
    assert slots(workspace.review(signed.number)) == {"An odd turn": (CodeState.OPEN, None)}
    assert workspace.review(unseen.number).case.reactions == ()
    later = imported("an  odd turn", id="D")
    assert slots(later) == {"an  odd turn": (CodeState.AUTOMATIC, "Vertigo")}
    code_wordings.forget(workspace, *code_wordings.standing_choices(workspace))
    assert slots(coded(coder, later.number)) == {"an  odd turn": (CodeState.OPEN, None)}
    assert verify_workspace.verify(workspace) == []


def test_a_new_release_lists_the_open_cases_and_leaves_the_signed_alone(workspace, coder, imported, tmp_path):
    names = ("Pyrexia", "Dizziness", "Gout", "Nausea")
    signed, waiting = sign(workspace, imported(*names, id="A")), imported(*names, id="B")
    waiting = choose(coder, choose(coder, waiting, "Nausea", "Feeling queasy"), "Pyrexia", "Pyrexia")
    Coder(workspace).load(write_release(tmp_path / "28.0", "28.0", **NEXT_RELEASE))
    assert [(each.what, each.term, each.new, each.cases) for each in release_changes.latest(workspace).changes] == [
        ("retired", "Pyrexia", None, (waiting.case_number,)),
        ("preferred_term", "Dizziness", "Vertigo", (waiting.case_number,)),
        ("name", "Gout", "Gouty illness", (waiting.case_number,)),
    ]
    waiting = coded(coder, waiting.number)
    assert slots(waiting)["Pyrexia"] == (CodeState.OUTDATED, "Pyrexia")
    assert waiting.case.reactions[1].code.preferred == CODES["Vertigo"]
    assert waiting.case.reactions[3].code == Code(
        "MedDRA", CODES["Feeling queasy"], "Feeling queasy", "28.0", CODES["Nausea"]
    )
    after = workspace.review(signed.number)
    assert (after.case, slots(after)) == (signed.case, slots(signed))
    assert {item.value("code").version for item in after.items["reactions"]} == {"27.1"}


def test_a_broken_release_replaces_nothing(workspace, coder, imported, tmp_path):
    review = imported("Nausea")
    (write_release(tmp_path / "broken", "28.0") / "MedAscii/llt.asc").write_text("")
    with pytest.raises(UserError, match=r"llt\.asc lacks"):
        coder.load(tmp_path / "broken")
    assert workspace.review(review.number) == review


def test_a_release_that_was_stored_without_its_hierarchy_still_codes(workspace, coder, imported):
    old = Dictionary("MedDRA (English)", "reaction", "26.0", (Term("Gout", "19000099", (), "19000099"),), "26.0")
    with workspace.database.writing() as connection:
        stored = {name: value for name, value in msgspec.to_builtins(old).items() if name != "release"}
        site.put(connection, "dictionary/reaction/MedDRA (English)", stored)
        codings.start_edition(connection)
    assert imported("gout").case.reactions[0].code.version == "26.0"


def test_beside_a_release_no_other_list_gives_a_sure_code(coder, imported, tmp_path):
    (tmp_path / "own.csv").write_text("Term,Code\nWobbly knees,X1\n")
    coder.load(tmp_path / "own.csv", "reaction")
    assert slots(imported("wobbly knees")) == {"wobbly knees": (CodeState.OPEN, None)}


def drugs(review):
    return [(item.name, term(item.value("code")), item.value("authorisation_number")) for item in review.items["drugs"]]


def test_a_brand_and_its_substance_are_one_drug(workspace, coder, suggested):
    number = suggested("On [zorvaxaban|drug suspect], sold as [Zorvex|drug suspect], he had [nausea|ade].").number
    register(workspace, ZORVEX)
    review = accept_all(workspace, coded(coder, number))
    assert drugs(review) == [("zorvaxaban", "zorvaxaban", "EU/1/99/001")]
    register(workspace)
    assert len(coded(coder, number).case.drugs) == 1


def test_a_drug_list_joins_the_narrative_to_an_imported_brand(coder, suggested, tmp_path):
    (tmp_path / "formulary.csv").write_text("Substance,Synonyms\nZorvaxaban,Zorvex|Zorvalt\n")
    coder.load(tmp_path / "formulary.csv", "drug")
    one = suggested("He took [zorvaxaban|drug suspect].", drugs=(Drug("ZORVEX", "suspect"),))
    assert drugs(coded(coder, one.number)) == [("ZORVEX", "Zorvaxaban", None)]
    two = suggested("He took both [Zorvex|drug suspect] and [Zorvalt|drug suspect].", id="R2")
    assert len(drugs(coded(coder, two.number))) == 2


@pytest.mark.parametrize(
    ("name", "country", "number"),
    [
        ("Zorvex", "FR", "EU/1/99/001"),
        ("Zorvex", "KR", "201900001"),
        ("Zorvex", "US", None),
        ("Zorvex", None, None),
        ("zorvaxaban", "KR", None),
    ],
)
def test_an_authorisation_is_filled_only_where_one_can_be_meant(workspace, imported, name, country, number):
    register(workspace, ZORVEX, replace(ZORVEX, authorisation_number="201900001", authorisation_country="KR"))
    review = imported(drugs=(Drug(name, "suspect"),), report=Report(country=country))
    assert drugs(review) == [(name, "zorvaxaban", number)]


def test_a_label_is_coded_when_a_release_comes_and_then_matches_by_preferred_term(workspace, suggested, tmp_path):
    register(workspace, replace(ZORVEX, label_version="4", reactions=(LabelledReaction("Feeling queasy"),)))
    review = suggested("[Nausea|ade] and [vomiting|ade] on [zorvaxaban|drug suspect].")
    (coder := Coder(workspace)).load(write_release(tmp_path / "release"))
    review = coded(coder, review.number)
    pairs = assessment.pairs(review.proposed, review.settings)
    assert [(pair.expected.value, pair.label_version) for pair in pairs] == [(True, "4"), (False, "4")]


def test_the_command_line_codes_what_it_imports(workspace, run, tmp_path):
    (tmp_path / "products.csv").write_text("Product,Substance\nZorvex,zorvaxaban\n")
    (tmp_path / "cases.csv").write_text("Case id,Narrative,Reaction,Suspect drug\n1,Unwell.,Nausea,Zorvex\n")
    for command in (
        ("load-dictionary", write_release(tmp_path / "release")),
        ("load-products", tmp_path / "products.csv"),
        ("import", tmp_path / "cases.csv"),
    ):
        assert run(*command, "-w", workspace.place)[0] == 0
    case = workspace.review(1).case
    assert (term(case.reactions[0].code), term(case.drugs[0].code)) == ("Nausea", "zorvaxaban")


def test_a_follow_ups_authorisation_replaces_the_one_from_the_register(workspace, imported):
    register(workspace, ZORVEX)
    review = imported(drugs=(Drug("Zorvex", "suspect"),))
    workspace.apply(review, criteria.confirm(review))
    stated = Drug("Zorvex", "suspect", authorisation_number="NDA 1", authorisation_country="US")
    (drug,) = imported(drugs=(stated,)).case.drugs
    assert (drug.authorisation_number, drug.authorisation_country) == ("NDA 1", "US")
