import unicodedata

import pytest

from app.case.fields import FIELD_BY_NAME, parse_value
from app.errors import UserError
from app.intake import files
from app.review.wording import editable
from inference.particulars.contacts import contact
from inference.particulars.fields import value_of
from inference.particulars.patterns import plain
from inference.text.countries import country_code, country_in_text, unmistakable
from inference.text.folding import unaccented
from resources.translations.formats import locale_of

_FIELD = FIELD_BY_NAME["report"]["country"]
_CODES = sorted(code for code in locale_of("en").territories if code.isalpha() and country_code(unmistakable(code)))


def test_the_countries_are_those_of_iso_3166_with_the_two_that_e2b_adds():
    assert len(set(_CODES) - {"EU", "XK"}) == 249


@pytest.mark.parametrize("language", ["en", "fr", "ko"])
def test_each_country_is_known_by_its_name_however_that_is_spelt(language):
    for code in _CODES:
        name = locale_of(language).territories[code]
        spellings = (name, name.upper(), unaccented(name).lower(), unicodedata.normalize("NFD", name), f" {name}. ")
        assert {country_code(each) for each in spellings} == {code}, name


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("US", "us;USA;U.S.A.;u.s.;United States of America;Etats Unis;미국"),
        ("GB", "gbr;UK;U.K.;Great Britain;Écosse;영국"),
        ("KR", "KOR;South Korea;KOREA, REPUBLIC OF;Corée du Sud;한국;대한 민국"),
        ("KP", "PRK;Korea, Democratic People's Republic of;Corée du Nord;북한"),
        ("NL", "NLD;Holland;The Netherlands;les Pays-Bas"),
        ("CD", "COD;Congo, The Democratic Republic of the;RDC"),
        ("BA", "Bosnia and Herzegovina;Bosnie-Herzégovine"),
        ("KN", "Saint Kitts and Nevis;St Kitts & Nevis"),
        ("GR", "GRC;EL"),
        ("GE", "Georgia;GEO"),
        ("TR", "Turkey;Türkiye;터키"),
        ("NA", "NAM;Namibia;Namibie;나미비아"),
        (None, "NA;na;N/A;N.A.;NR;NI;NC;UNK;nan;nil;ZZ;UN;001;Europe;Atlantis;Congo;France and Spain;-;the"),
    ],
)
def test_other_names_and_codes(code, spellings):
    assert {each: country_code(each) for each in spellings.split(";")} == dict.fromkeys(spellings.split(";"), code)


def test_an_editor_takes_back_every_country_and_never_makes_one_of_not_available():
    assert [parse_value(_FIELD, editable(_FIELD, code)) for code in _CODES] == _CODES
    with pytest.raises(UserError, match="country's name"):
        parse_value(_FIELD, "NA")


def test_a_sheet_keeps_what_is_no_country_as_a_note(tmp_path):
    cells = ["Côte d'Ivoire", "jpn", "베트남", "Namibia", "NA", "not available", "Atlantis"]
    (path := tmp_path / "a.csv").write_text("Country,Narrative\n" + "".join(f"{c},Rash.\n" for c in cells), "utf-8")
    cases = [record.case for record in files.read([path], files.ImportOptions())]
    assert [case.report.country for case in cases] == ["CI", "JP", "VN", "NA", None, None, None]
    assert [case.notes["Country"] for case in cases[4:]] == cells[4:]


@pytest.mark.parametrize(
    ("block", "code"),
    [
        ("Dr Ada Quill\nRua Nova 4, 1200 Lisboa, Portugal", "PT"),
        ("Dr Ada Quill\nHôpital du Port, Douala, Cameroun", "CM"),
        ("Ada Quill, a nurse in Viet Nam", "VN"),
        ("Dr Ada Quill\nBeirut, Lebanon", "LB"),
        ("Name: Ada Quill\nCountry: Jordan", "JO"),
        ("Nom : Ada Quill\nPays : TCD", "TD"),
        ("Name: Ada Quill\nCountry: NA", None),
        ("Dr Ada Quill\nAtlanta, Georgia", None),
        ("Dr Ada Quill, MD\nOakland, CA", None),
        ("Dr Ada Quill\nLebanon, NH 03756", None),
        ("Dr Ada Quill\nPeru, Indiana 46970", None),
        ("Dr Ada Quill\n12 rue du Maroc, Paris", None),
        ("Chad\nWard 4", None),
        ("Quill, Jordan", None),
        ("Last name: Israel\nFirst name: India", None),
    ],
)
def test_a_letterhead_gives_a_country_only_where_that_is_safe(block, code):
    text = plain(block).text
    words = contact(text, "test", 0, len(text)).words("country")
    assert (value_of("reporter.country", words) if words else None) == code


def test_a_name_that_people_have_too_is_no_country_in_a_text():
    assert not any(map(country_in_text, ("Georgia", "Jordan", "Turkey", "Chad", "Maurice", "Dominique", "FR", "CAN")))
