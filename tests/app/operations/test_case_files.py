import base64
import io
import tempfile
import zlib
from datetime import date
from threading import Thread

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from msgspec.structs import replace
from PIL import Image
from sqlalchemy import func, select

from app.case import numbering
from app.case.model import Case
from app.case.records import Record
from app.e2b.documents import embedded_files
from app.errors import UserError
from app.intake import files as intake
from app.intake.viewing import view
from app.io import limits
from app.operations import analyse_cases, case_files, copy_workspace, import_records, verify_workspace
from app.operations.export_cases import ExportRequest, export
from app.operations.import_files import import_paths
from app.review import attachments
from app.store import queue, tables
from app.store.workspace import Workspace
from tests.app.intake.test_documents import mail, pdf, zipped

LETTER = "Mr Quillfeather had hives after amoxicillin."
SHEET = b"Id,Ward,Narrative\nA1,North,Rash after ibuprofen.\nA2,,Cough on ramipril.\n"


def picture(kind, *colours, **options):
    first, *more = (Image.new("RGB", (40, 20), colour) for colour in colours)
    first.save(out := io.BytesIO(), kind, **options, **({"save_all": True, "append_images": more} if more else {}))
    return out.getvalue()


@pytest.fixture
def written(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


def held(workspace, number):
    review = workspace.review(number)
    return {each.name: case_files.content(workspace, review, each) for each in case_files.files_of(workspace, review)}


def stored_contents(workspace):
    with workspace.database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(tables.file_contents))


@pytest.mark.both_databases
def test_each_report_keeps_what_it_came_as(workspace, written, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "there is no such folder"))
    paths = [written("in.zip", zipped({"letter.pdf": pdf(LETTER)})), written("ward.csv", SHEET)]
    assert import_paths(workspace, paths).new == [1, 2, 3]
    assert held(workspace, 1) == {"letter.pdf": pdf(LETTER)}
    assert held(workspace, 2) == {"ward.csv, row 2": b"Id: A1\nWard: North\nNarrative: Rash after ibuprofen.\n"}
    assert held(workspace, 3) == {"ward.csv, row 3": b"Id: A2\nNarrative: Cough on ramipril.\n"}
    assert (import_paths(workspace, paths).skipped, stored_contents(workspace)) == (3, 3)
    monkeypatch.undo()
    with Workspace(tmp_path / "copy", create=True) as copy:
        copy_workspace.copy(workspace, copy)
        assert held(copy, 1) == {"letter.pdf": pdf(LETTER)}


def test_a_mail_is_one_case_with_its_documents_and_an_attached_sheet_makes_its_own(workspace, written):
    message = mail("My patient had hives. See the letter.")
    message.add_attachment(pdf(LETTER), "application", "pdf", filename="letter.pdf")
    message.add_attachment(picture("JPEG", "red"), "image", "jpeg", filename="rash.jpg")
    message.add_attachment(SHEET, "text", "csv", filename="ward.csv")
    summary = import_paths(workspace, [written("a.eml", message.as_bytes())])
    assert (summary.new, summary.failures) == ([1, 2, 3], [])
    assert [list(held(workspace, number)) for number in (1, 2)] == [["ward.csv, row 2"], ["ward.csv, row 3"]]
    files = held(workspace, 3)
    assert list(files) == ["a.eml", "letter.pdf", "rash.jpg", "ward.csv"]
    assert LETTER in workspace.review(3).text.text
    shown = view("message/rfc822", files["a.eml"])
    assert "From: ward@example.org" in shown
    assert "Attachments: letter.pdf, rash.jpg, ward.csv\n\nMy patient had hives." in shown


def test_a_mail_whose_parts_an_earlier_release_stored_apart_adds_no_case(workspace, written):
    message = mail("See the letter.")
    message.add_attachment(pdf(LETTER), "application", "pdf", filename="letter.pdf")
    (whole,) = intake.read([path := written("a.eml", message.as_bytes())], intake.ImportOptions())
    assert len(import_records.store(workspace, [Record(each.case, each.origin) for each in whole.rows]).new) == 2
    assert import_paths(workspace, [path]).new == []
    assert held(workspace, 1) == {}


@pytest.mark.both_databases
@pytest.mark.parametrize("as_follow_up", [False, True])
@pytest.mark.parametrize(
    ("attached", "start"),
    [
        ("Laboratory report. Tryptase 31 ug/L. Sample taken 9 Nov 2025.", None),
        ("North Laboratory\nDate: 9 November 2025\nEosinophils 0.8", None),
        ("Cefaclor was started on 9 November 2025.", "2025-11-09"),
    ],
)
def test_a_date_in_an_attachment_dates_only_what_it_names(workspace, analyser, written, attached, start, as_follow_up):
    story = "A man of 41 had urticaria two hours after cefaclor 250 mg."
    message = mail("The results are attached." if as_follow_up else story)
    message.add_attachment(attached, filename="results.txt")
    if as_follow_up:
        import_paths(workspace, [written("a.txt", story.encode())])
    import_paths(workspace, [written("a.eml", message.as_bytes())])
    if as_follow_up:
        import_records.merge_as_follow_up(workspace, workspace.review(2), workspace.review(1))
    list(analyse_cases.analyse(workspace, analyser))
    case = workspace.review(1).proposed
    assert [row.start for row in case.drugs[0].dosages] == [start]
    assert start or not any(each.start for each in case.reactions)


def test_attaching_is_audited_limited_and_verified(workspace, written, monkeypatch):
    import_paths(workspace, [written("ward.csv", SHEET)])
    lab = written("lab.pdf", pdf("INR 7"))
    for number in (1, 2):
        review = case_files.attach(workspace, workspace.review(number), [lab])
    assert (held(workspace, 2)["lab.pdf"], stored_contents(workspace)) == (pdf("INR 7"), 3)
    assert workspace.history(2)[0].action == "Attach lab.pdf"
    monkeypatch.setattr(limits, "ATTACHMENT_BYTES", 5000)
    for paths, cause in (
        ([lab], "has this file already"),
        ([written("ok.txt", b"x"), written("big.bin", bytes(5001))], "big.bin was not attached"),
        ([written("empty.txt", b"")], "It is empty"),
        ([lab.parent], "not an ordinary file"),
    ):
        with pytest.raises(UserError, match=cause):
            case_files.attach(workspace, review, paths)
    original, attached = case_files.files_of(workspace, review)
    with pytest.raises(UserError, match="stays with the case"):
        attachments.detach(review, original.digest)
    workspace.apply(review, attachments.detach(review, attached.digest))
    assert list(held(workspace, 2)) == ["ward.csv, row 3"]
    assert verify_workspace.verify(workspace) == []
    with workspace.database.writing() as connection:
        connection.execute(tables.file_contents.update().values(packed=zlib.compress(b"another")))
    assert len(verify_workspace.verify(workspace)) == 2
    with pytest.raises(UserError, match="damaged"):
        held(workspace, 1)


def test_a_chosen_file_goes_out_in_e2b_unless_the_export_is_de_identified(workspace, written, tmp_path, r3_schema):
    import_paths(workspace, [written("letter.txt", b"Rash after ibuprofen.")])
    review = case_files.attach(workspace, workspace.review(1), [written("lab.pdf", pdf(LETTER))])
    lab = case_files.files_of(workspace, review)[1]
    entry = attachments.FileEntry("Blood <tests> & more", lab.media_type, lab.size)
    workspace.apply(review, attachments.send(review, lab.digest, entry))
    export(workspace, ExportRequest("e2b-r3", out := tmp_path / "out.xml", draft=True))
    r3_schema.assertValid(etree.parse(out))
    with Workspace(tmp_path / "receiver", create=True) as receiver:
        import_paths(receiver, [out])
        assert receiver.review(1).imported.kept["C.1.6.1"] == "true"
        message, embedded = held(receiver, 1).items()
    assert embedded == ("Blood <tests> & more", pdf(LETTER))
    assert (message[0], "Rash after ibuprofen." in view("text/xml", message[1])) == ("out.xml, report 1", True)
    export(workspace, ExportRequest("e2b-r3", out, draft=True, redactions={}))
    assert not any(each in out.read_bytes() for each in (base64.b64encode(pdf(LETTER))[:40], b"Blood"))


@given(st.binary(min_size=1), st.sampled_from([("DF", -15), ("DF", 15), ("ZL", 15), ("GZ", 31)]))
def test_an_embedded_file_is_unpacked(content, packing):
    packed = base64.encodebytes(zlib.compress(content, wbits=packing[1])).decode()
    block = {"C.1.6.1.r.2": packed, "C.1.6.1.r.2@representation": "B64", "C.1.6.1.r.2@compression": packing[0]}
    (file,) = embedded_files(Case("E2B", "1", "", kept={"C.1.6.1.r": [block]}))
    assert file.content == content


def test_pages_are_drawn_as_they_are_seen():
    fax = view("image/tiff", picture("TIFF", "red", "blue", dpi=(200, 100)))
    assert (fax.sizes, fax.draw(1, (8, 8)).getpixel((4, 4))) == ([(40, 40), (40, 40)], (0, 0, 255))
    (exif := Image.Exif())[0x0112] = 6
    assert view("image/jpeg", picture("JPEG", "red", exif=exif)).sizes == [(20, 40)]
    blank, filled = (view("application/pdf", pdf("", field=field)).draw(0, (595, 842)) for field in (" ", "Died"))
    assert blank.tobytes() != filled.tobytes()


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@given(st.sampled_from(["PNG", "TIFF", "JPEG", "PDF"]), st.integers(0, 400), st.binary(max_size=4))
def test_a_damaged_file_is_shown_or_refused_with_a_cause(kind, at, noise):
    whole = pdf(LETTER) if kind == "PDF" else picture(kind, "red")
    try:
        pages = view("image/png", whole[:at] + noise + whole[at + 4 :])
        assert pages.draw(0, (30, 30)).width in range(29, 32)
    except UserError as error:
        assert str(error).endswith(".")


@pytest.mark.both_databases
def test_two_people_who_import_at_once_get_different_case_numbers(workspace, colleague):
    def take_in(theirs, name):
        for count in range(10):
            import_records.store(theirs, [Record(Case("sheet", f"{name}{count}", "Rash."), "test")])

    threads = [Thread(target=take_in, args=each) for each in ((workspace, "A"), (colleague, "B"))]
    for act in (Thread.start, Thread.join):
        list(map(act, threads))
    year = date.today().year
    assert [workspace.review(n).case_number for n in range(1, 21)] == [f"{year}-{n:05}" for n in range(1, 21)]
    assert queue.matching(workspace, queue.QueueFilter(words=f"{year}-00007")) == [7]
    assert queue.with_ids(workspace, [f"{year}-00007", workspace.review(2).imported.id]) == [2, 7]


def test_a_new_pattern_numbers_only_new_cases_and_repeats_no_number(workspace):
    def new_under(pattern):
        workspace.change_settings(replace(workspace.settings, case_numbers=pattern))
        return workspace.review(import_records.new_case(workspace)).case_number

    assert list(map(new_under, ("PV0#", "PV##", "PV###"))) == ["PV01", "PV02", "PV003"]
    assert numbering.series("CH/{yy}/#", 2027) == "CH/27/#"
    for wrong in ("", "{YYYY}", "#-#", "{month}-#", "a b#"):
        with pytest.raises(UserError, match="pattern"):
            new_under(wrong)
    assert workspace.review(1).case_number == "PV01"
