"""Faxes, scans and photographs, read by the real models."""

import io
import lzma
import random
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

import resources
from app.case.records import Failure
from app.case.scans import GRID, ScannedText
from app.export.redaction import deidentify
from app.intake import files
from app.io import limits
from app.operations import analyse_cases
from app.operations.import_files import import_paths
from app.review import checks
from app.review.queue_entry import MAYBE_DEATH, queue_row
from app.review.serious_signs import serious_signs
from app.review.verbs.spans import confident_items
from app.review.verbs.whole_case import accept_all
from inference.ocr.shapes import Patches
from tests.app.intake.test_documents import mail, zipped

FONT = ImageFont.truetype(next(resources.WINDOW_FONT.glob("*Regular*")), 28)
LINES = ["Patiente de 71 ans sous digoxine 0,25 mg par jour.", "Décédée le 14/03/2025 d'une arythmie."]
STAMP = "02/04/2025 09:41 FAX 0102030405 P.001"


def page(lines=LINES, size=(800, 300), font=FONT):
    picture = Image.new("L", size, 255)
    for at, line in enumerate(lines):
        ImageDraw.Draw(picture).text((60, 90 + 50 * at), line, font=font)
    return picture


def saved(picture, kind="PNG", **options):
    picture.save(out := io.BytesIO(), kind, **options)
    return out.getvalue()


def as_pdf(*pages):
    """Each page is a picture or None, and the lines of real text on it, with their heights and modes."""
    canvas = Canvas(out := io.BytesIO(), (400, 300), invariant=True)
    for picture, *lines in pages:
        if picture:
            canvas.drawImage(ImageReader(picture), 0, 40, 400, 150)
        for text, y, mode in lines:
            canvas.drawString(30, y, text, mode=mode)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content)
        (item,) = files.read([tmp_path / name], files.ImportOptions(**options))
        return item if isinstance(item, Failure) else item.case

    return read


@pytest.fixture
def reviewed(workspace, analyser, tmp_path):
    def review(name, content):
        (tmp_path / name).write_bytes(content)
        (number,) = import_paths(workspace, [tmp_path / name]).new
        list(analyse_cases.analyse(workspace, analyser))
        return workspace.review(number)

    return review


@pytest.mark.parametrize(("angle", "turns"), [(2, 0), (87, 1), (180, 2), (274, 3)])
def test_a_turned_page_is_read_and_its_words_are_found_where_they_lie(read, angle, turns):
    def turned(picture):
        return picture.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)

    case = read("a.png", saved(turned(page())))
    assert (case.narrative.split("\n"), case.scans[0].read, case.scans[0].turns) == (LINES, "whole", turns)
    alone, before = page([]), LINES[1].partition("14/")[0]
    ImageDraw.Draw(alone).text((60 + FONT.getlength(before), 140), "14/03/2025", font=FONT)
    wanted = np.array(turned(alone).point(lambda level: level < 128).getbbox()) / (turned(alone).size * 2)
    start = case.narrative.index("14/")
    (word,) = ScannedText(case.scans).place_of(case.narrative, start, start + 10).words
    assert np.array([word.left, word.top, word.right, word.bottom]) / GRID == pytest.approx(wanted, abs=0.03)


def test_a_coarse_fax_of_several_pages_without_its_header_and_its_empty_back(read):
    first = page(LINES[:1], (800, 500))
    ImageDraw.Draw(first).text((20, 4), STAMP, font=FONT.font_variant(size=24))
    coarse = [
        each.resize((800, each.height // 2), Image.Resampling.BOX).point(lambda level: 255 * (level > 170), "1")
        for each in (first, page([]), page(LINES[1:]))
    ]
    fax = saved(coarse[0], "TIFF", save_all=True, append_images=coarse[1:], compression="group3", dpi=(204, 98))
    case = read("FAX.TIFF", fax)
    assert (case.narrative, case.notes) == ("\n\n".join(LINES), {"Fax header": STAMP})
    assert [(each.page, each.read) for each in case.scans] == [(0, "whole"), (2, "whole")]


def test_a_photograph_in_a_mail_in_a_zip_is_part_of_the_mails_case(read):
    exif = Image.Exif()
    exif[0x0112] = 6
    message = mail("Voir la photo.")
    photo = saved(page().rotate(90, expand=True), "JPEG", exif=exif)
    message.add_attachment(photo, "image", "jpeg", filename="IMG_1.JPG", disposition="inline")
    message.add_attachment(saved(page(["Logo"], (200, 150))), "image", "png", filename="a.png", disposition="inline")
    case = read("a.zip", zipped({"a.eml": message.as_bytes()}))
    assert case.narrative.split("\n") == ["Décès", "", "Voir la photo.", "", *LINES]
    assert [(each.name, each.turns) for each in case.scans] == [("IMG_1.JPG", 0)]
    scanned = ScannedText(case.scans)
    assert scanned.place_of(case.narrative, 0, 3) is None, "the subject is not on the page, though its letters are"
    assert not deidentify(case, []).scans


def test_a_pdf_keeps_the_order_of_its_typed_and_scanned_pages(read):
    layer = "A scanner has read 40 mg here. " * 2
    case = read(
        "a.pdf",
        as_pdf(
            (None, ("Cover sheet", 200, 0)),
            (page(), (STAMP, 288, 0)),
            (page([]), (layer, 150, 3), (layer, 130, 3)),
        ),
    )
    assert case.narrative.split() == " ".join(("Cover sheet", *LINES, layer, layer)).split()
    assert (case.notes, [each.page for each in case.scans]) == ({"Fax header": STAMP}, [1, 2])
    assert ScannedText(case.scans).holds("40 mg")


def test_a_table_keeps_each_value_in_its_column_and_a_cell_its_label(read):
    picture = page([], (900, 420))
    pen = ImageDraw.Draw(picture)
    rows = [("Drug", "Dose", "Stopped"), ("heparin", "", "02/05/2024"), ("aspirin", "75 mg", "")]
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            pen.rectangle((x := 60 + 260 * across, y := 50 + 60 * down, x + 260, y + 60), outline=0, width=2)
            pen.text((x + 12, y + 14), cell, font=FONT)
    for x, cell in ((60, "Weight\n82 kg"), (450, "Reaction\nHaematoma")):
        pen.rectangle((x, 260, x + 390, 360), outline=0, width=2)
        pen.text((x + 12, 272), cell, font=FONT, spacing=12)
    wanted = [*map("\t".join, rows), "Weight: 82 kg", "Reaction: Haematoma"]
    assert read("a.png", saved(picture)).narrative.split("\n") == wanted


@pytest.mark.parametrize("frame", ["square", "round", "broken"])
@pytest.mark.parametrize("died", [False, True])
def test_a_tick_decides_a_death(reviewed, frame, died):
    picture = page(["Rash after cefaclor. Does Other Data exist?"], (800, 340))
    pen = ImageDraw.Draw(picture)
    for y, label, ticked in ((160, "Patient died", died), (215, "Recovered", not died), (270, "Disability", False)):
        pen.rounded_rectangle((60, y, 84, y + 24), 12 if frame == "round" else 0, outline=0, width=2)
        if frame == "broken":
            pen.line((64, y, 80, y), 255, 5)
        if ticked:
            pen.line((64, y + 10, 71, y + 20, 88, y - 4), 0, 4)
        pen.text((104, y - 5), label, font=FONT)
    review = reviewed("a.png", saved(picture))
    boxes = [f"{'☐☒'[died]} Patient died", f"{'☒☐'[died]} Recovered", "☐ Disability"]
    assert list(filter(None, review.text.text.split("\n"))) == ["Rash after cefaclor. Does Other Data exist?", *boxes]
    assert queue_row(review)["concern"].startswith("death") == died


def test_an_illegible_answer_is_no_death(analysed):
    assert "death" not in queue_row(analysed("Reaction: rash\nPatient died: […]\nWeight: 60 kg"))["concern"]


def test_no_dose_or_date_from_a_picture_is_confident(reviewed):
    review = reviewed("a.png", saved(page(["She took warfarin 5 mg daily from 12 March 2024.", "She had a rash."])))
    numbers = [span for span in review.spans.by_id.values() if span.type in ("dose", "date")]
    assert {span.type for span in numbers} == {"dose", "date"}
    assert {review.score(span) for span in numbers} == {0.5}
    assert not [span for item in confident_items(review, 0.6) for span in item.spans if span in numbers]


def unreadable(kind):
    if kind == "korean":
        font = ImageFont.truetype(io.BytesIO(lzma.decompress(resources.KOREAN_FONT.read_bytes())), 28)
        return page(["환자는 3월 5일부터 와파린 5 mg을 복용하였다.", "3월 12일 뇌출혈로 사망하였다."], font=font)
    if kind == "photograph":
        return Image.fromarray(np.random.default_rng(1).integers(0, 255, (9, 12), np.uint8)).resize((400, 300))
    picture, rng = page([]), random.Random(1)
    for y in (100, 160) if kind == "scrawl" else ():
        ImageDraw.Draw(picture).line(
            [(x + rng.randint(-9, 9), y + rng.randint(-14, 14)) for x in range(60, 700, 7)], 0, 2
        )
    return picture


@pytest.mark.parametrize("kind", ["korean", "photograph", "scrawl", "blank"])
def test_a_page_that_cannot_be_read_makes_a_case_without_text_that_comes_first(reviewed, kind):
    review = reviewed("a.png", saved(unreadable(kind)))
    row = queue_row(review)
    assert (review.text.text, row["concern"], row["priority"]) == ("", "scan not read", MAYBE_DEATH)
    assert "No text could be read on page 1 of a.png" in " ".join(each.message for each in checks.cautions(review))
    assert "Not all of its scanned pages could be read." in serious_signs(review)
    assert not review.after(accept_all(review)).seriousness_confirmed


def test_unread_pictures_of_one_name_are_two_cases_and_the_same_file_is_one(workspace, tmp_path):
    def imported(size, name):
        (tmp_path / name).write_bytes(saved(page([], size)))
        return len(import_paths(workspace, [tmp_path / name]).new)

    assert [imported((90, 90), "a.png"), imported((90, 91), "a.png"), imported((90, 90), "b.png")] == [1, 1, 0]


def test_a_cancelled_import_keeps_the_scans_that_were_read(workspace, tmp_path):
    for name, count in (("a.tif", 1), ("b.tif", 3)):
        (tmp_path / name).write_bytes(saved(page([]), "TIFF", save_all=True, append_images=[page([])] * (count - 1)))

    class Cancelled(BaseException):
        pass

    def progress(done, total):
        if (done, total) == (1, 3):
            raise Cancelled

    with pytest.raises(Cancelled):
        import_paths(workspace, [tmp_path / "a.tif", tmp_path / "b.tif"], page_progress=progress)
    assert workspace.review(1).imported.scans[0].name == "a.tif"


def bomb():
    header = b"IHDR" + struct.pack(">II5B", 30_000, 30_000, 1, 0, 0, 0, 0)
    small = saved(Image.new("1", (8, 8)))
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


DOT = Image.new("1", (8, 8))
REFUSED = {
    "bomb.png": (bomb(), "80 million pixels"),
    "long.tif": (saved(DOT, "TIFF", save_all=True, append_images=[DOT] * limits.SCANNED_PAGES), "100 scanned pages"),
    "cut.png": (saved(page())[:900], "damaged"),
    "text.jpg": (b"Rash.", "damaged"),
    "phone.heic": (b"...", "as JPEG"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(read, name):
    content, cause = REFUSED[name]
    assert cause in read(name, content).cause


def test_a_picture_inside_a_pdf_has_the_same_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "PIXELS", 1000)
    assert "too large" in read("a.pdf", as_pdf((page(),))).cause


def test_only_a_scan_loads_the_recogniser_and_nothing_loads_rapidocrs_code(tmp_path):
    (tmp_path / "a.png").write_bytes(saved(page(["Rash after cefaclor"], (400, 200))))
    script = """
import pathlib, sys
from app.intake import files
assert "inference.ocr.page" not in sys.modules
(record,) = files.read([pathlib.Path(sys.argv[1])], files.ImportOptions())
assert record.case.narrative and not {"rapidocr", "cv2", "requests"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "a.png"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@given(arrays(bool, (7, 9)))
def test_pixels_are_one_patch_exactly_if_they_hang_together(mask):
    left, wanted = set(map(tuple, np.argwhere(mask).tolist())), set()
    while left:
        patch = {left.pop()}
        while near := {(y, x) for y, x in left if any(max(abs(y - v), abs(x - u)) == 1 for v, u in patch)}:
            patch, left = patch | near, left - near
        wanted.add(frozenset(patch))
    found = Patches(mask)
    assert {frozenset(map(tuple, np.argwhere(found.labels == n).tolist())) for n in range(len(found.areas))} == wanted
