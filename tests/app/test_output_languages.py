"""Which language a file is in: an export's never changes, a report's is chosen, and a letter has its own."""

import re
from datetime import date
from itertools import product

import pytest
from msgspec.structs import replace

from app import assessment, e2b
from app.assessment.clock import PROFILES
from app.case.gaps import LISTED, GapLog
from app.case.model import Case, Dosage, Drug, Patient, Report, Reporter
from app.operations import make_report
from app.operations.write_letter import save_letter
from app.receivers import RECEIVERS
from app.reports.periods import typed_day
from app.reports.request import TITLES
from app.reports.tables import as_text
from app.review import letters, naranjo_record
from app.review.actions import Action
from app.review.queue_entry import queue_row, shown_concern, shown_patient
from app.review.state import Review
from app.settings import Settings
from inference.analysis import Quantity
from resources.translations.language import LANGUAGES, speaking
from tests.app.e2b import regional_cases
from tests.app.export import test_every_field as every_field
from tests.app.reports.site import made, serious, signed
from tests.app.reports.test_files import pages, sheets

DOSAGE = Dosage(Quantity(2.5, "mg"), Quantity(12, "h"), "2024-02-03", "2024-03-01", route="oral", lot="A12")
FIELDS = {
    "patient": Patient("QZ", age=Quantity(64, "a"), sex="female"),
    "reporter": Reporter(family_name="Brandt", qualification="pharmacist", country="DE", department="4B"),
    "drugs": (Drug("warfarin", "suspect", action="withdrawn", dosages=(DOSAGE,)),),
}
CASE = Case("text", "1", "", reactions=(serious("melaena", start="2024-01"),), **FIELDS)


def in_each_language(make):
    found = {}
    for language in LANGUAGES:
        with speaking(language):
            found[language] = make()
    return found


def is_the_same(make):
    english, *others = in_each_language(make).values()
    return all(each == english for each in others)


@pytest.mark.parametrize(
    ("kind", "role"), list(product(["e2b-r3", "e2b-r2", "xlsx", "cioms"], ["suspect", "treatment"]))
)
def test_an_export_is_the_same_in_every_language(kind, role):
    case = every_field.filled(Case)
    drug = replace(case.drugs[0], role=role, dosages=(*case.drugs[0].dosages, DOSAGE))
    assert is_the_same(lambda: every_field.written(kind, replace(case, drugs=(drug,))))


@pytest.mark.parametrize("to", RECEIVERS)
def test_a_receivers_file_and_the_case_that_it_gives_are_the_same_in_every_language(to, tmp_path):
    changes = {"assessments": every_field.filled(Case).assessments, "patient.regional": {"race": "withheld"}}
    assert is_the_same(lambda: regional_cases.written(to, changes))
    (path := tmp_path / "batch.xml").write_bytes(regional_cases.written(to, changes))
    assert is_the_same(lambda: [(each.case, each.origin) for each in e2b.read(path)])


def test_what_a_review_stores_is_english_and_is_translated_when_it_is_shown():
    row = queue_row(Review(1, (CASE,), Settings()))
    assert is_the_same(lambda: queue_row(Review(1, (CASE,), Settings())))
    assert is_the_same(lambda: naranjo_record.values({"placebo": False}))
    assert in_each_language(
        lambda: (shown_patient(row["patient"]), shown_patient("3 weeks"), shown_concern("death?"))
    ) == {
        "en": ("64 y F", "3 weeks", "death?"),
        "fr": ("64 ans F", "3 semaines", "décès\xa0?"),
        "ko": ("64세 여", "3주", "사망?"),
    }


def test_an_action_has_the_plural_of_the_language():
    actions = [Action.of("accept_several", count=count) for count in (1, 1200)] + [Action.of("accept", what="report")]
    assert in_each_language(lambda: list(map(str, actions))) == {
        "en": ["Accept 1 suggestion", "Accept 1,200 suggestions", "Accept report"],
        "fr": ["Accepter 1 suggestion", "Accepter 1\u202f200 suggestions", "Accepter déclaration"],
        "ko": ["제안 1개 수락", "제안 1,200개 수락", "보고 수락"],
    }


def test_findings_and_deadlines_name_their_dates_in_the_language():
    case = replace(CASE, report=Report(day_zero="2024-03-05"))
    said = in_each_language(
        lambda: assessment.contradictions(case)[0].message + assessment.deadline(case, PROFILES["EU"], True).reason
    )
    for language, days in (("fr", ("janv. 2024", "5 mars 2024")), ("ko", ("2024년 1월", "2024년 3월 5일"))):
        assert all(day in said[language] for day in days)
        assert not re.search(r"\b(the|from|was|days)\b", said[language])


def test_gaps_that_differ_only_in_a_value_are_counted_as_one_reason_in_every_language():
    def lines():
        gaps = (regional_cases.findings("ich", {"reporter.country": f"{name}?"}) for name in ("abc", "xyz"))
        return len(GapLog([gap for some in gaps for gap in some] * LISTED).lines())

    assert is_the_same(lines)


def test_a_report_has_one_id_and_is_written_in_the_language_that_is_chosen(workspace, tmp_path):
    for qualification in ("pharmacist", "consumer", "lawyer"):
        reporter = replace(FIELDS["reporter"], qualification=qualification)
        signed(workspace, serious("melaena", start="2024-02-20"), **FIELDS | {"reporter": reporter})
    reports = {kind: in_each_language(lambda kind=kind: made(workspace, kind)) for kind in TITLES}
    for kind, by_language in reports.items():
        assert len({report.id for report in by_language.values()}) == 1
        for own, chosen in (("fr", "ko"), ("ko", "fr"), ("fr", "en")):
            with speaking(own):
                for suffix in (".pdf", ".xlsx"):
                    make_report.write(
                        workspace, by_language[own], tmp_path / f"{kind}-{chosen}{suffix}", language=chosen
                    )
            tables = by_language[chosen].contents.tables
            assert list(sheets(tmp_path / f"{kind}-{chosen}.xlsx"))[1:] == [table.title for table in tables]
            assert all(len(table.title) <= 31 for table in tables)
            text = " ".join(pages(tmp_path / f"{kind}-{chosen}.pdf"))
            assert tables[0].title in text and "[U+" not in text
    for language, words in {
        "en": ("Germany", "2.5 mg twice daily", "64 years"),
        "fr": ("Allemagne", "2,5 mg deux fois par jour", "64 ans"),
        "ko": ("독일", "2.5 mg 1일 2회", "64세"),
    }.items():
        cases = str(list(sheets(tmp_path / f"listing-{language}.xlsx").values())[1])
        assert all(each in cases for each in words)


def test_the_command_takes_a_language_and_refuses_one_that_is_unknown(workspace, run, tmp_path):
    signed(workspace, "rash")
    asked = ("report", "summary", "-w", workspace.place, "-o", tmp_path / "a.xlsx", "--language")
    status, _, error = run(*asked, "de")
    assert status and "en, fr, ko" in error and not (tmp_path / "a.xlsx").exists()
    assert run(*asked, "fr")[0] == 0
    assert "Par médicament" in sheets(tmp_path / "a.xlsx")


def test_a_date_that_the_report_page_shows_is_taken_back():
    assert set(in_each_language(lambda: typed_day(as_text(date(2024, 8, 1)), None)).values()) == {date(2024, 8, 1)}


@pytest.mark.parametrize("lang", ["fr", "ko"])
def test_a_letter_is_the_same_whatever_the_windows_language(workspace, tmp_path, lang):
    review = Review(1, (CASE,), Settings(organisation="Northfield"))

    def written():
        letter = letters.new_letter(letters.open_questions(review), lang, CASE.reporter, "ana")
        save_letter(workspace, review, letter, tmp_path / f"letter-{lang}.pdf")
        return pages(tmp_path / f"letter-{lang}.pdf")

    assert is_the_same(written)


@pytest.mark.parametrize(("country", "expected"), [("BE", "fr"), ("KR", "ko"), ("DE", "en"), (None, None)])
def test_without_a_narrative_a_letter_is_in_the_language_of_the_reporters_country(country, expected):
    review = Review(1, (replace(CASE, reporter=Reporter(country=country)),), Settings())
    assert in_each_language(lambda: letters.usual_language(review)) == {each: expected or each for each in LANGUAGES}
