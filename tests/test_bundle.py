"""The built bundle, unpacked and used as on a hospital's workstation.

On Linux its programs run as an ordinary user with no network, and every run's system calls are checked.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.metadata import packages_distributions
from itertools import count
from math import dist
from pathlib import Path

import pytest
from lxml import etree
from msgspec.structs import replace
from openpyxl import load_workbook
from packaging.utils import canonicalize_name
from PIL import Image, ImageDraw

import resources
from app.store import queue
from installer.screen import until, virtual_screen
from resources.translations import tr
from resources.translations.language import speaking

ROOT = Path(__file__).parent.parent
DIST, VULKAN = os.environ.get("CASELIGHT_TEST_BUNDLE"), os.environ.get("CASELIGHT_TEST_VULKAN")
LINUX = sys.platform == "linux"
PROGRAMS = "Caselight.app/Contents/MacOS" if sys.platform == "darwin" else "."
# The user has no capabilities in the new namespaces, so a read-only folder is read-only even when root runs the tests.
CONFINED = ("unshare", "--map-user=1000", "--map-group=1000", "--net")
TRACED = ("strace", "--follow-forks", "--output-separately", "--seccomp-bpf", "--trace=%network,openat,execve", "-o")
SOFTWARE_GPU = {"VK_DRIVER_FILES": VULKAN, "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1"}
REACTION_FILL = (249, 235, 227)

pytestmark = pytest.mark.skipif(not DIST, reason="build the bundle, and set CASELIGHT_TEST_BUNDLE=dist")
on_linux = pytest.mark.skipif(not LINUX, reason="needs Linux")
needs_vulkan = pytest.mark.skipif(not VULKAN, reason="set CASELIGHT_TEST_VULKAN to lavapipe's ICD file")


class Workstation:
    def __init__(self, bundle, home):
        self.bundle, self.home, self._runs, self.opened = bundle, home, count(), set()
        for folder in ("tmp", "calls"):
            (home / folder).mkdir(mode=0o700, parents=True)
        kept = {name: os.environ[name] for name in ("SYSTEMROOT", "USERNAME") if name in os.environ}
        self.environment = {
            **kept,
            **dict.fromkeys(("HOME", "USERPROFILE"), str(home)),
            **dict.fromkeys(("TMPDIR", "TEMP", "XDG_RUNTIME_DIR"), str(home / "tmp")),
            "WIN_PD_OVERRIDE_LOCAL_APPDATA": str(home / "AppData"),
            "PATH": str(home / "nothing"),
            "LANGUAGE": "en",  # whatever Windows speaks
            "USER": "officer",
            "CASELIGHT_PASSPHRASE": "clé d'essai du paquet",
        }

    @contextmanager
    def running(self, program, *arguments, offline=LINUX, **environment):
        calls = self.home / "calls" / str(next(self._runs))
        around = [shutil.which(CONFINED[0]), *CONFINED[1:], shutil.which(TRACED[0]), *TRACED[1:], calls] * offline
        with subprocess.Popen(
            [*around, self.bundle / PROGRAMS / program, *arguments],
            cwd=self.home,
            env=self.environment | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        ) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, 9) if LINUX else process.kill()
        if offline:
            self._check("".join(path.read_text() for path in calls.parent.glob(f"{calls.name}.*")))

    def cli(self, *arguments, **environment):
        with self.running("caselight-cli", *arguments, **environment) as process:
            output, errors = process.communicate(timeout=300)
        assert process.returncode == 0, errors
        return output

    def cases(self, workspace):
        return [json.loads(line) for line in self.cli("list", "-w", workspace, "--json").splitlines()]

    def _check(self, calls):
        assert "AF_INET" not in calls, "an internet socket was opened"
        self.opened = set(re.findall(r'^(?:openat\(\w+, |execve\()"(/[^"]+)".* = \d+$', calls, re.MULTILINE))
        assert self.opened
        outside = (f"{ROOT}/", f"{sys.prefix}/lib/python", f"{sys.base_prefix}/lib/python")
        drivers = str(Path(VULKAN).parents[3]) if VULKAN else ()
        assert not [path for path in self.opened if path.startswith(outside) and not path.startswith(drivers)]


def archive_in(dist):
    (found,) = (path for path in Path(dist).resolve().iterdir() if path.name.endswith((".tar.gz", ".zip")))
    return found


def unpacked(archive, parent):
    """For a fixture: the archive's folder, under a name with spaces and Hangul, and on Linux read-only."""
    place = parent / "Hôpital général 병원"
    place.mkdir()
    if archive.suffix == ".zip":
        shutil.unpack_archive(archive, place)
    else:
        subprocess.run(["tar", "-xf", archive], cwd=place, check=True)
    (folder,) = place.iterdir()
    if LINUX:
        subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    yield folder
    if LINUX:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    shutil.rmtree(place, ignore_errors=True)


@pytest.fixture(scope="module")
def archive():
    return archive_in(DIST)


@pytest.fixture(scope="module")
def bundle(archive, tmp_path_factory):
    yield from unpacked(archive, tmp_path_factory.mktemp("bundle"))


@pytest.fixture
def station(bundle, tmp_path):
    return Workstation(bundle, tmp_path / "Hélène Martin")


@pytest.fixture(scope="module")
def bill(bundle):
    return json.loads((bundle / "sbom.cdx.json").read_bytes())


@pytest.fixture
def screen():
    with virtual_screen(1440, 900) as made:
        yield made


def presser(screen, window):
    def press(*keys, then):
        screen.press(*keys)
        until(then, lambda: window.poll() is not None or then in screen.title())
        assert window.poll() is None, window.communicate()
        time.sleep(1)  # a window has its title before it takes keys

    return press


def checked(listing):
    """The files that a checksum file names, each of which has that checksum."""
    expected = dict(reversed(line.split("  ", 1)) for line in listing.read_text("utf-8").splitlines())
    for name, digest in expected.items():
        assert hashlib.sha256((listing.parent / name).read_bytes()).hexdigest() == digest, name
    return {listing.parent / name for name in expected} | {listing}


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()}


def test_the_checksums_cover_the_download_and_every_file_in_it(archive, bundle):
    (listing,) = archive.parent.glob("*.sha256")
    assert checked(listing) == files_in(archive.parent)
    assert checked(bundle / "SHA256SUMS") == files_in(bundle)
    assert archive.stat().st_size < 350e6


def test_the_bill_names_the_package_of_every_frozen_module_and_none_for_training(bundle, bill):
    from PyInstaller.archive.readers import pkg_archive_contents

    frozen = pkg_archive_contents(next((bundle / PROGRAMS).glob("caselight-cli*")))
    assert "app.cli" in frozen and not [name for name in frozen if name.startswith("inference.training")]
    owners, listed = packages_distributions(), {each["name"] for each in bill["components"]}
    for module in {name.partition(".")[0] for name in frozen} & owners.keys():
        assert {*listed, "caselight"} & set(map(canonicalize_name, owners[module])), module
    assert {"onnxruntime", "pyside6-essentials", "sqlcipher3", "psycopg-binary", "CPython"} <= listed
    assert not listed & {"torch", "transformers", "onnx", "scipy", "scikit-learn", "huggingface-hub", "pytest"}
    assert "rapidocr" in listed and not listed & {"opencv-python-headless", "opencv-python", "requests"}


@pytest.mark.skipif(sys.platform == "darwin", reason="an app's files are spread over two folders")
def test_the_bill_names_each_file_once(bundle, bill):
    components = [bill["metadata"]["component"], *bill["components"]]
    named = [place["location"] for each in components for place in each.get("evidence", {}).get("occurrences", ())]
    assert sorted(bundle / "_internal" / name for name in named) == sorted(files_in(bundle / "_internal"))


def test_the_notices_have_every_component_and_the_licences_that_must_travel(bundle, bill):
    listing, _, texts = (bundle / "THIRD-PARTY-NOTICES.txt").read_text("utf-8").partition("=" * 100)
    for component in bill["components"]:
        assert component["name"] in listing and component["name"] in texts
    for words in ("GNU LESSER GENERAL PUBLIC LICENSE", "PYTHON SOFTWARE FOUNDATION LICENSE", "MiniLM", "ZETETIC"):
        assert words in texts
    assert "Babel Team" in texts and "UNICODE LICENSE" in texts


@pytest.mark.skipif(sys.platform == "darwin", reason="an app's files are spread over two folders")
def test_the_manual_and_three_languages_are_in_it_and_one_onnx_runtime(bundle):
    inside = bundle / "_internal"
    manual = {path.relative_to(resources.DOCS) for path in resources.DOCS.rglob("*") if path.suffix in (".md", ".png")}
    assert manual <= {path.relative_to(inside / "docs") for path in files_in(inside / "docs")}
    assert {path.name for path in inside.rglob("*.qm")} == {"qtbase_en.qm", "qtbase_fr.qm", "qtbase_ko.qm"}
    locales = {path.stem.partition("_")[0] for path in inside.glob("babel/locale-data/*.dat")}
    assert locales == {"root", "en", "fr", "ko"}
    assert len([path for path in files_in(inside / "onnxruntime") if path.stat().st_size > 5e6]) == 1


@pytest.mark.parametrize(("language", "country", "code"), [("fr", "Corée du Sud", "KR"), ("ko", "프랑스", "FR")])
def test_the_command_line_speaks_the_language_and_knows_its_countries(station, language, country, code):
    (station.home / "sheet.csv").write_text(f"Case id,Country,Reaction,Narrative\n1,{country},rash,A rash.\n", "utf-8")
    said = station.cli("import", "-w", "w", "--no-analyse", "sheet.csv", LANGUAGE=language)
    assert said.strip() and "new" not in said and (language == "fr" or re.search("[가-힣]", said))
    station.cli("export", "-w", "w", "--format", "e2b-r2", "--draft", "-o", "r2.xml", LANGUAGE=language)
    assert etree.parse(station.home / "r2.xml").findtext(".//occurcountry") == code


@on_linux
@pytest.mark.parametrize("language", ["fr", "ko"])
def test_the_window_speaks_the_systems_language_and_opens_the_manual(station, screen, language):
    with speaking(language):
        titles = tr("Recovery key"), tr("Manual") + " – Caselight"
    assert titles[0] != "Recovery key"
    with station.running("caselight", "w", DISPLAY=screen.display, LANG="C.UTF-8", LANGUAGE=language) as window:
        press = presser(screen, window)
        press(then=titles[0])
        press("F1", then=titles[1])
        screen.picture().save(station.home / "window.png")
    brought = {Path(path).name for path in station.opened if "/_internal/" in path}
    assert {f"{language}.po", f"qtbase_{language}.qm", "README.md"} <= brought


@on_linux
def test_the_trace_notices_an_internet_socket(station):
    with (
        pytest.raises(AssertionError, match="an internet socket"),
        station.running(sys.executable, "-c", "import socket; socket.socket().close()") as process,
    ):
        process.communicate()


def test_a_fax_is_read(station):
    page = Image.new("1", (900, 200), 1)
    ImageDraw.Draw(page).text((60, 80), "The patient died on 12/03/2024.", font_size=36)
    page.save(station.home / "fax.tif", compression="group4")
    station.cli("import", "-w", "faxes", "fax.tif")
    (case,) = station.cases("faxes")
    assert (case["narrative"], case["concern"]) == ("The patient died on 12/03/2024.", "death")
    assert not list((station.home / "tmp").iterdir())


def test_reports_go_in_are_analysed_and_come_out_in_every_draft_format(station):
    assert station.cli("doctor").endswith("Self-test: passed\n")
    shutil.copy(resources.DEMO, station.home / "déclarations.csv")
    assert station.cli("import", "-w", "cas reçus", "déclarations.csv").startswith("20 new")
    cases = station.cases("cas reçus")
    assert {case["analysis"] for case in cases} == {"analysed"} and len(cases) == 20
    assert next(case for case in cases if case["id"] == "DEMO-01")["look_first"]
    written = {"e2b-r3": "r3.xml", "e2b-r2": "r2.xml", "xlsx": "cases.xlsx", "cioms": "forms.pdf"}
    for kind, name in written.items():
        assert station.cli("export", "-w", "cas reçus", "--format", kind, "--draft", "-o", name).startswith(
            "20 written"
        )
    assert "intact" in station.cli("verify", "-w", "cas reçus")
    assert not [path for path in station.opened if "Qt6" in path], "the command line must not need a desktop"

    assert len(etree.parse(station.home / "r3.xml").findall("{*}PORR_IN049016UV")) == 20
    assert len(etree.parse(station.home / "r2.xml").findall("safetyreport")) == 20
    assert "DEMO-08" in [cell for row in load_workbook(station.home / "cases.xlsx")["Cases"].values for cell in row]
    # Reading them back also runs the XML and PDF readers.
    assert station.cli("import", "-w", "again", "--no-analyse", "r3.xml", "forms.pdf").startswith("40 new")
    assert sum("두드러기" in case["narrative"] for case in station.cases("again")) >= 2
    assert not files_in(station.home / "tmp")
    assert b"dabigatran" not in b"".join(path.read_bytes() for path in files_in(station.home / "cas reçus"))


def test_training_is_refused_with_the_way_to_get_it(station):
    with station.running("caselight-cli", "train", "-w", "w", "-o", "pack") as process:
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 1 and "training kit" in errors and "caselight-train -w" in errors


@pytest.mark.skipif(not os.environ.get("CASELIGHT_TEST_POSTGRES"), reason="set CASELIGHT_TEST_POSTGRES")
def test_the_bundled_driver_reaches_a_teams_server(station, empty_database):
    address, login = empty_database.render_as_string(), {"CASELIGHT_PASSPHRASE": os.environ["CASELIGHT_PASSPHRASE"]}
    reports = shutil.copy(resources.DEMO, station.home)
    assert station.cli("import", "-w", address, "--no-analyse", reports, offline=False, **login).startswith("20 new")


@pytest.mark.skipif(LINUX, reason="on Linux the window is driven, in the next test")
def test_the_window_opens_and_analyses(station):
    station.cli("import", "-w", "w", "--no-analyse", shutil.copy(resources.DEMO, station.home))
    with station.running("caselight", "w") as window:
        until("the analysis", lambda: {case["analysis"] for case in station.cases("w")} == {"analysed"})
        assert window.poll() is None


@on_linux
def test_a_case_is_analysed_signed_off_and_exported_in_the_window(station, screen):
    def reactions_are_marked():
        picture = screen.picture()
        picture.save(station.home / "window.png")
        return sum(pixels for pixels, colour in picture.getcolors(1 << 24) if dist(colour, REACTION_FILL) < 5) > 1000

    station.cli("import", "-w", "w", "--no-analyse", shutil.copy(resources.DEMO, station.home))
    # This desktop has no fonts at all, so any lettering is the bundle's.
    (station.home / "fonts.conf").write_text("<fontconfig><cachedir prefix='xdg'>fonts</cachedir></fontconfig>")
    desktop = {"DISPLAY": screen.display, "LANG": "C.UTF-8", "FONTCONFIG_FILE": str(station.home / "fonts.conf")}
    with station.running("caselight", "w", **desktop) as window:
        press = presser(screen, window)
        press(then="Recovery key")
        press("Escape", then="Welcome")
        press("Escape", then="– Caselight")
        until("the analysis", lambda: {case["analysis"] for case in station.cases("w")} == {"analysed"})
        until("a marked narrative", reactions_are_marked)
        press("ctrl+shift+a", then="Accept")
        press("Return", then="– Caselight")
        # The fatal reaction and the date of death are never accepted with the rest.
        press("a", "a", "s", "ctrl+Return", then="– Caselight")
        until("a signed case", lambda: "signed_off" in {case["status"] for case in station.cases("w")})
        press("ctrl+e", then="Export")
        screen.press("Home", "Down", "Down", "Return")
        (workbook,) = until("the workbook", lambda: list(station.home.glob("*.xlsx")))
        press(then="Export")
        press("Escape", then="– Caselight")
        screen.press("ctrl+q")
        _, errors = window.communicate(timeout=60)
    assert window.returncode == 0 and "fault in Caselight" not in errors, errors
    brought = {Path(path).name for path in station.opened if "/_internal/" in path}
    assert {"libqxcb.so", "libxcb-cursor.so.0", "libxkbcommon-x11.so.0", "NanumGothic.ttf"} <= brought
    assert not [path for path in station.opened if "libstdc++" in path and "/_internal/" in path]

    assert load_workbook(workbook)["Reactions"].max_row > 1
    assert station.cli("export", "-w", "w", "--format", "annotations", "-o", "labels.jsonl").startswith("1 written")
    assert "ade" in {entity["type"] for entity in json.loads((station.home / "labels.jsonl").read_bytes())["entities"]}
    assert "intact" in station.cli("verify", "-w", "w")


@needs_vulkan
def test_the_gpu_plug_in_runs_in_its_own_frozen_process(station):
    said = station.cli("doctor", "--device", "gpu", **SOFTWARE_GPU)
    assert "GPU: software adapter, WebGPU" in said and said.endswith("Self-test: passed\n")


@needs_vulkan
def test_the_window_starts_the_gpus_process_too(station, workspace):
    workspace.change_settings(replace(workspace.settings, device="gpu"))
    (report := station.home / "report.txt").write_text("She was admitted with melena while on warfarin.")
    environment = {**SOFTWARE_GPU, "CASELIGHT_PASSPHRASE": os.environ["CASELIGHT_PASSPHRASE"]}
    station.cli("import", "-w", workspace.folder, "--no-analyse", report, **environment)
    with station.running("caselight", workspace.folder, QT_QPA_PLATFORM="offscreen", **environment):
        until("the analysis", lambda: queue.counts(workspace, "stage").get("analysed"))
    assert any("libvulkan_lvp" in path for path in station.opened)
