import atexit
import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from uuid import uuid4

import msgspec
import psycopg
import pytest
from hypothesis import settings
from lxml import etree
from sqlalchemy import URL, make_url

# Before Caselight is imported, since that fixes its language.
os.environ["CASELIGHT_LANGUAGE"] = os.environ.get("CASELIGHT_TEST_LANGUAGE", "en")

import resources
from app import cli, error_reporting
from app.case.model import Case
from app.case.records import Record
from app.operations import analyse_cases, import_records, reviewers
from app.settings import Settings
from app.store import queue
from app.store.local import keys
from app.store.login import Login
from app.store.workspace import Workspace
from inference.analyser import Analyser
from inference.analysis import Extraction
from inference.pack import Pack
from inference.training import markup

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
PASSPHRASE = os.environ["CASELIGHT_PASSPHRASE"] = "a passphrase for tests"
# Nothing is written to the folders of whoever runs the tests.
_HOME = TemporaryDirectory()
atexit.register(_HOME.cleanup)
# Windows names its folders by a call and not by a variable, so platformdirs has one of its own for that.
os.environ.update(dict.fromkeys(("CASELIGHT_CACHE", "XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), _HOME.name))
if sys.platform == "win32":  # where the offscreen platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["SYSTEMROOT"], "Fonts")))
os.environ.pop("CASELIGHT_REVIEWER", None)
keys.MEMORY_KIB = 64  # hundreds of workspaces are made, and none is worth guessing at
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The corpora, schemas and real reports, which are kept beside the checkout and not in it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the reference data in {folder}")
    return folder


@pytest.fixture(scope="session")
def analyser():
    with Analyser(Pack.open(resources.PACK), "cpu") as shipped:
        yield shipped


def pytest_collection_modifyitems(items):
    """The tour takes minutes. Begun late, it would keep one process of a parallel run going long after the others."""
    items.sort(key=lambda item: item.path.name != "test_every_control.py")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases") and "place" in metafunc.fixturenames:
        metafunc.parametrize("place", ["local", "server"], indirect=True)


@pytest.fixture(scope="session")
def server():
    """An administrator's connection to PostgreSQL, and its address. It has the accounts ana, ben and eve."""
    if not (named := os.environ.get("CASELIGHT_TEST_POSTGRES")):
        why = "needs a PostgreSQL server: set CASELIGHT_TEST_POSTGRES to a superuser's URL"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why)
    with psycopg.connect(named, autocommit=True) as connection:
        connection.execute("SELECT pg_advisory_lock(0)")  # every process of a parallel run does this
        for name in ("ana", "ben", "eve"):
            with suppress(psycopg.errors.DuplicateObject):
                connection.execute(f"CREATE USER {name}")
            connection.execute(f"ALTER USER {name} PASSWORD '{PASSPHRASE}'")
        connection.execute("SELECT pg_advisory_unlock(0)")
        yield connection, make_url(named)


@pytest.fixture
def empty_database(server):
    """The address of a database that ana owns."""
    (connection, address), name = server, f"caselight_test_{uuid4().hex}"
    connection.execute(f"CREATE DATABASE {name} OWNER ana ENCODING 'UTF8' TEMPLATE template0")
    yield URL.create("postgresql", "ana", None, address.host, address.port, name)
    connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def place(request, tmp_path):
    on_a_server = getattr(request, "param", None) == "server"
    return request.getfixturevalue("empty_database") if on_a_server else tmp_path / "workspace"


@pytest.fixture
def colleague(workspace):
    """The same workspace, opened by a second reviewer, ben."""
    reviewers.add(workspace, "ben", PASSPHRASE)
    with Workspace(workspace.place, Login("ben", PASSPHRASE)) as theirs:
        yield theirs


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs caselight-cli, and gives the exit status, the output and the errors."""

    def command(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["caselight-cli", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises((SystemExit, *error_reporting.EXPLAINED)) as stop:
            cli.cli()
        out, errors = capsys.readouterr()
        failed = not isinstance(stop.value, SystemExit)
        return (1, out, errors + str(stop.value)) if failed else (int(stop.value.code), out, errors)

    return command


@pytest.fixture
def workspace(place):
    with Workspace(place, create=True) as made:
        made.change_settings(Settings("Test Hospital", "FR", "health_professional", "SENDER", "RECEIVER", device="cpu"))
        yield made


@pytest.fixture
def analysed(workspace, analyser):
    """Stores a report, lets the shipped pack analyse it, and gives the case."""

    def make(narrative, day_zero=None, id="R1", **fields):
        record = Record(Case("sheet", id, narrative, **fields), "test", follows_up=True)
        import_records.store(workspace, [record], day_zero)
        list(analyse_cases.analyse(workspace, analyser))
        return workspace.review(queue.with_ids(workspace, [id])[0])

    return make


@pytest.fixture(scope="session")
def r3_schema(shared):
    return etree.XMLSchema(file=str(next((shared / "e2b").rglob("MCCI_IN200100UV01.xsd"))))


@pytest.fixture
def as_extracted():
    """The text of some labelling markup, and its labels as if the model had found them."""

    def make(marked, score=0.99):
        document = markup.parse(marked)
        found = {
            "entities": [each | {"source": "model", "score": score} for each in document["entities"]],
            "relations": [each | {"source": "model"} for each in document["relations"]],
        }
        return document["text"], msgspec.convert(found, Extraction)

    return make


@pytest.fixture
def suggested(workspace, analyser, as_extracted):
    """Stores a report in the labelling markup with those labels as its suggestions."""

    def make(marked, day_zero=None, id="R1", score=0.99, **fields):
        text, found = as_extracted(marked, score)
        import_records.store(workspace, [Record(Case("sheet", id, text, **fields), "test", True)], day_zero)
        labeller = SimpleNamespace(
            pack=analyser.pack, workers=1, triage=analyser.triage, load=analyser.load, decide=lambda reports: [found]
        )
        list(analyse_cases.analyse(workspace, labeller))
        return workspace.review(queue.with_ids(workspace, [id])[0])

    return make
