"""Errors, notes and notices in the user's language, where they are made of several parts."""

import errno

import pytest

from app.errors import UserError, reporting_partial_work, system_cause
from app.intake import files
from resources.translations import tr_again, tr_stored
from resources.translations.language import speaking


@pytest.mark.parametrize("language", ["en", "fr", "ko"])
def test_an_error_after_some_work_no_longer_says_that_nothing_was_changed(language):
    with speaking(language):
        assert str(UserError("Full.", unchanged=True)) != "Full."
        with pytest.raises(UserError) as caught, reporting_partial_work(lambda: "Two stay."):
            raise UserError("Full.", unchanged=True)
        assert str(caught.value) == "Full. Two stay."


def test_the_systems_usual_causes_are_translated_and_others_are_passed_on():
    with speaking("fr"):
        assert system_cause(OSError(errno.EACCES, "Permission denied")) == "accès refusé"
        assert system_cause(OSError(errno.ELOOP, "Too many links")) == "Too many links"


@pytest.mark.parametrize(
    ("stored", "french"),
    [
        ("ward.xlsx, sheet Mars, row 12", "ward.xlsx, feuille Mars, ligne 12"),
        ("ward.xlsx, sheet 2024, rows 2, 3", "ward.xlsx, feuille 2024, lignes 2, 3"),
        ("It follows up 123", "Suivi de 123"),
        ("Patient weight, row 3", "Poids du patient, ligne 3"),
        ("Suspect drug 2, as written", "Médicament suspect 2, texte d’origine"),
        ("Test results", "Test results"),
        ("Column of our own", "Column of our own"),
    ],
)
def test_a_stored_label_is_translated_part_by_part_and_a_users_own_is_not(stored, french):
    with speaking("fr"):
        assert tr_stored(stored) == french


@pytest.mark.parametrize("language", ["fr", "ko"])
def test_a_notice_that_was_kept_in_english_reads_as_if_it_had_been_made_in_the_language(language, tmp_path):
    sheet = 'Onset,Sex,Narrative\nnever,{0},Rash.\n2099-01-01,F,"Itch.\n,,\n1,2,3,4\n'
    for name, text in {"a.csv": sheet, "b.heic": "?", "c.pdf": "?", "d.txt": "", "e.eml": "?"}.items():
        (tmp_path / name).write_text(text)

    def said():
        items = files.read([tmp_path], files.ImportOptions())
        return [text for each in items for text in getattr(each, "warnings", None) or [getattr(each, "cause", "")]]

    english = said()
    with speaking(language):
        assert [tr_again(each) for each in english] == said() != english
