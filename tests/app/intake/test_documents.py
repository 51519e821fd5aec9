import io
import zipfile
from email.message import EmailMessage

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from app.case.records import Failure, Record
from app.intake import files
from app.intake.files import ImportOptions
from app.io import limits

TEXT = "Patiente de 64 ans, sous warfarine.\nHospitalisée pour méléna, puis décédée."


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")

    def read(name, content):
        (folder / name).write_bytes(content)
        return list(files.read([folder / name], ImportOptions()))

    return read


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def word(body, prologue=""):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return zipped({"word/document.xml": f'{prologue}<w:document xmlns:w="{namespace}">{body}</w:document>'})


def pdf(*pages, field=None, **options):
    """A page of None is a scan, with a fax machine's stamp."""
    out = io.BytesIO()
    canvas = Canvas(out, invariant=True, **options)
    for text in pages:
        if text is None:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 595, 842)
        for number, line in enumerate((text or "Fax 1/1").splitlines()):
            canvas.drawString(50, 800 - 20 * number, line)
        if field:
            canvas.acroForm.textfield(name="outcome", value=field, x=50, y=500, width=300)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def mail(body, **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "ward@example.org", "Décès"
    message.set_content(body, **options)
    return message


def workbook():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["id", "narrative"])
    book.active.append([1, "Rash."])
    book.save(out)
    return out.getvalue()


def test_the_same_text_is_the_same_case_however_it_comes(read):
    (pasted,) = files.read_pasted(TEXT)
    assert pasted.case.narrative == TEXT
    paragraphs = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in TEXT.splitlines())
    ways = {
        f"{codec}.txt": f"{TEXT}\n".replace("\n", "\r\n").encode(codec) for codec in ("utf-8-sig", "utf-16", "cp1252")
    }
    for name, content in (ways | {"a.docx": word(paragraphs), "a.pdf": pdf(TEXT)}).items():
        assert [record.case for record in read(name, content)] == [pasted.case], name


@pytest.mark.parametrize("text", ["사망", "똠얌꿍을 먹고 입원", "Warfarin 5 mg, 환자 사망"])
def test_a_short_korean_text_is_read(read, text):
    assert read("a.txt", text.encode("cp949"))[0].case.narrative == text


@pytest.mark.parametrize("text", ["Fever of 102°F.", "He didn’t wake up.", "Took 50 µg.", "décès", "Café-au-lait."])
def test_a_short_western_text_is_not_taken_for_korean(read, text):
    assert read("a.txt", text.encode("cp1252"))[0].case.narrative == text


@pytest.mark.parametrize(
    "text", ["Age\t64\nSex\tF\nNarrative\tShe died.\nDrug\twarfarin", "Rash, fever, cough\nThen, later, death"]
)
def test_a_typed_form_is_one_report_and_no_table(read, text):
    assert [record.case.narrative for record in read("a.txt", text.encode())] == [text]


def test_word_gives_what_the_page_shows(read):
    run = "<w:r><w:t>{}</w:t></w:r>".format
    body = (
        f"<w:p><w:del>{run('recovered')}</w:del><w:ins>{run('died')}</w:ins></w:p>"
        f"<w:tbl><w:tr><w:tc><w:p>{run('Dose')}</w:p></w:tc>"
        f'<w:tc><w:p>{run("50 ")}<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>{run("g")}</w:p></w:tc>'
        "</w:tr></w:tbl>"
        f'<w:p><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>{run("Fatal")}</w:p>'
    )
    assert read("a.docx", word(body))[0].case.narrative == "died\nDose\t50 µg\n☒Fatal"


def test_a_pdf_gives_its_form_fields_and_names_its_scanned_pages(read):
    assert "The patient died" in read("a.pdf", pdf("Outcome:", field="The patient died"))[0].case.narrative
    (record,) = read("a.pdf", pdf(TEXT, None))
    assert record.case.narrative == f"{TEXT}\n\nFax 1/1"
    assert [(each.page, each.read) for each in record.case.scans] == [(1, "nothing")]


def test_an_e_mail_and_its_attachments(read):
    message = mail("<style>p {}</style><p>Elle est d&eacute;c&eacute;d&eacute;e.</p><p>Hb &lt; 7</p>", subtype="html")
    message.add_attachment(pdf(TEXT), "application", "pdf", filename="lettre.pdf")
    message.add_attachment(b"...", "image", "jpeg", filename="photo.jpg")
    message.add_attachment(mail("환자 사망", charset="euc-kr"))
    (whole,) = read("a.eml", message.as_bytes())
    assert whole.case.narrative == f"Décès\n\nElle est décédée.\nHb < 7\n\n{TEXT}\n\nDécès\n\n환자 사망"
    assert whole.case.notes["E-mail from"] == "ward@example.org"
    assert whole.case.notes["Attachments that were not read"] == "photo.jpg"
    assert [each.name for each in whole.originals] == ["a.eml", "lettre.pdf", "photo.jpg", "forwarded.eml"]


def test_the_subject_of_an_e_mail_without_a_body_is_kept(read):
    message = mail("")
    message.add_attachment(pdf(TEXT), "application", "pdf", filename="lettre.pdf")
    assert [record.case.narrative for record in read("a.eml", message.as_bytes())] == [f"Décès\n\n{TEXT}"]


REFUSED = {
    "locked.pdf": (pdf(TEXT, encrypt="secret"), "password"),
    "wrong.pdf": (b"Rash.", "not a PDF"),
    "empty.csv": (b"", "empty"),
    "header.csv": (b"id,narrative\n", "no reports"),
    "blank.txt": (b" \n", "no text"),
    "old.xls": (b"...", "Save it as .xlsx"),
    "locked.xlsx": (b"\xd0\xcf\x11\xe0...", "password"),
    "wrong.xlsx": (word(""), "not an Excel workbook"),
    "entities.docx": (word("<w:t>&a;</w:t>", '<!DOCTYPE d [<!ENTITY a "b">]>'), "entities"),
    "cut.zip": (zipped({"a.txt": TEXT})[:-30], "damaged"),
    "deep.zip": (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"a.txt": TEXT})})})}), "nested"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(read, name):
    content, cause = REFUSED[name]
    (failure,) = read(name, content)
    assert cause in failure.cause


def test_a_zip_is_refused_by_its_unpacked_size(read, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", limits.MB)
    (failure,) = read("a.zip", zipped({"a.txt": "a" * (limits.MB + 1)}))
    assert "more than 1 MB" in failure.cause


def test_a_folder_is_read_past_its_bad_files(tmp_path):
    (folder := tmp_path / "in" / "march").mkdir(parents=True)
    for name, text in {"a.pdf": "broken", "b.txt": "Rash.", "~$c.docx": "lock", ".DS_Store": "x"}.items():
        (folder / name).write_text(text)
    items = files.read([tmp_path / "in", tmp_path / "gone.csv"], ImportOptions())
    found = {item.origin: type(item) for item in items}
    assert found == {"gone.csv": Failure, "in/march/a.pdf": Failure, "in/march/b.txt": Record}


SOUND = {
    "a.docx": word("<w:p><w:t>Rash.</w:t></w:p>"),
    "a.xlsx": workbook(),
    "a.pdf": pdf(TEXT),
    "a.eml": mail(TEXT).as_bytes(),
    "a.zip": zipped({"a.csv": "id,narrative\n1,Rash."}),
}


@given(st.sampled_from(list(SOUND)), st.floats(0, 1), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_gives_a_case_or_a_cause(read, name, place, noise):
    at = int(place * len(SOUND[name]))
    assert read(name, SOUND[name][:at] + noise + SOUND[name][at + len(noise) :])


def test_an_e_mails_table_keeps_its_rows_and_its_boxes_their_ticks(read):
    rows = (("Admitted", "Death", "Disabled"), ("", "Yes", "No"))
    table = "".join("<tr>\n" + "".join(f"<td><p>{cell}</p></td>\n" for cell in row) + "</tr>" for row in rows)
    boxes = '<input type="checkbox"> Rash<br><input type="checkbox" checked> Fever<br>Drug: <input value="codeine">'
    (record,) = read("a.eml", mail(f"<p>See below.</p><table>{table}</table>{boxes}", subtype="html").as_bytes())
    expected = ["See below.", "Admitted\tDeath\tDisabled", "\tYes\tNo", "☐ Rash", "☒ Fever", "Drug: codeine"]
    assert record.case.narrative.splitlines()[2:] == expected
