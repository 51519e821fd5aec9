"""The built training kit, unpacked and used as on a hospital's workstation: with no Python, and on Linux no network."""

import json
import os
from contextlib import suppress

import pytest

from app.errors import UserError
from app.operations import packs
from app.review.verbs import criteria, spans, status
from inference import pack
from inference.training.cases import corpus
from tests.test_bundle import Workstation, archive_in, checked, files_in, unpacked

DIST = os.environ.get("CASELIGHT_TEST_KIT")

pytestmark = pytest.mark.skipif(not DIST, reason="build the training kit, and set CASELIGHT_TEST_KIT=dist-kit")


class TrainingStation(Workstation):
    def _check(self, calls):
        # libuuid asks this socket for the network card's address. Any use of it with an address is still found.
        super()._check(calls.replace("socket(AF_INET, SOCK_DGRAM, IPPROTO_IP)", ""))


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    yield from unpacked(archive_in(DIST), tmp_path_factory.mktemp("kit"))


def test_every_file_has_its_checksum_and_its_owner_whose_licence_is_there(kit):
    assert checked(kit / "SHA256SUMS") == files_in(kit)
    bill = json.loads((kit / "sbom.cdx.json").read_bytes())
    components = [bill["metadata"]["component"], *bill["components"]]
    named = [place["location"] for each in components for place in each.get("evidence", {}).get("occurrences", ())]
    assert sorted(kit / "_internal" / name for name in named) == sorted(files_in(kit / "_internal"))
    listed = {each["name"] for each in bill["components"]}
    assert {"CPython", "torch", "transformers"} <= listed
    assert not [name for name in listed if name.startswith(("nvidia", "cuda", "pyside", "libreadline", "libgdbm"))]
    texts = (kit / "THIRD-PARTY-NOTICES.txt").read_text("utf-8").partition("=" * 100)[2]
    assert not [name for name in (*listed, "Intel Simplified Software License") if name not in texts]


def test_signed_cases_become_a_pack_that_the_product_takes(kit, workspace, analysed, analyser, tmp_path):
    for number, report in enumerate([each for each in corpus.invented() if each["lang"] == "en"][1:121:2]):
        review = analysed(report["text"][:300], "2024-01-02", f"S{number}")
        review = workspace.apply(review, spans.accept_items(review, review.open_items))
        review = workspace.apply(review, criteria.decide(review, dict.fromkeys(review.criteria)), "A reason")
        with suppress(UserError):  # a death cannot be signed off as not serious
            workspace.apply(review, status.sign_off(review, workspace.reviewer), "A reason")
    station, login = TrainingStation(kit, tmp_path / "Hélène Martin"), os.environ["CASELIGHT_PASSPHRASE"]
    arguments = ("-w", workspace.folder, "-o", "nouveau pack", "--epochs", "1")
    with station.running(kit / "caselight-train", *arguments, CASELIGHT_PASSPHRASE=login) as process:
        output, errors = process.communicate()
    assert process.returncode == 0 and "The pack site+" in output, errors

    offer = packs.examine(workspace, station.home / "nouveau pack")
    assert offer.comparison.against == analyser.pack.name
    assert offer.pack.manifest.checksums[pack.CASE_GRAPH] != analyser.pack.manifest.checksums[pack.CASE_GRAPH]
    packs.install(workspace, offer.pack)
    assert packs.current(workspace).name == offer.pack.name
