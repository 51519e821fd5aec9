import pytest

from app.errors import UserError
from app.terminology import load
from app.terminology.codebook import Question
from app.terminology.hierarchy import Meddra
from app.terminology.lexicon import Lexicon
from tests.app.terminology.releases import CODES, QUERIES, write_release


@pytest.fixture
def meddra(tmp_path):
    return Meddra([load(write_release(tmp_path / "english"))])


def test_a_term_leads_up_to_its_organ_classes_the_primary_one_first(meddra):
    for name in ("Stomach bleed", "Gastrorrhagia", "Gastric haemorrhage"):
        assert [[node.name for node in lineage] for lineage in meddra.lineages(CODES[name])] == [
            ["Gastric haemorrhage", "Gut bleeding", "Gut signs", "Gut disorders"],
            ["Gastric haemorrhage", "Gut bleeding", "Gut signs", "Vessel disorders"],
        ]
    assert meddra.current(CODES["Gastrorrhagia"]) is None
    assert (meddra.lineages("12345678"), meddra.organ_class(None)) == ([], None)


def test_the_levels_lead_down_to_the_current_terms(meddra):
    node = None
    for name in ("Gut disorders", "Gut signs", "Gut bleeding", "Gastric haemorrhage"):
        (node,) = (each for each in meddra.children(node) if each.name == name)
    assert [(each.level, each.name) for each in meddra.children(node)] == [
        ("LLT", "Gastric haemorrhage"),
        ("LLT", "Stomach bleed"),
    ]


def test_a_query_holds_its_childrens_terms_and_nothing_inactive(meddra):
    narrow = {CODES["Haemorrhage"], CODES["Gastric haemorrhage"]}
    assert meddra.members(QUERIES["Bleeding (SMQ)"]) == narrow
    assert meddra.members(QUERIES["Bleeding (SMQ)"], broad=True) == narrow | {CODES["Anaemia"]}
    assert QUERIES["Withdrawn (SMQ)"] not in meddra.queries


def test_a_half_typed_word_is_completed(meddra):
    assert [code.term for code in meddra.completions("gastric haem")] == ["Gastric haemorrhage"]
    assert meddra.completions("gastric") == []


def test_translations_lead_to_the_english_term(tmp_path):
    releases = [
        load(write_release(tmp_path / language, language=language, names={"Melaena": name}))
        for language, name in (("French", "Méléna"), ("English", "Melaena"), ("Korean", "흑색변"))
    ]
    lexicon, asked = Lexicon(releases), [Question("reaction", each) for each in ("méléna", "흑색변")]
    for coding in lexicon.codings(asked).values():
        assert (coding.sure.term, coding.sure.code) == ("Melaena", CODES["Melaena"])
        assert len({code.code for code in coding.candidates}) == len(coding.candidates)
    assert lexicon.meddra.translations(CODES["Melaena"]) == ("Méléna", "흑색변")


@pytest.mark.parametrize(
    ("file", "spoil", "cause"),
    [
        ("llt", lambda lines: lines[:3], "llt.asc lacks the preferred term"),
        ("mdhier", lambda lines: lines[:3], "mdhier.asc lacks the preferred term"),
        ("mdhier", lambda lines: [*lines[:2], lines[2][:30]], "Line 3 of mdhier.asc"),
        ("smq_content", lambda lines: lines[:2], "smq_content.asc lacks the query 20000002"),
        ("smq_list", lambda lines: [b"<html>"], "Line 1 of smq_list.asc"),
    ],
)
def test_a_damaged_release_is_refused_with_its_cause(tmp_path, file, spoil, cause):
    path = write_release(tmp_path) / f"MedAscii/{file}.asc"
    path.write_bytes(b"".join(spoil(path.read_bytes().splitlines(keepends=True))))
    with pytest.raises(UserError, match=cause):
        load(tmp_path)
