import io
import random
from email.message import EmailMessage
from functools import partial
from xml.sax.saxutils import escape

import pytest
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfdoc import PDFArray, PDFStream, PDFString
from reportlab.pdfgen.canvas import Canvas

from app.assessment import facts
from app.case.model import UNREAD_BOXES, Case, Dosage, Drug, Patient, Reaction, Report
from app.export.cioms import write_cioms
from app.intake import files, printed_words, viewing
from app.intake.files import ImportOptions
from app.operations import analyse_cases, import_files
from app.review import checks
from app.review.serious_signs import serious_signs
from app.settings import Settings
from inference.analysis import Quantity
from tests.app.export.test_cioms import signed
from tests.app.intake.test_documents import word
from tests.app.intake.test_forms import Form
from tests.app.intake.test_office_files import SAVED, damaged

TEMPLATES = "http://www.xfa.org/schema/xfa-template/3.3/"


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.pdf", **options):
        (tmp_path / name).write_bytes(content)
        return list(files.read([tmp_path / name], ImportOptions(**options)))

    return read


def mg(amount):
    return Quantity(amount, "mg", "administration")


def fillable(*pages):
    """A page is its fields by name, or its printed text."""
    form = Form()
    for number, page in enumerate(pages):
        if number:
            form.canvas.showPage()
        if isinstance(page, str):
            form.print(50, 700, page)
            continue
        for at, (name, value) in enumerate(page.items()):
            if isinstance(value, bool):
                form.canvas.acroForm.checkbox(name=name, checked=value, x=50, y=800 - 18 * at, size=10)
            else:
                form.field(50, 800 - 18 * at, value, name=name, maxlen=0)
    return form.content()


def xfa(template, data, whole=False):
    out = io.BytesIO()
    canvas = Canvas(out, invariant=True)
    canvas.drawString(50, 700, "Please wait... If this message is not eventually replaced, your viewer cannot show it.")
    packets = {
        "preamble": '<xdp:xdp xmlns:xdp="http://ns.adobe.com/xdp/">',
        "template": f'<template xmlns="{TEMPLATES}"><subform name="f">{template}</subform></template>',
        "datasets": f'<datasets xmlns="http://www.xfa.org/schema/xfa-data/1.0/"><data><f>{data}</f></data></datasets>',
        "postamble": "</xdp:xdp>",
    }

    def stream(text):
        return canvas._doc.Reference(PDFStream(content=text.encode(), filters=[]))

    parts = [each for name, text in packets.items() for each in (PDFString(name), stream(text))]
    canvas.acroForm.extras["XFA"] = stream("".join(packets.values())) if whole else PDFArray(parts)
    canvas._doc.Catalog.__NoDefault__ = [*canvas._doc.Catalog.__NoDefault__, "NeedsRendering"]
    canvas._doc.Catalog.NeedsRendering = "true"
    canvas.showPage()
    canvas.save()
    return out.getvalue()


def xfa_field(name, caption="", ui="textEdit", more=""):
    return (
        f'<field name="{name}"><ui><{ui}/></ui><caption><value><text>{caption}</text></value></caption>{more}</field>'
    )


def as_xfa(values):
    template = "".join(xfa_field(n, ui="checkButton" if isinstance(v, bool) else "textEdit") for n, v in values.items())
    data = "".join(f"<{n}>{int(v) if isinstance(v, bool) else escape(v)}</{n}>" for n, v in values.items())
    return xfa(template, data)


CIOMS = {
    "Initials": "AB",
    "Day": "04",
    "Month": "05",
    "Year": "1951",
    "Age": "73",
    "Sex": "F",
    "Description": "Collapsed at home with a brain bleed.",
    "Check1": True,
    "Check2": False,
    "Suspect_Drugs": "#1) Eliquis (apixaban) 5 mg tablets\n#2) aspirin",
    "Daily_Doses": "#1) 5 mg twice daily #2) 150 mg",
    "Routes_of_Admin": "oral\noral",
    "Indications": "atrial fibrillation",
    "Therapy": "#1) 13/01/2025 - 03/02/2025\n#2) Mar 2020 / ongoing",
    "Concomitant": "ramipril, metformin",
    "Control": "XY-77",
    "Date_Rec": "14-Feb-2025",
}


def test_cioms_fills_the_case_and_each_drug_keeps_its_own_values(read):
    (record,) = read(fillable(CIOMS))
    case = record.case
    assert (case.id, case.narrative, case.seriousness) == ("XY-77", CIOMS["Description"], {"death": True})
    assert case.patient == Patient(initials="AB", birth_date="1951-05-04", age=Quantity(73, "a"), sex="female")
    assert (case.report.received, case.report.day_zero, record.warnings) == ("2025-02-14", None, ())
    roles = {
        "Eliquis (apixaban)": "suspect",
        "aspirin": "suspect",
        "ramipril": "concomitant",
        "metformin": "concomitant",
    }
    assert {drug.name: drug.role for drug in case.drugs} == roles
    (first,), (second,) = (drug.dosages for drug in case.drugs[:2])
    assert (first.dose, first.interval, first.start, first.end) == (
        mg(5),
        Quantity(12, "h"),
        "2025-01-13",
        "2025-02-03",
    )
    # A day's total is no dose, and one indication for two drugs is nobody's.
    assert (second.dose, second.text, second.start, second.route) == (None, "150 mg (daily total)", "2020-03", "oral")
    assert (case.drugs[0].indication, case.notes["Indication"]) == (None, "atrial fibrillation")


MEDWATCH = [
    ("PatientIdentifier", "patID", "CD"),
    ("AgeValue", "patAge", "18"),
    ("AgeMonths", "ageMons", True),
    ("AgeYears", "ageYrs", False),
    ("SexM", "sexM", True),
    ("WeightValue", "patWeight", "11.5"),
    ("WeightKG", "weightKG", True),
    ("LifeThreaten", "lifeThr", True),
    ("Hospital", "hospital", False),
    ("EventDate", "dateAdvEvent", "03/04/2025"),
    ("DescEvent", "advEvDesc", "Stopped breathing."),
    ("Prod1Name", "prodName1", "morphine"),
    ("Prod1Strength", "prodStr1", "10"),
    ("Prod1Dose", "dose1", "500"),
    ("Prod1DoseUnit", "doseUnit1", "MICROGRAM(S) - UGM"),
    ("Prod1Freq", "freq1", "BID"),
    ("Prod1TherapyStartDate", "start1Date", "01-MAR-2025"),
    ("Prod1ReappearYes", "reappear1Yes", True),
    ("Occupation", "repOccupation", "Pharmacist"),
]


def medwatch(edition, died=False):
    return {names[edition]: names[2] for names in MEDWATCH} | {("Death", "death")[edition]: died}


@pytest.mark.parametrize("died", [False, True])
@pytest.mark.parametrize("as_data", [False, True])
@pytest.mark.parametrize("edition", [0, 1], ids=["3500", "3500A"])
def test_medwatch_fills_the_case_from_fields_or_from_xfa_data(read, edition, as_data, died):
    values = medwatch(edition, died)
    named = {f"topmostSubform[0].Page1[0].{name}[0]": value for name, value in values.items()}
    advice = "Advice about Voluntary Reporting. Report when the patient died or was admitted."
    (record,) = read(as_xfa(values) if as_data else fillable(named, advice))
    case, (drug,) = record.case, record.case.drugs
    assert (case.narrative, case.sections, case.report.onset) == ("Stopped breathing.", {}, "2025-03-04")
    assert case.seriousness == {"life_threatening": True} | ({"death": True} if died else {})
    assert case.patient == Patient(initials="CD", age=Quantity(18, "mo"), sex="male", weight=Quantity(11.5, "kg"))
    (dosage,) = drug.dosages
    assert (drug.name, dosage.dose.amount, dosage.dose.unit, dosage.start) == ("morphine", 500, "ug", "2025-03-01")
    assert (case.assessments[0].rechallenge, case.reporter.qualification) == ("recurred", "pharmacist")


def test_a_letter_behind_a_known_form_is_part_of_its_case(read):
    more = {"T.Table1[0].Row3[0].Prod3[0]": "ibuprofen", "T.SecG_Reporter[0].Country[0]": "UNITED STATES"}
    (record,) = read(fillable(medwatch(0) | more, "The child died two days later."))
    assert record.case.narrative == "The child died two days later.\n\nStopped breathing."
    assert ([drug.role for drug in record.case.drugs], record.case.reporter.country) == (
        ["suspect", "concomitant"],
        "US",
    )


@pytest.mark.parametrize("make", [fillable, as_xfa])
@pytest.mark.parametrize("values", [CIOMS, medwatch(0), medwatch(1), {"Drug": "", "Died": False}])
def test_a_blank_form_is_refused_as_blank(read, make, values):
    (failure,) = read(make({name: type(value)() for name, value in values.items()}))
    assert "blank form" in failure.cause


XFA_TEMPLATE = (
    xfa_field("a", "Suspect drug", more='<bind match="dataRef" ref="$.report.product"/>')
    + xfa_field("b", "Outcome", "choiceList", "<items><text>Fatal</text><text>Recovered</text></items>"
                '<items save="1"><text>1</text><text>2</text></items>')
    + xfa_field("c", "Patient died", "checkButton", "<items><text>on</text><text>off</text></items>")
    + "<draw><value><text>Admitted to hospital?</text></value></draw>"
    + f'<exclGroup name="d">{xfa_field("y", "Yes", "checkButton", "<items><text>7</text></items>")}</exclGroup>'
    + xfa_field("e", "What happened")
    + xfa_field("g", "Photograph", "imageEdit")
)  # fmt: skip
XFA_DATA = (
    "<report><product>céfazoline</product></report><b>2</b><c>off</c><d>7</d><g>AAAA</g>"
    '<e><body xmlns="http://www.w3.org/1999/xhtml"><p>Hives.</p><p>Then <b>shock</b>.</p></body></e>'
)


@pytest.mark.parametrize("whole", [False, True])
def test_any_xfa_form_gives_each_answer_with_its_label(read, whole):
    (record,) = read(xfa(XFA_TEMPLATE, XFA_DATA, whole))
    assert record.case.narrative.splitlines() == [
        "Suspect drug: céfazoline",
        "Outcome: Recovered",
        "☐ Patient died",
        "Admitted to hospital: Yes",
        "What happened: Hives.",
        "Then shock.",
    ]
    assert (record.case.drugs[0].name, facts.died(record.case)) == ("céfazoline", False)
    assert viewing.view(record.originals[0].media_type, record.originals[0].content) == record.case.narrative


def own(*cases):
    out = io.BytesIO()
    write_cioms(map(signed, cases), out, Settings(organisation="Riverside"), False)
    return out.getvalue()


def test_caselights_own_forms_come_back_as_their_cases(read):
    story = " ".join(f"On day {day} she was seen again by her doctor and felt no better." for day in range(150))
    regimens = (
        Dosage(mg(20), Quantity(1, "d"), "2024-01-03", "2024-02-18", route="oral"),
        Dosage(mg(2.5), start="2024-03"),
    )
    first = Case(
        "text",
        "FR-1",
        f"{story} Then she died.",
        report=Report(day_zero="2024-03-05", country="FR"),
        patient=Patient(initials="PK", age=Quantity(74, "a"), sex="female", death_date="2024-03-04"),
        reactions=(
            Reaction("rectal bleeding", start="2024-02-18", outcome="fatal", criteria=("death", "hospitalisation")),
            Reaction("sexual dysfunction", outcome="recovering"),
        ),
        drugs=(
            Drug("rivaroxaban", "suspect", indication="thrombosis", action="withdrawn", dosages=regimens),
            Drug("clarithromycin", "interacting", manufacturer="Acme"),
            Drug("ramipril", "concomitant", dosages=(Dosage(mg(5)),)),
        ),
    )
    second = Case("text", "KR-2", "발진이 생겼다.", reactions=(Reaction("발진"),), drugs=(Drug("세파클러", "suspect"),))
    one, two = (record.case for record in read(own(first, second)))
    assert (one.id, one.patient, one.reactions) == ("FR-1", first.patient, first.reactions)
    assert (one.report.received, one.report.day_zero, one.report.country) == ("2024-03-05", None, "FR")
    assert first.narrative in one.narrative
    assert [(d.name, d.role, d.indication, d.action) for d in one.drugs] == [
        (d.name, d.role, d.indication, d.action) for d in first.drugs
    ]
    assert [(d.dose, d.interval, d.start, d.end, d.route) for d in one.drugs[0].dosages] == [
        (d.dose, d.interval, d.start, d.end, d.route) for d in regimens
    ]
    assert (two.id, two.reactions, two.drugs, two.seriousness) == ("KR-2", second.reactions, second.drugs, {})
    assert "DIED" not in two.narrative


def test_forms_of_two_patients_in_one_mail_stay_apart(read):
    first, second = (Case("text", id, "Rash.", drugs=(Drug(id, "suspect"),)) for id in ("cefaclor", "lithium"))
    for attached in ([own(first, second)], [own(first), own(second)]):
        mail = EmailMessage()
        mail["From"] = "safety@example.org"
        for number, content in enumerate(attached):
            mail.add_attachment(content, "application", "pdf", filename=f"{number}.pdf")
        assert [record.case.drugs for record in read(mail.as_bytes(), "a.eml")] == [first.drugs, second.drugs]


@pytest.mark.parametrize("make", [fillable, as_xfa])
def test_copies_of_any_form_in_one_mail_stay_apart(read, make):
    def mailed(*forms):
        mail = EmailMessage()
        mail["From"] = "ward@example.org"
        for number, values in enumerate(forms):
            mail.add_attachment(make(values), "application", "pdf", filename=f"{number}.pdf")
        return [record.case.narrative for record in read(mail.as_bytes(), "a.eml")]

    one = {"Drug": "lithium", "Reaction": "tremor", "Age": "40"}
    first, second = mailed(one, {"Drug": "digoxin", "Reaction": "nausea", "Age": "81"})
    assert "lithium" in first and "digoxin" in second and "digoxin" not in first
    (both,) = mailed(one, {"Test": "lithium level", "Result": "2.4", "Unit": "mmol/L"})
    assert "tremor" in both and "2.4" in both


def pictured_box(form, x, y, ticked, pixels=13):
    picture = Image.new("L", (pixels, pixels), 255)
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 0, pixels - 1, pixels - 1), outline=60, width=pixels // 13)
    if ticked:
        pen.line([(pixels * a, pixels * b) for a, b in ((0.25, 0.5), (0.42, 0.72), (0.75, 0.25))], 0, pixels // 7)
    form.canvas.drawImage(ImageReader(picture), x, y - 2, 10, 10)


def box_of_lines(form, x, y, ticked):
    corners = [(x, y - 2), (x + 10, y - 2), (x + 10, y + 8), (x, y + 8)]
    for at in range(4):
        form.canvas.line(*corners[at - 1], *corners[at])
    if ticked:
        form.print(x + 2, y, "X")


@pytest.mark.parametrize("box", [Form.box, pictured_box, partial(pictured_box, pixels=64), box_of_lines])
@pytest.mark.parametrize("died", [False, True])
def test_another_makers_cioms_is_known_by_its_print_however_its_boxes_are_drawn(read, died, box):
    form = Form()
    top = {"1. PATIENT INITIALS": "GH", "1a. COUNTRY": "", "2. DATE OF BIRTH": "", "2a. AGE": "55", "3. SEX": "F"}
    rest = {"7+13 DESCRIBE REACTION(S)": "Seizure.", "14. SUSPECT DRUG(S)": "tramadol", "15. DAILY DOSE(S)": ""}
    rest |= {"17. INDICATION(S) FOR USE": "back pain", "22. CONCOMITANT DRUG(S)": "sertraline"}
    places = [*((20 + 105 * at, 760) for at in range(5)), *((20, 700 - 60 * at) for at in range(5))]
    for (x, y), (label, value) in zip(places, (top | rest).items(), strict=True):
        form.print(x, y, label)
        form.field(x - 2, y - 20, value, width=80)
    form.print(440, 700, "8-12 CHECK ALL")
    for y, label, ticked in ((680, "PATIENT DIED", died), (664, "LIFE THREATENING", not died)):
        box(form, 440, y, ticked)
        form.print(455, y, label)
    case = read(form.content())[0].case
    assert case.seriousness == {"death" if died else "life_threatening": True}
    assert (case.narrative, case.patient.age.amount, facts.died(case)) == ("Seizure.", 55, died)
    assert [(drug.name, drug.indication) for drug in case.drugs] == [("tramadol", "back pain"), ("sertraline", None)]


def run(text):
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(*parts):
    return f"<w:p>{''.join(part if part.startswith('<') else run(part) for part in parts)}</w:p>"


def table(*rows):
    def cell(content):
        return f"<w:tc>{content if content.startswith('<w:p>') else paragraph(content)}</w:tc>"

    return f"<w:tbl>{''.join('<w:tr>' + ''.join(map(cell, row)) + '</w:tr>' for row in rows)}</w:tbl>"


def control(value, title=""):
    if isinstance(value, bool):
        kind, shown = f'<w:checkbox><w:checked w:val="{int(value)}"/></w:checkbox>', "\uf052" if value else "\uf0a3"
    else:
        kind, shown = "<w:showingPlcHdr/>" * (not value), value or "Say whether the patient died."
    return (
        f'<w:sdt><w:sdtPr><w:alias w:val="{title}"/>{kind}</w:sdtPr><w:sdtContent>{run(shown)}</w:sdtContent></w:sdt>'
    )


def legacy(value, title=""):
    is_box = isinstance(value, bool)
    data = f'<w:checkBox><w:default w:val="0"/>{"<w:checked/>" * value}</w:checkBox>' if is_box else "<w:textInput/>"
    begin = f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'
    return begin + ("" if is_box else run(value or "\u2002" * 5)) + '<w:r><w:fldChar w:fldCharType="end"/></w:r>'


def typed(value, title=""):
    return run("☐☒"[value] if isinstance(value, bool) else value)


def word_form(field, style, drug, story, died):
    texts = (("Suspect drug", drug), ("Date of death", ""), ("Cause of death", ""), ("What happened", story))
    boxes = (("Patient died", died), ("Disability", False))
    if style == "lines":
        body = [paragraph(f"{label}: ", field(value)) for label, value in texts]
        return word("".join(body) + paragraph(*(part for label, on in boxes for part in (field(on), f" {label}  "))))
    if style == "beside":
        return word(table(*((label, field(value)) for label, value in (*texts, *boxes))))
    rows = (*texts[:3], *boxes)
    grid = table([label for label, _ in rows], [field(value) for _, value in rows])
    return word(grid + paragraph("What happened: ", field(story)))


@pytest.mark.parametrize("style", ["lines", "beside", "above"])
@pytest.mark.parametrize("field", [control, legacy, typed])
def test_in_word_an_empty_box_is_no_death_and_a_ticked_one_is(read, analyser, field, style):
    for died in (False, True):
        (record,) = read(word_form(field, style, "colchicine", "Diarrhoea on day two.", died), "a.docx")
        (triage,) = analyser.triage([record.case.narrative])
        assert (facts.died(record.case) or triage.outcomes["death"].predicted) == died, record.case.narrative
        assert (field, style) == (typed, "lines") or record.case.drugs[0].name == "colchicine"
    if (field, style) != (typed, "lines"):
        assert "blank form" in read(word_form(field, style, "", "", False), "a.docx")[0].cause


def test_a_content_control_without_a_printed_label_has_its_title(read):
    body = paragraph(control("lithium", "Suspect drug")) + paragraph(control(True, "Life-threatening"))
    assert read(word(body), "a.docx")[0].case.narrative == "Suspect drug: lithium\n☒ Life-threatening"


def test_a_letter_that_was_typed_around_empty_fields_is_no_blank_form(read):
    story = "She started allopurinol in May, and was admitted in June with a blistering rash over half her body."
    assert read(word(paragraph(control("")) * 3 + paragraph(story)), "a.docx")[0].case.narrative == story


ADMITTED = " INVOLVED OR PROLONGED INPATIENT HOSPITALISATION"
DRAWN = "<w:r><w:drawing/></w:r>"


def word_cioms(died, criteria=None):
    def box(label, *lines):
        return paragraph(label) + "".join(
            paragraph(*line) if isinstance(line, tuple) else paragraph(line) for line in lines
        )

    criteria = criteria or ((legacy(died), " PATIENT DIED"), (legacy(True), ADMITTED))
    return word(
        paragraph("SUSPECT ADVERSE REACTION REPORT")
        + table(
            ("1. PATIENT INITIALS (first, last)", "1a. COUNTRY", "2. DATE OF BIRTH", "2a. AGE Years", "3. SEX"),
            ("EF", "France", "04/05/1961", "63", "M"),
            (
                box(
                    "7 + 13 DESCRIBE REACTION(S) (including relevant tests/lab data)", "Jaundice.", "3. Sex drive fell."
                ),
                box("8-12 CHECK ALL APPROPRIATE TO ADVERSE REACTION", *criteria),
            ),
            (box("14. SUSPECT DRUG(S) (include generic name)", "isoniazid"),),
            ("15. DAILY DOSE(S) 300 mg once daily", box("16. ROUTE(S) OF ADMINISTRATION", "oral")),
            (box("22. Concomitant drug(s) and dates of administration", "pyridoxine"),),
        )
    )


@pytest.mark.parametrize("died", [False, True])
def test_cioms_in_word_fills_the_case(read, died):
    (record,) = read(word_cioms(died), "a.docx")
    case = record.case
    assert (case.narrative, case.sections, facts.died(case)) == ("Jaundice.\n3. Sex drive fell.", {}, died)
    assert case.patient == Patient(initials="EF", birth_date="1961-05-04", age=Quantity(63, "a"), sex="male")
    assert [(drug.name, drug.role) for drug in case.drugs] == [("isoniazid", "suspect"), ("pyridoxine", "concomitant")]
    assert (case.drugs[0].dosages[0].dose, case.seriousness["hospitalisation"]) == (mg(300), True)


@pytest.fixture
def reviewed(workspace, analyser, tmp_path):
    def reviewed(content, name):
        (tmp_path / name).write_bytes(content)
        (number,) = import_files.import_paths(workspace, [tmp_path / name]).new
        list(analyse_cases.analyse(workspace, analyser))
        return workspace.review(number)

    return reviewed


def assert_death_is_unknown(review):
    death = review.criteria["death"]
    assert not (death.applies or death.proposed or death.predicted or facts.died(review.proposed))
    assert "death" not in review.imported.seriousness and "died" in review.imported.notes[UNREAD_BOXES].lower()
    assert "Not all of its tick boxes could be read." in serious_signs(review)
    assert any("tick boxes could not be read" in each.message for each in checks._unread_files(review))


@pytest.mark.parametrize(
    ("criteria", "admitted"),
    [
        (((DRAWN, " PATIENT DIED"), (DRAWN, ADMITTED)), None),
        ((("<w:r><w:object/></w:r>", "PATIENT DIED", "<w:r><w:pict/></w:r>", ADMITTED),), None),
        (("PATIENT DIED", ADMITTED), None),  # shapes that float over the page
        (((DRAWN, " PATIENT DIED"), (legacy(True), ADMITTED)), True),
        ((("PATIENT DIED ", DRAWN, ADMITTED, legacy(True)),), True),
        (((ADMITTED, legacy(True)), ("PATIENT DIED ", DRAWN)), True),
    ],
)
def test_a_cioms_box_that_cannot_be_read_is_unknown(reviewed, criteria, admitted):
    review = reviewed(word_cioms(False, criteria), "a.docx")
    assert_death_is_unknown(review)
    assert (review.imported.drugs[0].name, review.imported.seriousness.get("hospitalisation")) == (
        "isoniazid",
        admitted,
    )


def test_a_cioms_box_may_be_typed_in_brackets(read):
    (record,) = read(word_cioms(False, ("[X] PATIENT DIED", f"[ ]{ADMITTED}")), "a.docx")
    assert (record.case.seriousness, UNREAD_BOXES in record.case.notes) == ({"death": True}, False)


def test_a_cioms_pdf_that_shows_no_boxes_tells_of_no_death(reviewed):
    form = Form()
    labels = [
        "1. PATIENT INITIALS",
        "1a. COUNTRY",
        "2. DATE OF BIRTH",
        "2a. AGE",
        "3. SEX",
        "7+13 DESCRIBE REACTION(S)",
    ]
    labels += ["14. SUSPECT DRUG(S)", "15. DAILY DOSE(S)", "17. INDICATION(S) FOR USE", "22. CONCOMITANT DRUG(S)"]
    for at, label in enumerate(labels):
        form.print(20, 800 - 50 * at, label)
    for x, y, words in ((20, 535, "Seizure."), (440, 550, "8-12 CHECK ALL"), (455, 530, "PATIENT DIED")):
        form.print(x, y, words)
    assert_death_is_unknown(reviewed(form.content(), "a.pdf"))


STORY = "She had hives after naproxen."
RTF_PICTURE = r"{\*\shppict{\pict\pngblip 00}}{\nonshppict{\pict\wmetafile8 00}}"


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (word(paragraph(STORY) + paragraph(DRAWN, " Patient died") + paragraph(DRAWN, " Life-threatening")), "a.docx"),
        (word(paragraph(STORY) + paragraph("Patient died ", DRAWN, " Yes ", DRAWN, " No")), "a.docx"),
        (word(paragraph(STORY) + paragraph("Outcome: Recovered ", DRAWN, " Died ", DRAWN)), "a.docx"),
        (word(paragraph(STORY) + table(("Patient died", "Yes", paragraph(DRAWN), "No", paragraph(DRAWN)))), "a.docx"),
        (word(paragraph(STORY) + table((paragraph(DRAWN), "Died"), (paragraph(DRAWN), "Recovered"))), "a.docx"),
        (rf"{{\rtf1 {STORY}\par {RTF_PICTURE} Patient died\par {{\pict 00}} Recovered\par}}".encode(), "a.rtf"),
    ],
    ids=range(6),
)
def test_on_any_form_a_label_beside_a_pictured_box_is_no_fact(reviewed, content, name):
    review = reviewed(content, name)
    assert_death_is_unknown(review)
    assert review.imported.narrative == STORY


def test_a_logo_or_a_photograph_takes_no_words_from_a_letter(read):
    letter = paragraph(DRAWN, "North Clinic") + paragraph(STORY) + paragraph(DRAWN, "The patient died")
    case = read(word(letter), "a.docx")[0].case
    assert (case.narrative, case.notes) == (f"North Clinic\n{STORY}\nThe patient died", {})


@pytest.mark.parametrize("suffix", ["pdf", "doc", "rtf"])
def test_cioms_is_the_same_case_however_its_word_processor_saved_it(read, suffix):
    wanted, case = (read((SAVED / f"cioms.{each}").read_bytes(), f"a.{each}")[0].case for each in ("docx", suffix))
    assert (case.id, case.seriousness) == ("DE-ACME-2024-0099", {"life_threatening": True, "hospitalisation": True})
    assert (case.patient, case.report, case.drugs) == (wanted.patient, wanted.report, wanted.drugs)
    assert (case.narrative.split(), case.sections) == (wanted.narrative.split(), wanted.sections)
    assert (case.notes["Abated after stopping the drug"], case.drugs[0].dosages[0].lot) == ("No", "4471")


def test_a_site_maps_a_form_once_and_the_choice_stays_with_that_form(workspace, tmp_path):
    def saved(name, values):
        (tmp_path / name).write_bytes(fillable(values))
        return tmp_path / name

    first = saved("1.pdf", {"Text1": "digoxin", "Text2": "Slow pulse.", "Text3": "gout", "Check1": True})
    import_files.import_paths(workspace, [first])
    preview = files.preview(first, import_files.default_options(workspace))
    assert preview.rows == [["digoxin", "Slow pulse.", "gout", "☒"]]
    import_files.remember_columns(
        workspace, dict(zip(preview.headers, ("drug", None, "history", "death"), strict=True))
    )
    second = saved("2.pdf", {"Text1": "lithium", "Text2": "Tremor.", "Text3": "asthma", "Check1": False})
    summary = import_files.import_paths(workspace, [first, second, saved("3.pdf", {"Text1": "Rash.", "Check1": True})])
    one, two, other = (workspace.review(number).case for number in (1, 2, 3))
    assert (summary.updated, len(summary.new), one.drugs[0].name, facts.died(one)) == (1, 2, "digoxin", True)
    assert (two.drugs[0].name, two.sections, facts.died(two)) == ("lithium", {"History": "asthma"}, False)
    assert (other.drugs, facts.died(other)) == ((), False)


@pytest.mark.parametrize(
    ("printed", "told"),
    [
        ("The patient died on the ward that night.", True),
        ("Patient died.", True),
        ("Addendum 12/03: pt passed away", True),
        ("Date of death: 3 March 2025", True),
        ("Outcome: fatal", True),
        ("La patiente est décédée le 3 mars.", True),
        ("환자는 3월 3일 사망하였다.", True),
        ("PATIENT DIED", False),
        ("Report every death within one day.", False),
        ("If the\npatient died, attach the certificate.", False),
        ("Has the patient died since the last report", False),
        ("Death - Date of death (e.g., 01-JAN-1900):", False),
        ("Outcome: recovered / fatal", False),
        ("Si le patient est décédé, joindre le compte rendu.", False),
        ("환자가 사망한 경우 즉시 보고하십시오.", False),
    ],
)
def test_print_that_tells_of_a_death_is_told_from_labels_and_instructions(printed, told):
    assert bool(printed_words.told_deaths(printed)) == told


@pytest.mark.parametrize("values", [{"Drug": "digoxin", "Dose": "", "Reaction": "nausea"}, medwatch(0)])
def test_a_death_that_is_printed_among_the_fields_is_analysed(workspace, analyser, tmp_path, values):
    form = Form()
    for at, (name, value) in enumerate(values.items()):
        form.field(50, 800 - 18 * at, "" if isinstance(value, bool) else value, name=name)
    form.print(300, 100, "She died on 3 March.")
    (tmp_path / "a.pdf").write_bytes(form.content())
    import_files.import_paths(workspace, [tmp_path / "a.pdf"])
    list(analyse_cases.analyse(workspace, analyser))
    assert workspace.review(1).triage.outcomes["death"].predicted


def test_any_words_in_a_known_forms_fields_give_a_case_or_a_failure(read):
    chance = random.Random(3)
    pieces = (
        "#1)",
        "#2.1)",
        "#0 ",
        "1.",
        "2)",
        "\n",
        ";",
        ",",
        " - ",
        "/",
        "to",
        "5 mg",
        "03/04/25",
        "(",
        "lot",
        "{",
        "aspirin",
        " ",
    )
    for _ in range(40):
        values = {
            n: v if isinstance(v, bool) else "".join(chance.choices(pieces, k=chance.randrange(7)))
            for n, v in CIOMS.items()
        }
        assert facts.died(read(as_xfa(values))[0].case)
    for name, content in (("a.pdf", xfa(XFA_TEMPLATE, XFA_DATA)), ("a.docx", word_cioms(True))):
        assert all(read(damaged(content, seed), name) for seed in range(40))
