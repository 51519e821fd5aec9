"""The catalogues hold all that the source says, and resources/translations words it rightly."""

import ast
import importlib
import re
import sys
from datetime import date, datetime
from string import Formatter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QLocale

import ui
from installer import catalogues
from resources.translations import STORED, for_storage, formats, language, tr, tr_context, tr_plural, tr_stored
from resources.translations.language import ENGLISH, LANGUAGES, speaking

TRANSLATED = [each for each in LANGUAGES if each != ENGLISH]
# Each call, and how many of its first arguments are looked up.
_CALLS = {"tr": 1, "tr_later": 1, "for_storage": 1, "tr_context": 2, "tr_plural": 2}
_VARIABLES = ("CASELIGHT_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")


@pytest.fixture(scope="module")
def source():
    return {_key(message) for message in catalogues.source_messages() if message.id}


@pytest.fixture(scope="module", params=TRANSLATED)
def catalogue(request):
    return catalogues.read(request.param)


@pytest.fixture
def system(monkeypatch, tmp_path):
    """A computer with no language set, on which each call is a new start."""
    monkeypatch.setattr(language, "_setting", lambda: tmp_path / "data" / "language")
    for name in _VARIABLES:
        monkeypatch.setenv(name, "")  # so that one which is set later is taken back
        monkeypatch.delenv(name)

    def start(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        language._process_language.cache_clear()
        return language.current_language()

    yield start
    language._process_language.cache_clear()


def _forms(words):
    return (words,) if isinstance(words, str) else tuple(words)


def _key(message):
    return message.context or "", _forms(message.id)


def _parts(template):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(template) if name is not None}


def test_a_catalogue_has_the_messages_of_the_source_and_no_others(catalogue, source):
    held = {_key(message) for message in catalogue if message.id}
    advice = "Run `python -m installer.catalogues`, and translate what it adds."
    assert not sorted(source - held), advice
    assert not sorted(held - source) and not catalogue.obsolete, advice


def test_every_message_is_translated(catalogue):
    assert not [each.id for each in catalogue if each.id and (each.fuzzy or not all(_forms(each.string)))]


def test_a_translation_has_the_parts_and_the_forms_of_its_message(catalogue):
    for message in (each for each in catalogue if each.id and all(_forms(each.string))):
        english, forms = _forms(message.id), _forms(message.string)
        assert len(forms) == (catalogue.num_plurals if message.pluralizable else 1), message.id
        for at, form in enumerate(forms):
            # The form for one may say "this case" and leave the count out.
            spared = {("n", "")} if at < len(forms) - 1 else set()
            assert _parts(english[-1]) - spared <= _parts(form) <= set().union(*map(_parts, english)), message.id
            assert bool(re.search(r"&\w", form)) == bool(re.search(r"&\w", english[0])), message.id


def test_every_call_can_be_found_and_filled():
    """A message that is pieced together is in no catalogue, and neither is a call inside an f-string."""
    faults = []
    for path in (path for package in ("app", "inference", "ui") for path in (catalogues.ROOT / package).rglob("*.py")):
        if b"resources.translations" in (text := path.read_bytes()):
            faults += [f"{path}:{line}: {fault}" for line, fault in _faulty_calls(ast.parse(text))]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("call", "faulty"),
    [
        ('tr(f"Open {file}")', True),
        ('tr("Open " + file)', True),
        ('tr("Open {}".format(file))', True),
        ("f\"{tr('Open')}: {file}\"", True),
        ('tr("Open {file}", name=file)', True),
        ('tr_plural("{n} in {file}", f"{n} in {file}", n)', True),
        ('tr_plural("{n} in {file}", "{n} in {file}", n, file=file)', False),
        ("tr(TITLES[name])", False),
    ],
)
def test_a_faulty_call_is_noticed(call, faulty):
    assert bool(list(_faulty_calls(ast.parse(call)))) == faulty


def _faulty_calls(tree):
    def calls(node):
        return (e for e in ast.walk(node) if isinstance(e, ast.Call) and getattr(e.func, "id", "") in _CALLS)

    for text in (each for each in ast.walk(tree) if isinstance(each, ast.JoinedStr)):
        hidden = (call for call in calls(text) if isinstance(call.args[0], ast.Constant))
        yield from ((call.lineno, "it stands inside an f-string") for call in hidden)
    for call in calls(tree):
        given = {each.arg for each in call.keywords} | ({"n"} if call.func.id == "tr_plural" else set())
        for message in call.args[: _CALLS[call.func.id]]:
            method = getattr(getattr(message, "func", None), "attr", "")
            if isinstance(message, ast.JoinedStr | ast.BinOp) or method in ("format", "join"):
                yield call.lineno, "its message is pieced together"
            elif isinstance(message, ast.Constant) and given and None not in given:
                yield from (
                    (call.lineno, f"{name} has no value") for name, _ in _parts(message.value) if name not in given
                )


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"LANG": "fr_FR.UTF-8"}, "fr"),
        ({"LANG": "ko_KR.eucKR"}, "ko"),
        ({"LANG": "fr_BE@euro"}, "fr"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
        ({"LANG": "C.UTF-8"}, "en"),
        ({"LANG": "kok_IN"}, "en"),
        ({"LANG": "fr_FR", "LC_MESSAGES": "ko_KR"}, "ko"),
        ({"LC_MESSAGES": "ko_KR", "LC_ALL": "fr_CA"}, "fr"),
        ({"LANG": "ko_KR", "LANGUAGE": "de_CH:fr_CH:en"}, "fr"),
        ({"LANG": "ko_KR", "LANGUAGE": ""}, "ko"),
        ({"LANG": "ko_KR", "CASELIGHT_LANGUAGE": "fr"}, "fr"),
        ({"LANG": "ko_KR", "CASELIGHT_LANGUAGE": "../x"}, "ko"),
    ],
)
def test_the_language_follows_the_system(system, variables, expected):
    assert system(**variables) == expected


def test_the_setting_counts_from_the_next_start_and_goes_before_the_system(system):
    assert system(LANG="fr_FR") == "fr" and language.chosen_language() is None
    language.choose_language("ko")
    assert (language.current_language(), system()) == ("fr", "ko")
    language.choose_language(None)
    assert system() == "fr"


@pytest.mark.parametrize("content", [b"", b"klingon", b"\xff\xfe\x00\xd8"])
def test_a_damaged_setting_leaves_the_systems_language(system, content):
    language.choose_language("ko")
    language._setting().write_bytes(content)
    assert system(LANG="fr_FR") == "fr"


def test_macos_tells_its_language_through_qt(system, monkeypatch):
    monkeypatch.setattr(QLocale, "system", lambda: QLocale("ko_KR"))
    monkeypatch.setattr(sys, "platform", "darwin")
    importlib.reload(ui)
    assert system() == "ko"


def test_plurals_follow_each_language():
    def said(spoken, *counts):
        with speaking(spoken):
            return [tr_plural("{n} report", "{n} reports", n) for n in counts]

    assert said("en", 0, 1, 1500) == ["0 reports", "1 report", "1,500 reports"]
    assert said("fr", 0, 1, 1500) == ["0 déclaration", "1 déclaration", "1\u202f500 déclarations"]
    assert said("ko", 1, 1500) == ["보고 1건", "보고 1,500건"]


def test_a_context_tells_meanings_apart_and_values_are_never_templates():
    with speaking("fr"):
        assert (tr("Close"), tr_context("a case", "Close")) == ("Fermer", "Clôturer")
        assert tr("Remove {name}", name="{0} %s {name}") == "Retirer {0} %s {name}"
        assert tr("In no catalogue") == "In no catalogue"
    assert tr("Close") == "Close"


def test_a_stored_note_is_shown_as_its_translation(catalogue):
    notes = [(each.id, each.string) for each in catalogue if each.context == STORED and each.string]

    @given(st.text("xzqé약{}%\\.*", min_size=1, max_size=8), st.integers(0, 10**6), st.randoms(use_true_random=True))
    def check(words, count, random):
        for english, translated in random.choices(notes, k=20):
            values = {name: count if name in ("n", "count", "rows") else f"«{words}»" for name, _ in _parts(english)}
            with speaking(str(catalogue.locale)):
                stored = for_storage(english, **values)
                assert stored == english.format(**values)
                assert tr_stored(stored) == translated.format(**values)
                assert tr_stored(f"«{words}»") == f"«{words}»"
            assert tr_stored(stored) == stored

    check()


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("en", "12,345.68 | 12.5% | 5 Mar 2024 | Mar 2024 | 5 Mar 2024 09:07 | a, b or c | Germany"),
        ("fr", "12\u202f345,68 | 12,5\xa0% | 5 mars 2024 | mars 2024 | 5 mars 2024 09:07 | a, b ou c | Allemagne"),
        ("ko", "12,345.68 | 12.5% | 2024년 3월 5일 | 2024년 3월 | 2024년 3월 5일 09:07 | a, b 또는 c | 독일"),
    ],
)
def test_numbers_dates_lists_and_countries_follow_the_language(spoken, expected):
    with speaking(spoken):
        said = (
            formats.number(12345.678, 2),
            formats.percent(0.125, 1),
            formats.named_date(date(2024, 3, 5)),
            formats.named_date(date(2024, 3, 5), "yMMM"),
            formats.named_time(datetime(2024, 3, 5, 9, 7)),
            formats.listed("abc", "or"),
            formats.country_name("DE"),
        )
        assert " | ".join(said) == expected
        assert formats.country_name("no code") == "no code"
