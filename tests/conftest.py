import os
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest
from hypothesis import settings
from lxml import etree

import resources
from app.case.model import Case
from app.intake.records import Record
from app.settings import Settings
from app.store import analysing, importing, queue
from app.store.workspace import Workspace
from inference.analyser import Analyser
from inference.analysis import Extraction
from inference.pack import Pack
from inference.training import markup

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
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


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "workspace", create=True) as made:
        made.change_settings(Settings("Test Hospital", "FR", "health_professional", "SENDER", "RECEIVER", device="cpu"))
        yield made


@pytest.fixture
def analysed(workspace, analyser):
    """Stores a report, lets the shipped pack analyse it, and gives the case."""

    def make(narrative, day_zero=None, id="R1", **fields):
        record = Record(Case("sheet", id, narrative, **fields), "test", follows_up=True)
        importing.store(workspace, [record], day_zero)
        list(analysing.analyse(workspace, analyser))
        return workspace.review(queue.with_ids(workspace, [id])[0])

    return make


@pytest.fixture(scope="session")
def r3_schema(shared):
    return etree.XMLSchema(file=str(next((shared / "e2b").rglob("MCCI_IN200100UV01.xsd"))))


@pytest.fixture
def suggested(workspace, analyser):
    """Stores a report in the labelling markup with those labels as its suggestions."""

    def make(marked, day_zero=None, id="R1", score=0.99, **fields):
        document = markup.parse(marked)
        found = msgspec.convert(
            {
                "entities": [each | {"source": "model", "score": score} for each in document["entities"]],
                "relations": [each | {"source": "model"} for each in document["relations"]],
            },
            Extraction,
        )
        importing.store(workspace, [Record(Case("sheet", id, document["text"], **fields), "test", True)], day_zero)
        labeller = SimpleNamespace(
            pack=analyser.pack, workers=1, triage=analyser.triage, load=analyser.load, extract=lambda texts: [found]
        )
        list(analysing.analyse(workspace, labeller))
        return workspace.review(queue.with_ids(workspace, [id])[0])

    return make
