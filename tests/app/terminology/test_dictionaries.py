import gzip
import shutil
from contextlib import suppress

import msgspec
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.case.model import Code
from app.errors import UserError
from app.terminology import Dictionary, KindNeededError, Term, TermIndex, file_contents, load

# An invented release: code, name, preferred term, current.
RELEASE = [
    ("90000001", "Gastric haemorrhage", "90000001", "Y"),
    ("90000002", "Stomach bleed", "90000001", "Y"),
    ("90000003", "Gastrorrhagia", "90000001", "N"),
    ("90000004", "Ménière's disease", "90000004", "Y"),
]
NAMES = (
    "Haemorrhage; Gastric haemorrhage; Gastric ulcer; Diarrhoea; Vomiting; Headache; Hypertension; Hypoglycaemia; "
    "Pyrexia; Sweating fever; Convulsion; Febrile convulsion; Deafness; Blood culture; Vision decreased; Vaccinia; "
    "Platelet count decreased; Injection site erythema; Erythema; Death; Sudden death; Hepatitis A; Hepatitis B; "
    "Local reaction"
)
REACTIONS = Dictionary("Site", "reaction", "1", tuple(Term(name, str(n)) for n, name in enumerate(NAMES.split("; "))))
INDEX = TermIndex([REACTIONS])


def release(folder, records=RELEASE, encoding="cp1252", language="English"):
    (folder / "MedAscii").mkdir(parents=True)
    lines = (f"{code}${name}${preferred}$$$$$$${current}$$\r\n" for code, name, preferred, current in records)
    (folder / "MedAscii/llt.asc").write_bytes("".join(lines).encode(encoding))
    (folder / "MedAscii/meddra_release.asc").write_bytes(f"27.1${language}$$$$\r\n".encode())
    return folder


def sheet(folder, text, kind="drug", encoding="utf-8", name="list.csv"):
    (folder / name).write_bytes(text.encode(encoding))
    return load(folder / name, kind)


def terms(wording, index=INDEX):
    return [code.term for code in index.candidates(wording)]


def test_a_meddra_release_loads_from_its_folder_its_zip_or_one_of_its_files(tmp_path):
    folder = release(tmp_path / "release")
    meddra = load(folder)
    shutil.make_archive(tmp_path / "packed", "zip", folder)
    assert meddra == load(tmp_path / "packed.zip") == load(folder / "MedAscii/llt.asc") == load(tmp_path)
    assert TermIndex([meddra]).candidates("meniere disease") == [
        Code("MedDRA", "90000004", "Ménière's disease", "27.1", "90000004")
    ]
    assert msgspec.json.decode(msgspec.json.encode(meddra), type=Dictionary) == meddra


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize(
    ("language", "names"),
    [
        ("English", [*(f"Plain term {n}" for n in range(9000)), "Guillain-Barré syndrome"]),
        ("French", [f"{name} {n}" for n in range(900) for name in ("Œdème aigu", "Céphalée", "Éruption généralisée")]),
    ],
    ids=["one accent", "French"],
)
def test_a_western_release_keeps_its_accents(tmp_path, language, names, encoding):
    records = [(90000000 + n, name, 90000000 + n, "Y") for n, name in enumerate(names)]
    assert [term.name for term in load(release(tmp_path, records, encoding, language)).terms] == names


def test_a_retired_term_leads_to_its_preferred_term_and_is_never_offered(tmp_path):
    offered = [code.code for code in TermIndex([load(release(tmp_path))]).candidates("gastrorrhagia")]
    assert offered[0] == "90000001"
    assert "90000003" not in offered


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
def test_a_korean_release_is_matched_however_it_is_spaced(tmp_path, encoding):
    records = [(f"9000000{n}", name, f"9000000{n}", "Y") for n, name in enumerate(("위장관 출혈", "출혈", "두통"))]
    index = TermIndex([load(release(tmp_path, records, encoding, "Korean"))])
    assert [terms(each, index)[0] for each in ("위장관출혈", "출혈 (위장관)", "머리가 아파요")] == [
        "위장관 출혈",
        "위장관 출혈",
        "두통",
    ]


def test_a_release_that_cannot_be_trusted_is_refused_with_the_cause(tmp_path):
    with pytest.raises(UserError, match="which every MedDRA release has"):
        load(tmp_path)
    with pytest.raises(UserError, match="Line 5"):
        load(release(tmp_path / "cut", [*RELEASE, ("900", "Rash", "", "")]))
    release(tmp_path / "whole")
    with pytest.raises(UserError, match="several"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("file", "count", "wording", "expected"),
    [
        ("CTCAE_v5.0_2017-11-27.xlsx", 811, "bleeding (gastric)", ("MedDRA", "10017789", "Gastric hemorrhage", "20.1")),
        ("CTCAE_v6.0.xlsx", 824, "threw up", ("MedDRA", "10047700", "Vomiting", "28.0")),
        ("drugbank_vocabulary.csv", 19_842, "warfarine 5 mg", ("DrugBank", "DB00682", "Warfarin")),
        ("CIS_bdpm.txt.gz", 5436, "Visudyne", ("BDPM", "73153", "VERTÉPORFINE")),
        ("hira_product_atc_20250630.utf8.csv.gz", 1570, "브루킨사캡슐", ("ATC (HIRA)", "L01EL03", "zanubrutinib")),
        ("hp-fr.babelon.tsv.gz", 13_985, "urines rouges", ("HPO", "HP:0040318", "Red urine")),
        ("cvx.xml", 288, "MMR", ("CVX", "03", "measles, mumps and rubella virus vaccine")),
    ],
)
def test_published_lists_load_as_downloaded(shared, file, count, wording, expected):
    dictionary = load(shared / "terms" / file)
    assert len(dictionary.terms) == count
    assert TermIndex([dictionary]).candidates(wording)[0] == Code(*expected)


def test_the_korean_list_reads_the_same_in_its_publishers_encoding(shared, tmp_path):
    path = shared / "terms/hira_product_atc_20250630.utf8.csv.gz"
    assert sheet(tmp_path, gzip.decompress(path.read_bytes()).decode("utf-8-sig"), None, "cp949") == load(path)


def test_the_french_products_need_their_substances_beside_them(shared, tmp_path):
    shutil.copy(shared / "terms/CIS_bdpm.txt.gz", tmp_path)
    with pytest.raises(UserError, match="CIS_COMPO"):
        load(tmp_path / "CIS_bdpm.txt.gz")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("mark", ",;\t")
@pytest.mark.parametrize("title", ["", "Livret du médicament\r\n\r\n"])
def test_a_formulary_reads_the_same_however_it_was_saved(tmp_path, encoding, mark, title):
    text = "Code|Spécialité|DCI\r\n007|Doliprane|paracétamol\r\n\r\n007|Dafalgan|paracétamol\r\n"
    found = sheet(tmp_path, title + text.replace("|", mark), encoding=encoding)
    assert found.terms == (Term("paracétamol", "007", ("Doliprane", "Dafalgan")),)


def test_a_bare_list_keeps_its_commas_and_gets_no_codes(tmp_path):
    found = sheet(tmp_path, "Allergic reaction\nRash, maculo-papular\nPain, chest\n", "reaction", name="list.txt")
    assert found.terms == (Term("Allergic reaction"), Term("Rash, maculo-papular"), Term("Pain, chest"))


def test_a_sheets_codes_are_meddras_only_where_it_says_so_with_a_version(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["PT code", "PT name", "LLT code", "LLT name", "MedDRA version"])
    book.active.append([19000001, "Pyrexia", 19000002, "Fever", 27.0])
    book.save(tmp_path / "terms.xlsx")
    assert TermIndex([load(tmp_path / "terms.xlsx", "reaction")]).candidates("fever") == [
        Code("MedDRA", "19000002", "Fever", "27.0")
    ]
    assert sheet(tmp_path, "MedDRA code,Term\n19000002,Fever\n", "reaction").meddra is None


def test_a_plain_sheet_needs_its_kind(tmp_path):
    with pytest.raises(KindNeededError):
        sheet(tmp_path, "Name\nwarfarin\n", None)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("list.csv", "", "no terms"),
        ("list.csv", "1,warfarin\n2,apixaban\n", "No column is headed"),
        ("list.xlsx", "Name\nwarfarin\n", "damaged"),
        ("list.xml", "<CVXCodes>", "damaged"),
        ("list.pdf", "%PDF", "Choose a MedDRA folder"),
        ("list.csv", "warfarin\n" * 101, "more than 100 rows"),
    ],
)
def test_a_file_that_is_no_dictionary_is_refused_with_the_cause(tmp_path, monkeypatch, name, text, cause):
    monkeypatch.setattr(file_contents, "MAX_ROWS", 100)
    with pytest.raises(UserError, match=cause):
        sheet(tmp_path, text, name=name)


@given(st.lists(st.sampled_from(["Name", "Code", "rash", "é", "두통", "7", ",", ";", "\t", '"', "\n", "\r"])))
def test_any_text_gives_named_terms_or_a_message(tmp_path_factory, pieces):
    with suppress(UserError):
        assert all(term.name for term in sheet(tmp_path_factory.getbasetemp(), "".join(pieces)).terms)


@pytest.mark.parametrize(
    ("wording", "term"),
    [
        ("bleeding (gastric)", "Gastric haemorrhage"),
        ("bleeding", "Haemorrhage"),
        ("redness (injection site)", "Injection site erythema"),
        ("severe diarhea", "Diarrhoea"),
        ("sudden daefness", "Deafness"),
        ("bloo dculture", "Blood culture"),
        ("kept throwing up", "Vomiting"),
        ("high blood pressure", "Hypertension"),
        ("low platelets", "Platelet count decreased"),
        ("fever, temperature 39", "Pyrexia"),
        ("afebrile seizure", "Convulsion"),
        ("local reaction to Zorvax", "Local reaction"),
        ("passed away", "Death"),
        ("hepatitis B", "Hepatitis B"),
        ("maux de tête", "Headache"),
        ("설사를 했다", "Diarrhoea"),
    ],
)
def test_the_first_candidate(wording, term):
    assert terms(wording)[0] == term


@pytest.mark.parametrize(
    "wording",
    ["", "?", "hypotension", "hyperglycaemia", "afebrile", "libido decreased", "cramp (gastric)", "vaccine", "fort"],
)
def test_an_opposite_or_a_shared_qualifier_is_no_candidate(wording):
    assert terms(wording) == []


def test_the_wordings_of_one_preferred_term_leave_room_for_the_next():
    many = (Term(f"Rash {word}", f"9000001{n}", group="90000010") for n, word in enumerate("bcdefghjk"))
    dictionary = Dictionary("M", "reaction", "1.0", (*many, Term("Rash pustular", "90000020", group="90000020")))
    assert "Rash pustular" in terms("rash", TermIndex([dictionary]))


@given(st.text() | st.lists(st.sampled_from([*NAMES.split(), "(", ")", "두통"]), max_size=60).map(" ".join))
def test_every_candidate_is_a_term_of_the_dictionary_and_comes_once(wording):
    found = INDEX.candidates(wording)
    assert len(set(found)) == len(found) <= 8
    assert set(found) <= set(map(REACTIONS.code, REACTIONS.terms))
    assert TermIndex([]).candidates(wording) == []
