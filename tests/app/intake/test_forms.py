import io

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from app.intake import files
from app.intake.files import ImportOptions

pdfmetrics.registerFont(UnicodeCIDFont("HYSMyeongJo-Medium"))
HEADER = (
    "03/02/2025 14:02  FROM: RIVERSIDE WARD 4  +44 20 0000 0000  TO: DRUG SAFETY UNIT  RECEIVED BY FAX SERVER 2  P.1/1"
)


class Form:
    def __init__(self):
        self.out, self.count = io.BytesIO(), 0
        self.canvas = Canvas(self.out, invariant=True)

    def print(self, x, y, text):
        self.canvas.setFont("HYSMyeongJo-Medium" if max(text) >= "가" else "Helvetica", 9)
        self.canvas.drawString(x, y, text)

    def name(self, kind):
        self.count += 1
        return f"{kind}{self.count}"

    def field(self, x, y, value, height=14, name=None, **more):
        self.canvas.acroForm.textfield(name=name or self.name("Text"), value=value, x=x, y=y - 3, height=height, **more)

    def box(self, x, y, ticked, **more):
        self.canvas.acroForm.checkbox(name=self.name("Check Box"), checked=ticked, x=x, y=y - 2, size=10, **more)

    def drawn_box(self, x, y, ticked):
        self.canvas.rect(x, y - 2, 10, 10)
        if ticked:
            self.canvas.lines([(x, y - 2, x + 10, y + 8), (x, y + 8, x + 10, y - 2)])

    def picture(self, *area):
        self.canvas.drawImage(ImageReader(Image.new("L", (8, 8), 250)), *area)

    def content(self):
        self.canvas.showPage()
        self.canvas.save()
        return self.out.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("forms") / "a.pdf"

    def read(form):
        path.write_bytes(form if isinstance(form, bytes) else form.content())
        return list(files.read([path], ImportOptions()))

    return read


def lines(items):
    return items[0].case.narrative.splitlines()


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize(
    "labels",
    [
        ("Suspect drug", "Date of death", "Reaction", "Death", "Admitted"),
        ("Médicament suspect", "Date du décès", "Effet", "Décès", "Hospitalisation"),
        ("의심약물", "사망일", "이상사례", "사망", "입원"),
    ],
)
def test_only_what_was_filled_in_is_told_and_each_with_its_printed_label(read, labels, above):
    form = Form()
    form.print(50, 800, "Report every death within one day.")
    for y, label, value in zip((740, 700, 660), labels, ("colchicine", "", "diarrhoea"), strict=False):
        form.print(50, y + 14 * above, f"{label} :")
        form.field(50 if above else 170, y, value)
    for x, label, ticked in zip((50, 200), labels[3:], (False, True), strict=True):
        form.box(x, 600, ticked)
        form.print(x + 14, 600, label)
    found = read(form)
    assert lines(found) == [f"{labels[0]}: colchicine", f"{labels[2]}: diarrhoea", f"☐ {labels[3]}", f"☒ {labels[4]}"]
    assert found[0].case.notes == {"Printed on the form": "Report every death within one day."}


@settings(max_examples=25)
@given(st.lists(st.booleans(), min_size=3, max_size=3).filter(any), st.booleans(), st.booleans(), st.booleans())
def test_a_tick_belongs_to_its_own_label(read, ticks, label_first, in_a_row, drawn):
    form, labels = Form(), ("Died", "Disabled", "Recovered")
    for at, (label, ticked) in enumerate(zip(labels, ticks, strict=True)):
        x, y = (50 + 75 * at, 600) if in_a_row else (50, 600 - 14 * at)
        form.print(x if label_first else x + 14, y, label)
        (form.drawn_box if drawn else form.box)(x + 50 if label_first else x, y, ticked)
    assert lines(read(form)) == [f"{'☐☒'[ticked]} {label}" for label, ticked in zip(labels, ticks, strict=True)]


@pytest.mark.parametrize("style", ["box first", "word first", "grid", "drawn"])
@pytest.mark.parametrize(
    ("died", "admitted", "yes", "no"),
    [("Patient died", "Admitted", "Yes", "No"), ("Décès", "Admis", "Oui", "Non"), ("사망", "입원", "예", "아니오")],
)
def test_a_yes_or_no_answers_its_question(read, style, died, admitted, yes, no):
    form = Form()
    for y, question, answer in ((600, died, no), (580, admitted, yes)):
        form.print(50, y, f"{question}?")
        for x, word in ((200, yes), (260, no)):
            (form.drawn_box if style == "drawn" else form.box)(x, y, word == answer)
            if style != "grid" or y == 600:
                form.print(*{"grid": (x, 618), "word first": (x - 32, y)}.get(style, (x + 14, y)), word)
    assert lines(read(form))[-2:] == [f"{died}: {no}", f"{admitted}: {yes}"]


def test_radio_buttons_lists_and_tool_tips_need_no_print(read):
    form = Form()
    for x, value in ((50, "Yes"), (100, "No")):
        form.canvas.acroForm.radio(name="r1", tooltip="Patient died", value=value, selected=value == "No", x=x, y=700)
    form.canvas.acroForm.choice(name="Outcome", value="2", options=[("Fatal", "1"), ("Recovered", "2")], x=50, y=600)
    form.box(50, 500, True, tooltip="Life-threatening")
    form.field(50, 400, "lithium", name="suspect_drug")
    assert lines(read(form)) == [
        "Patient died: No",
        "Outcome: Recovered",
        "☒ Life-threatening",
        "suspect drug: lithium",
    ]


def test_a_tick_keeps_its_heading_and_all_lines_of_its_label(read):
    form = Form()
    form.print(50, 700, "Medical history")
    for y, label, ticked in ((685, "Asthma", False), (670, "Stroke", True)):
        form.box(50, y, ticked)
        form.print(64, y, label)
    form.print(50, 620, "Seriousness")
    form.box(50, 600, False)
    form.print(64, 600, "Caused or prolonged")
    form.print(64, 590, "a stay in hospital")
    assert lines(read(form)) == [
        "☐ Asthma",
        "Medical history: Stroke",
        "Seriousness",
        "☐ Caused or prolonged a stay in hospital",
    ]


def test_one_printed_line_may_label_several_fields(read):
    form = Form()
    form.print(50, 700, "Age: ____________________ Sex: ____________________")
    form.field(72, 700, "40", width=90)
    form.field(195, 700, "female", width=90)
    form.print(50, 600, "[  ] Fatal [  ] Recovered")
    form.box(50, 600, False)
    form.box(85, 600, True)
    assert lines(read(form)) == ["Age: 40", "Sex: female", "☐ Fatal", "☒ Recovered"]


def test_a_blank_form_is_refused_and_a_tick_without_a_label_is_named(read):
    form = Form()
    form.box(50, 600, False)
    form.print(64, 600, "Patient died")
    assert "none of its fields filled in" in read(form)[0].cause
    form = Form()
    form.box(50, 600, True)
    form.field(50, 400, "Rash.")
    assert read(form)[0].warnings == ("Pages with ticks whose labels could not be read: 1.",)


def test_a_letter_with_a_field_keeps_its_text(read):
    form, told = Form(), ["Dear colleague, our patient began clozapine in spring and was well until the summer."] * 2
    for at, line in enumerate([*told, "She died in August."]):
        form.print(50, 700 - 14 * at, line)
    form.print(50, 500, "Signed")
    form.field(120, 500, "")
    assert lines(read(form)) == [*told, "She died in August."]


def test_the_cioms_form_is_known_by_its_fields(shared, read):
    case = read((shared / "inbox/faults/cioms_died.pdf").read_bytes())[0].case
    assert (case.seriousness, case.patient.age.amount, len(case.drugs)) == ({"death": True}, 67, 2)
    assert "none of its fields" in read((shared / "inbox/formats/real/cioms_form_blank.pdf").read_bytes())[0].cause


@pytest.mark.parametrize("area", [(0, 0, 595, 842), (0, 400, 595, 380), (40, 560, 500, 200)])
@pytest.mark.parametrize("grouped", [False, True])
def test_a_scan_under_a_fax_header_is_never_taken_for_its_header(read, area, grouped):
    form = Form()
    for y in (825, 812, 15):
        form.print(10, y, HEADER)
    form.picture(*area)
    content = form.content()
    if grouped:
        source, packed, out = pypdfium2.PdfDocument(content), pypdfium2.PdfDocument.new(), io.BytesIO()
        page = packed.new_page(595, 842)
        page.insert_obj(source.page_as_xobject(0, packed).as_pageobject())
        page.gen_content()
        packed.save(out)
        content = out.getvalue()
    (record,) = read(content)
    assert (record.case.narrative, [each.read for each in record.case.scans]) == ("", ["nothing"])


def test_text_beside_a_picture_is_read_and_a_large_picture_is_named(read):
    for area, unread in (((50, 780, 60, 40), []), ((50, 100, 500, 300), ["nothing"])):
        form = Form()
        form.print(50, 600, "Rash after cefaclor, see below.")
        form.picture(*area)
        (record,) = read(form)
        assert record.case.narrative == "Rash after cefaclor, see below."
        assert [each.read for each in record.case.scans] == unread


def test_a_box_takes_the_label_above_it_where_none_is_beside_it(read):
    form = Form()
    form.field(50, 740, "colchicine", tooltip="Suspect drug")
    for x, label in ((50, "Admitted"), (170, "Death")):
        form.print(x, 616, label)
        form.box(x + 8, 600, label == "Death")
    assert lines(read(form)) == ["Suspect drug: colchicine", "☐ Admitted", "☒ Death"]


def test_drawn_boxes_are_read_on_a_form_that_also_has_fields(read):
    form = Form()
    form.field(50, 740, "colchicine", tooltip="Suspect drug")
    for y, label in ((640, "Admitted"), (620, "Death"), (600, "Disabled")):
        form.drawn_box(50, y, label == "Death")
        form.print(64, y, label)
    form.box(50, 600, True)
    assert lines(read(form)) == ["Suspect drug: colchicine", "☐ Admitted", "☒ Death", "☒ Disabled"]
