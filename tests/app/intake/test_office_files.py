"""The files in `saved/` hold invented reports, and were saved by LibreOffice."""

import random
import struct
import zipfile
import zlib
from pathlib import Path

import pytest
from hwpkit import cfb

from app.case.records import Failure
from app.intake import empty_fields, files, viewing
from app.intake.files import ImportOptions
from app.io import limits
from tests.app.intake.test_documents import word, zipped

SAVED = Path(__file__).with_name("saved")
KOREAN = "68세 여성, 와파린 복용 후 사망함."


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("office")


@pytest.fixture(scope="module")
def read(folder):
    def read(name, content=None):
        (folder / name).write_bytes((SAVED / name).read_bytes() if content is None else content)
        return list(files.read([folder / name], ImportOptions()))

    return read


def compound(folder, tree):
    """A dictionary in it is a storage."""
    entries = {}

    def add(name, content, kind):
        number = len(entries)
        stream = None if isinstance(content, dict) else content
        none = cfb.NOSTREAM
        entries[number] = cfb.DirEntryOut(
            name, kind, 1, none, none, none, bytes(16), bytes(4), bytes(8), bytes(8), stream
        )
        last = None
        for inner, held in content.items() if stream is None else ():
            child = add(inner, held, 1 if isinstance(held, dict) else 2)
            setattr(entries[number if last is None else last], "child" if last is None else "right", child)
            last = child
        return number

    add("Root Entry", tree, 5)
    cfb.dump(entries, folder / "compound")
    return (folder / "compound").read_bytes()


def properties(header, values, **storages):
    kinds = {key: 0x1F if isinstance(value, str) else 0x102 for key, value in values.items()}
    table = b"".join(struct.pack("<HH12x", kind, key) for key, kind in kinds.items())
    streams = {
        f"__substg1.0_{key:04X}{kinds[key]:04X}": value.encode("utf-16-le") if isinstance(value, str) else value
        for key, value in values.items()
    }
    return {"__properties_version1.0": bytes(header) + table, **streams, **storages}


def message(subject, body, *attached, header=32, more=None):
    storages = {f"__attach_version1.0_#{at:08X}": each for at, each in enumerate(attached)}
    values = {0x1A: "IPM.Note", 0x37: subject, 0x1000: body, 0xC1A: "Dr Ott", 0xC1F: "ott@example.org"}
    return properties(header, values | (more or {}), **storages)


def attachment(name, content):
    return properties(8, {0x3707: name, 0x3701: content})


def hwp(folder, *paragraphs, flags=1):
    def record(tag, body):
        return struct.pack("<I", tag | len(body) << 20) + body

    raw = b"".join(record(0x42, bytes(22)) + record(0x43, f"{text}\r".encode("utf-16-le")) for text in paragraphs)
    header = b"HWP Document File".ljust(32, b"\0") + struct.pack("<II", 0x05000300, flags)
    return compound(folder, {"FileHeader": header, "BodyText": {"Section0": zlib.compress(raw, wbits=-15)}})


def hwpx(text, manifest="<manifest/>"):
    section = f'<s xmlns:hp="http://www.hancom.co.kr/hwpml/2011/paragraph"><hp:p><hp:run><hp:t>{text}</hp:t></hp:run></hp:p></s>'
    return zipped({"Contents/section0.xml": section, "META-INF/manifest.xml": manifest})


def rtf_box(result, default=0):
    data = rf"{{\*\formfield{{\fftype1\ffres{result}\fftypetxt0{{\*\ffname Check1}}\ffdefres{default}}}}}"
    return rf"{{\field\flddirty{{\*\fldinst {{\rtlch FORMCHECKBOX }}{{{{\*\datafield 6500}}{data}}}}}{{\fldrslt }}}}"


RTF = (
    r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fswiss\fcharset0 Arial;}{\f3\froman\fcharset2{\*\panose 05}Symbol;}"
    r"{\f9\fnil\fcharset129 Batang;}}\f0 Fentanyl 25 {\rtlch\f3 m}g/h, hospitalis\'e9. {\f9\'b9\'df\'c1\'f8}\par "
    rf"{rtf_box(25)} Patient died\par {rtf_box(1)} Life-threatening\par {rtf_box(25, 1)} Admitted\par "
    r"{\deleted\revauthdel1 She died.}{\shp{\*\shpinst{\shptxt {\f0 INR was 7.\par}}}}}"
).encode()


@pytest.mark.parametrize("name", ["ward_sheet.xls", "ward_sheet.ods"])
def test_an_old_or_open_workbook_gives_the_cases_of_an_xlsx(read, name):
    cases = [record.case for record in read(name)]
    assert not read(name)[0].warnings
    assert cases == [record.case for record in read("ward_sheet.xlsx")]
    assert [(len(case.drugs), case.seriousness["death"]) for case in cases] == [(2, False), (1, True)]
    assert files.preview(SAVED / name, ImportOptions()).columns["Died"] == "death"


@pytest.mark.parametrize("name", ["formats.xlsx", "formats.xls", "formats.ods"])
def test_a_date_has_no_day_where_its_cell_shows_none_and_a_number_keeps_its_zeros(name):
    assert [[row[0], *row[3:]] for row in files.preview(SAVED / name, ImportOptions()).rows] == [
        ["00007", "2024-03", "2024-03-01", "1950", "2024-04-01"],
        ["00008", "2023-11", "2024-02", "1961-01-01", "2024-04-01"],
        ["9", "2022-05", "2022-05", "", "1961-01"],
    ]


def test_an_open_workbook_may_give_the_format_to_a_whole_column(read):
    with zipfile.ZipFile(SAVED / "formats.ods") as package:
        parts = {name: package.read(name) for name in package.namelist()}
    by_column = parts["content.xml"].replace(b' table:style-name="ce2"', b"")
    column = b'"16384" table:default-cell-style-name='
    parts["content.xml"] = by_column.replace(column + b'"Default"', column + b'"ce2"')
    assert read("a.ods", zipped(parts))[0].case.drugs[0].dosages[0].start == "2024-03"


@pytest.mark.parametrize(
    ("name", "limit"),
    [("ward_sheet.xls", "WORKBOOK_CELLS"), ("ward_sheet.ods", "WORKBOOK_CELLS"), ("a.rtf", "MARKUP_BYTES")],
)
def test_a_file_past_its_limit_is_refused(read, monkeypatch, name, limit):
    monkeypatch.setattr(limits, limit, 10)
    assert "more than" in read(name, RTF if name == "a.rtf" else None)[0].cause


def test_an_old_word_form_keeps_its_ticks_and_choices(read):
    assert read("ward_form.doc")[0].case.narrative.splitlines() == [
        "Suspect drug: fentanyl 25 µg/h",
        "Effet : dépression respiratoire. 호흡 억제",
        "☐ Patient died",
        "☒ Life-threatening",
        "Outcome: Recovered",
        "Age\t71 years",
        "Sex\tF",
    ]
    assert read("tracked.doc")[0].case.narrative == "Dose 50 µg daily\n☐ Death\nWell."


@pytest.mark.parametrize(
    ("table", "left"),
    [
        ("Drug\tdigoxin\nDate of death\t\nPatient died\t\nIf the patient died, give the cause\t__", "Drug\tdigoxin"),
        ("Age\t70\tDate du décès\t", "Age\t70"),
        ("Drug\tDate of death\tReaction\ndigoxin\t\tnausea", "Drug\tReaction\ndigoxin\tnausea"),
        ("사망일\n\n의심약물\n와파린", "\n의심약물\n와파린"),
        *(
            (text, text.replace("\t\n", "\n").rstrip())
            for text in (
                "Outcome\tDied\nComments\tnone",
                "Outcome\tWhen\nDied\t",
                "12 March\tMr Roy\tDied\t",
                "She died that night.\t",
                "Outcome:\nDied\t",
                "Cause of death\n\nHeart failure",
            )
        ),
    ],
)
def test_only_the_label_of_an_empty_cell_is_taken_out(table, left):
    assert empty_fields.removed(table) == left


@pytest.mark.parametrize("name", ["a.rtf", "a.DOC"])
def test_rich_text_keeps_ticks_signs_and_text_boxes_and_not_what_was_struck_out(read, name):
    (record,) = read(name, RTF)
    assert list(filter(None, record.case.narrative.splitlines())) == [
        "Fentanyl 25 µg/h, hospitalisé. 발진",
        "☐ Patient died",
        "☒ Life-threatening",
        "☒ Admitted",
        "INR was 7.",
    ]
    assert "☒ Admitted" in viewing.view(record.originals[0].media_type, record.originals[0].content)


@pytest.mark.parametrize("name", ["a.rtf", "a.doc"])
@pytest.mark.parametrize("before", [b"\xef\xbb\xbf", b"\r\n"])
def test_rich_text_may_open_with_a_byte_order_mark_or_an_empty_line(read, name, before):
    assert read(name, before + RTF)[0].case == read(name, RTF)[0].case


def test_rich_text_that_lost_its_ticks_is_refused(read):
    lost = rb"{\rtf1{\field{\*\fldinst { FORMCHECKBOX }}{\fldrslt {}}} Patient died}"
    assert "without its ticks" in read("a.rtf", lost)[0].cause


def test_hangul_documents_are_read_and_protected_ones_refused_as_such(read, folder, monkeypatch):
    assert (
        read("a.hwp", hwp(folder, KOREAN, "용량\t\u0fa0\0\u0100   \t5 mg"))[0].case.narrative == f"{KOREAN}\n용량\t5 mg"
    )
    assert read("a.hwpx", hwpx(KOREAN))[0].case.narrative == KOREAN
    for content in (hwp(folder, KOREAN, flags=3), hwp(folder, KOREAN, flags=5), hwpx("", "<encryption-data/>")):
        assert "protected Hangul document" in read("a.hwp", content)[0].cause
    monkeypatch.setattr(limits, "MARKUP_BYTES", 100)
    assert "more than" in read("a.hwp", hwp(folder, "가" * 1000))[0].cause


def test_an_outlook_message_is_one_case_with_its_attachments_and_a_forwarded_message(read, folder):
    forwarded = properties(8, {}, **{"__substg1.0_3701000D": message("첨부", KOREAN, header=24)})
    letter = attachment("lettre é.docx", word("<w:p><w:r><w:t>INR à 7.</w:t></w:r></w:p>"))
    (record,) = read("a.msg", compound(folder, message("Déclaration", "Voir le courrier.\r\n", letter, forwarded)))
    assert record.case.narrative.split("\n\n") == ["Déclaration", "Voir le courrier.", "INR à 7.", "첨부", KOREAN]
    assert "ott@example.org" in record.case.notes["E-mail from"]
    assert [each.name for each in record.originals[:2]] == ["a.msg", "lettre é.docx"]
    assert "Subject: Déclaration" in viewing.view(record.originals[0].media_type, record.originals[0].content)


def test_an_encrypted_outlook_message_is_named(read, folder):
    assert "encrypted" in read("a.msg", compound(folder, message("x", "x", more={0x1A: "IPM.Note.SMIME"})))[0].cause


def damaged(content, seed):
    chance, data = random.Random(seed), bytearray(content)
    for _ in range(chance.choice((1, 3, 20))):
        data[chance.randrange(len(data))] = chance.choice((0, 255, 123, 92, chance.randrange(256)))
    return bytes(data[: chance.randrange(1, len(data))] if seed % 5 == 0 else data)


@pytest.mark.parametrize("name", ["ward_form.doc", "formats.xls", "formats.ods", "a.rtf", "a.hwp", "a.hwpx", "a.msg"])
def test_a_damaged_file_gives_cases_or_a_failure_that_names_it(read, folder, name):
    made = {
        "a.rtf": RTF,
        "a.hwp": hwp(folder, KOREAN),
        "a.hwpx": hwpx(KOREAN),
        "a.msg": compound(folder, message("Rash", "After cefaclor.", attachment("a.txt", b"Hives."))),
    }
    content = made.get(name) or (SAVED / name).read_bytes()
    found = [item for seed in range(60) for item in read(name, damaged(content, seed))]
    failures = [item for item in found if isinstance(item, Failure)]
    assert len(found) >= 60
    assert all(item.origin.startswith(name) and item.cause.endswith(".") for item in failures)
