"""Regulators' listings, as their publishers write them and as people save them again."""

# ruff: noqa: E501

import csv
import gzip
import io
import json
import random
import re
import zipfile

import openpyxl
import pytest

from app.case.model import Dosage
from app.case.records import Failure, Record
from app.errors import UserError
from app.intake import files
from app.intake.files import ImportOptions
from app.intake.listings import background
from app.io import json_stream, limits
from app.operations import import_records
from inference.analysis import Quantity

QUARTER = {
    "DEMO": """primaryid$caseid$caseversion$i_f_code$event_dt$mfr_dt$init_fda_dt$fda_dt$rept_cod$auth_num$mfr_num$mfr_sndr$lit_ref$age$age_cod$age_grp$sex$e_sub$wt$wt_cod$rept_dt$to_mfr$occp_cod$reporter_country$occr_country
70000012$7000001$2$F$202301$20230220$20230105$20230301$EXP$$FR-ACME-1$ACME$$81$YR$$F$Y$110$LBS$20230301$$MD$FR$FR
70000021$7000002$1$I$$$20230214$20230214$DIR$$$FDA$$5$MON$$M$N$$$$N$PH$US$
""",
    "DRUG": """primaryid$caseid$drug_seq$role_cod$drugname$prod_ai$val_vbm$route$dose_vbm$cum_dose_chr$cum_dose_unit$dechal$rechal$lot_num$exp_dt$nda_num$dose_amt$dose_unit$dose_form$dose_freq
70000012$7000001$1$PS$XARELTO$RIVAROXABAN$1$Oral$"15 MG, BID$$$N$$L77$$202439$15$MG$TABLET$BID
70000012$7000001$2$C$DIGOXIN.$DIGOXIN$1$Unknown$$$$$$$$$.125$MG$$QOW
70000021$7000002$1$I$BACTRIM$SULFAMETHOXAZOLE\\TRIMETHOPRIM$1$$$$$$$$$$5$PCT$$
""",
    "REAC": """primaryid$caseid$pt$drug_rec_act
70000012$7000001$Subdural haematoma$
70000012$7000001$Fall$
70000021$7000002$Urticaria$
""",
    "OUTC": "primaryid$caseid$outc_cod\n70000012$7000001$HO\n70000012$7000001$DE\n",
    "THER": "primaryid$caseid$dsg_drug_seq$start_dt$end_dt$dur$dur_cod\n70000012$7000001$1$20221203$202301$6$WK\n",
    "INDI": "primaryid$caseid$indi_drug_seq$indi_pt\n70000012$7000001$1$Embolism\n70000012$7000001$2$Product used for unknown indication\n",
}
EUDRAVIGILANCE = [
    [
        "EU Local Number",
        "EV Gateway Receipt Date",
        "Primary Source Qualification",
        "Patient Age Group",
        "Patient Sex",
        "Reaction List PT (Duration – Outcome - Seriousness Criteria)",
        "Suspect/interacting Drug List (Drug Char - Indication PT - Action taken - [Duration - Dose - Route])",
        "Concomitant/Not Administered Drug List (Drug Char - Indication PT - Action taken - [Duration - Dose - Route])",
    ],
    [
        "EU-EC-1",
        "2023-05-04 00:00:00",
        "Non Healthcare Professional",
        "More than 85 Years",
        "Male",
        "Guillain-Barre syndrome (12d - Recovered/Resolved With Sequelae - Life Threatening, Disabling),<BR><BR>"
        "Sepsis (n/a - Fatal - Results in Death),<BR><BR>Pain (n/a - Unknown - )",
        "ZELDA (PEN) [ALPHA, BETA] (I - Type 2 diabetes mellitus - Dose reduced - [3d - .5mg - Subcutaneous use - More in ICSR])",
        "[IRON] (C - n/a - n/a - [n/a - n/a - n/a]),<BR><BR>[ZINC] (C - n/a - Unknown - [n/a - 2{DF} - Intravenous (not otherwise specified)])",
    ],
]  # fmt: skip
DAEN = [
    ["Case number", "Report entry date", "Age (years)", "Sex", "Medicines reported as being taken", "MedDRA reaction terms"],
    ["41", "03/02/2021", "0", "Not Stated", "• Tradename not specified (iron (as sulfate)) - Suspected\n• Zed (a; b) - Interaction", "• Sudden death"],
    ["42", "04/02/2021", "-", "Male", "• Why (ypsilon) - Not suspected", "• Fear of death\n• Foetal death"],
]  # fmt: skip
EVENT = {
    "safetyreportid": "7000001",
    "receiptdate": "20230301",
    "serious": "1",
    "seriousnessdeath": "2",
    "seriousnesshospitalization": "1",
    "primarysource": {"qualification": "2", "reportercountry": "GB"},
    "receiver": None,
    "patient": {
        "patientonsetage": "18",
        "patientonsetageunit": "802",
        "patientweight": "11.250",
        "patientsex": "0",
        "patientdeath": {"patientdeathdate": None},
        "summary": {"narrativeincludeclinical": "CASE EVENT DATE: 202302"},
        "reaction": [{"reactionmeddrapt": "Seizure", "reactionmeddraversionpt": "26.0", "reactionoutcome": "4"}],
        "drug": [
            {
                "drugcharacterization": "1",
                "medicinalproduct": "KEPPRA",
                "activesubstance": {"activesubstancename": "LEVETIRACETAM"},
                "drugstructuredosagenumb": "10",
                "drugstructuredosageunit": "007",
                "drugseparatedosagenumb": "2",
                "drugintervaldosageunitnumb": "1",
                "drugintervaldosagedefinition": "804",
                "drugadministrationroute": "048",
                "actiondrug": "3",
                "openfda": {"brand_name": ["OTHER"], "route": ["TOPICAL"]},
            }
        ],
    },
}
KAERS = {
    "기본정보": [
        ["", "C.1.4", "", "C.2.r.4", "C.2.r.5", "D.2.2a", "D.2.2b", "D.5"],
        ["부서접수번호", "최초 발생인지일", "원보고자 순번", "자격", "최초 원보고자", "나이", "나이단위", "성별"],
        [11, 20230405, 1, "약사, 한약사", "", 8, "개월", "남자"],
        [11, 20230405, 2, "의사", "원보고자", 8, "개월", "남자"],
        [12, 20230406, 1, "", "", "", "", "여자"],
    ],
    "의약품": [
        ["부서접수번호", "의약품 순번", "의약품등의 사용유형", "의약품등의 이름", "성분 순번", "성분명"],
        [12, 1, "상호작용", "나정", 1, "Gamma"],
        [11, 1, "의심", "가시럽", 1, "Alpha"],
        [11, 1, "의심", "가시럽", 2, "Beta"],
    ],
    "이상사례": [
        ["부서접수번호(KAERS 안전원관리번호)", "이상사례·약물이상반응 순번", "이상사례·약물이상반응 MedDRA명(한글)", "사망을 초래"],
        [11, 1, "발진", "아니오"],
        [12, 1, "쇼크", "예"],
    ],
    "인과성평가": [
        ["부서접수번호", "의약품 순번", "이상사례,약물이상반응 순번", "평가 결과"],
        [11, 1, 1, "상당히 확실함"],
        [11, 1, 9, "확실함"],
    ],
}  # fmt: skip


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as package:
        for name, text in members.items():
            package.writestr(name, text)
    return content.getvalue()


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def as_workbook(sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def quarter(name="ASCII/{}23Q1.txt", change=lambda text: text, **tables):
    return {name.format(table): change(text) for table, text in (QUARTER | tables).items() if text}


@pytest.fixture
def saved(tmp_path_factory):
    def saved(members):
        folder = tmp_path_factory.mktemp("listing")
        for name, content in members.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    return saved


@pytest.fixture
def read(saved):
    return lambda members: list(files.read([saved(members)], ImportOptions()))


@pytest.fixture
def cases(read):
    return lambda members: [record.case for record in read(members)]


def drugs(case):
    return [(drug.name, drug.role, drug.code and drug.code.term) for drug in case.drugs]


def reactions(case):
    return [(reaction.name, reaction.outcome, *reaction.criteria) for reaction in case.reactions]


def test_a_faers_quarter_joins_its_tables(cases):
    first, second = cases({"q.zip": zipped(quarter())})
    assert (first.source, first.id, first.report.other_id) == ("FAERS", "7000001", "FR-ACME-1")
    assert (first.report.received, first.report.onset, first.report.day_zero) == ("2023-03-01", "2023-01", None)
    assert (first.patient.age, first.patient.weight) == (Quantity(81, "a"), Quantity(49.9, "kg"))
    assert (first.reporter.qualification, first.seriousness) == ("physician", {"death": True, "hospitalisation": True})
    assert reactions(first) == [("Subdural haematoma", None), ("Fall", None)]
    assert drugs(first) == [("XARELTO", "suspect", "RIVAROXABAN"), ("DIGOXIN", "concomitant", None)]
    assert [drug.indication for drug in first.drugs] == ["Embolism", None]
    dose, interval, weeks = Quantity(15, "mg", "administration"), Quantity(12, "h"), Quantity(6, "wk")
    assert first.drugs[0].dosages == (
        Dosage(dose, interval, "2022-12-03", "2023-01", weeks, "oral", "TABLET", "L77", '"15 MG, BID'),
    )
    assert first.drugs[1].dosages == (Dosage(Quantity(0.125, "mg", "administration"), Quantity(2, "wk")),)
    assert first.notes["About XARELTO"] == "Application number: 202439; Dechallenge: negative"
    assert (second.patient.age, second.seriousness) == (Quantity(5, "mo"), {})
    assert drugs(second) == [("BACTRIM", "interacting", "SULFAMETHOXAZOLE + TRIMETHOPRIM")]
    assert second.drugs[0].dosages == (Dosage(text="5 %"),)


def upside_down(text):
    header, *rows = text.splitlines(keepends=True)
    return text if "fda_dt" in header else header + "".join(sorted(rows, key=lambda row: row[:8], reverse=True))


@pytest.mark.parametrize(
    "members",
    [
        quarter(),
        quarter("{}.TXT", lambda text: text.replace(header := text.splitlines()[0], header.upper())),
        quarter(change=lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n")),
        quarter(change=lambda text: text.replace("\n", "$\n").replace("$\n", "\n", 1)),
        quarter(change=lambda text: text.rstrip("\n")),
        quarter(change=lambda text: text.encode("utf-16")),
        quarter(change=upside_down),
        quarter(OUTC="") | {"ASCII/outcomes.txt": QUARTER["OUTC"]},
        quarter(change=lambda text: re.sub("[^$\n]+", lambda cell: '"' + cell[0].replace('"', '""') + '"', text)),
        quarter(change=lambda text: f"2023, first quarter\n\n{text}"),
        quarter("{}23Q1.txt.gz", lambda text: gzip.compress(text.encode())),
        quarter("{}.csv", lambda text: as_csv(line.split("$") for line in text.splitlines())),
        quarter()
        | {"Readme.pdf": "%PDF", "FAQs.pdf": "%PDF", "ASCII/ASC_NTS.doc": "x", "ASCII/STAT23Q1.TXT": "Counts"},
    ],
)
def test_a_quarter_reads_the_same_however_it_was_saved(cases, members):
    assert cases(members) == cases({"q.zip": zipped(quarter())})


def test_the_old_layout_with_its_broken_lines(read):
    first, second = read(
        {
            "demo09q1.txt": "ISR$CASE$I_F_COD$EVENT_DT$FDA_DT$MFR_NUM$AGE$AGE_COD$GNDR_COD$DEATH_DT\n"
            "6000001$501$I$$20090102$JP-A-$B$7$DEC$F$20081230$\n6000002$502$I$$20090103$$40$$M$$\n",
            "drug09q1.txt": "ISR$DRUG_SEQ$ROLE_COD$DRUGNAME$VAL_VBM$ROUTE$DOSE_VBM$DECHAL\n"
            "6000001$91$PS$ONE$1$ORAL$$$6000001$92$C$TWO$1$$$$\n6000002$93$SS$THREE$2$$A\nDAY$U$\n"
            "6000002$94$C$FOUR$2$$5$ WORTH$U$\n",
            "reac09q1.txt": "ISR$PT\n6000001$COMA$\n6000002$RASH$\n",
            "outc09q1.txt": "ISR$OUTC_COD\n",
        }
    )
    assert (first.case.id, first.case.report.other_id, first.case.patient.sex) == ("501", "JP-A-$B", "female")
    assert (first.case.patient.death_date, first.case.seriousness) == ("2008-12-30", {"death": True})
    assert [drug.name for drug in first.case.drugs] == ["ONE", "TWO"]
    assert [drug.dosages[0].text for drug in second.case.drugs] == ["A DAY", "5$ WORTH"]
    assert (second.case.patient.age, second.case.notes["Age"]) == (None, "40")


def test_a_dollar_in_a_name_moves_no_value(cases):
    first, _ = cases(quarter(change=lambda text: text.replace("$BACTRIM$", "$BAC$TRIM$").replace("XARELTO", "XA$")))
    assert (first.drugs[0].name, first.drugs[0].dosages[0].lot) == ("XA$", "L77")


def test_the_newest_version_of_a_case_stands(read):
    def with_first_version(text):
        rows = [row for row in text.splitlines(keepends=True) if row.startswith("70000012")]
        return text + "".join(rows).replace("70000012", "70000011").replace("$2$F$", "$1$I$").replace("Fall", "Slip")

    outcomes = "primaryid$caseid$outc_cod\n70000011$7000001$DE\n70000012$7000001$HO\n"
    first, _ = read(quarter(change=with_first_version) | {"ASCII/OUTC23Q1.txt": outcomes})
    assert [reaction.name for reaction in first.case.reactions] == ["Subdural haematoma", "Fall"]
    assert first.case.seriousness == {"hospitalisation": True}
    assert "earlier version of it reported a death" in first.warnings[0]
    assert b"Slip" in first.originals[0].content


def test_deleted_cases_are_left_out(read):
    (only,) = read(quarter() | {"Deleted/DELETE23Q1.txt": " \n123\n7000001\n"})
    assert (only.case.id, only.warnings) == (
        "7000002",
        ("Cases that the publisher lists as deleted were left out: 1.",),
    )


def test_a_file_that_is_only_named_like_a_quarters_document_is_read(cases):
    assert [case.narrative for case in cases({"readme.txt": "Rash after a tablet."})] == ["Rash after a tablet."]


def test_missing_and_stray_tables_are_named(read):
    (alone,) = read({"DRUG23Q1.txt": QUARTER["DRUG"]})
    assert "together with these tables: DEMO, REAC, OUTC" in alone.cause
    assert "DRUG did not come" in read(quarter(DRUG=None))[0].warnings[0]
    stray, *rest = read(quarter(OUTC=QUARTER["OUTC"] + "99$9$DE\n"))
    assert (stray.origin.endswith("OUTC23Q1.txt, row 4"), len(rest)) == (True, 2)


def test_a_listing_without_the_table_of_its_deaths_makes_no_cases(read, saved):
    (failure,) = read(quarter(OUTC=None))
    assert "OUTC did not come" in failure.cause and "nothing was imported" in failure.cause
    assert [type(item) for item in background.read(saved(quarter(OUTC=None)))] == [Failure]
    (failure,) = read({"k.xlsx": as_workbook({name: rows for name, rows in KAERS.items() if "이상사례" not in name})})
    assert "(EVENT) did not come" in failure.cause
    assert not [text for item in read({"k.xlsx": as_workbook(KAERS)}) for text in item.warnings if "EVENT" in text]


def without_column(rows, at=0):
    return [[*row[:at], *row[at + 1 :]] for row in rows]


def quarter_without(table, at):
    rows = without_column([line.split("$") for line in QUARTER[table].splitlines()], at)
    return quarter(**{table: "".join("$".join(row) + "\n" for row in rows)})


@pytest.mark.parametrize(
    ("members", "source", "column"),
    [
        ({"d.csv": as_csv(without_column(DAEN), ";")}, "DAEN", "Case number"),
        ({"e.xlsx": as_workbook({"a": [["Line listing"], *without_column(EUDRAVIGILANCE)]})}, "EudraVigilance", "EU Local Number"),
        ({"f.csv": "Suspect Product Active Ingredients,Reactions,Outcomes\nAspirin,Rash,Died\n"}, "FAERS", "Case ID"),
        (quarter_without("DEMO", 0), "FAERS", "primaryid"),
        (quarter_without("DEMO", 1), "FAERS", "caseid"),
        (quarter_without("OUTC", 0), "FAERS", "primaryid"),
        ({"k.xlsx": as_workbook({name: without_column(rows) for name, rows in KAERS.items()})}, "KAERS", "부서접수번호"),
        ({"k.xlsx": as_workbook(KAERS | {"기본정보": without_column(KAERS["기본정보"])})}, "KAERS", "부서접수번호"),
    ],
)  # fmt: skip
def test_a_listing_without_its_report_numbers_is_told_so(read, members, source, column):
    (failure,) = read(members)
    assert f"a listing of {source}, but lacks the column {column}," in failure.cause


def test_a_sheet_that_only_shares_a_few_headers_with_a_listing_is_not_called_one(read):
    (failure,) = read({"a.csv": "Sex,Age,Ward\nF,61,North\n"})
    assert "hold the narrative" in failure.cause


def test_a_damaged_table_stops_its_quarter_and_no_other_file(read):
    members = quarter("{}.txt.gz", lambda text: gzip.compress((text + "\n" * 20_000).encode()))
    members["OUTC.txt.gz"] = members["OUTC.txt.gz"][:-6]
    letter, failure = read(members | {"letter.txt": "Rash after a tablet."})
    assert isinstance(letter, Record)
    assert failure.origin.endswith("OUTC.txt.gz")
    assert "damaged" in failure.cause


def test_limits(read, monkeypatch):
    monkeypatch.setattr(limits, "LISTED_ROWS", 5)
    assert ["more than 5 rows" in getattr(item, "cause", "") for item in read(quarter())] == [True, False]
    monkeypatch.setattr(limits, "LISTED_REPORTS", 1)
    assert ["more than 1 reports" in item.cause for item in read(quarter())] == [True]
    monkeypatch.setattr(limits, "JSON_CHARACTERS", 200)
    long, short = read({"a.jsonl": f'{json.dumps(EVENT)}\n{{"safetyreportid": "2", "seriousnessdeath": "1"}}'})
    assert ("more than 200 characters" in long.cause, short.case.id) == (True, "2")


def test_a_background_has_terms_and_no_cases(saved):
    folder = saved({"q.zip": zipped(quarter() | {"Deleted/DELETE23Q1.txt": "7000002\n", "Readme.pdf": "%PDF"})})
    (only,) = background.read(folder / "q.zip")
    assert (only.id, only.reactions) == ("7000001", ("Subdural haematoma", "Fall"))
    assert only.drugs == (("XARELTO", "RIVAROXABAN", "suspect"), ("DIGOXIN.", "DIGOXIN", "concomitant"))


def test_eudravigilance(cases):
    (case,) = cases({"a.csv": as_csv(EUDRAVIGILANCE)})
    assert (case.narrative, case.sections, case.report.received, case.report.day_zero) == ("", {}, "2023-05-04", None)
    assert (case.patient.age, case.patient.age_group, case.reporter.qualification) == (None, "elderly", "consumer")
    assert reactions(case) == [
        ("Guillain-Barre syndrome", "sequelae", "life_threatening", "disability"),
        ("Sepsis", "fatal", "death"),
        ("Pain", "unknown"),
    ]
    assert drugs(case) == [
        ("ZELDA (PEN)", "interacting", "ALPHA, BETA"),
        ("IRON", "concomitant", None),
        ("ZINC", "concomitant", None),
    ]
    half = Dosage(Quantity(0.5, "mg", "administration"), duration=Quantity(3, "d"), route="subcutaneous")
    two = Dosage(Quantity(2, "{DF}", "administration"), route="intravenous")
    assert [(drug.action, drug.dosages) for drug in case.drugs] == [("reduced", (half,)), (None, ()), (None, (two,))]
    for between in ("\n\n", "<br/>", " "):
        rows = [[cell.replace("<BR><BR>", between) for cell in row] for row in EUDRAVIGILANCE]
        assert cases({"a.xlsx": as_workbook({"Sheet": [["Line listing"], [], *rows]})}) == [case]
    assert cases({"a.csv": as_csv(EUDRAVIGILANCE, ";").encode("cp1252")}) == [case]


@pytest.mark.parametrize(
    "cell", ["Shock (n/a - Fatal - Results in De", "Shock (Fatal - 05/07/2023 - n/a),<BR>", "Shock (1d - Unknown - Results in Death)"]
)  # fmt: skip
def test_a_death_in_an_unusual_item_is_not_missed(cases, cell):
    header, row = EUDRAVIGILANCE
    (case,) = cases({"a.csv": as_csv([header, [*row[:5], cell, *row[6:]]])})
    assert (case.reactions[0].name, case.seriousness["death"]) == ("Shock", True)


def test_daen(cases):
    infant, other = cases({"a.xlsx": as_workbook({"Export": [*DAEN, [], ["Applied filters: date is 2021"]]})})
    assert (infant.report.received, infant.patient.age, infant.patient.sex) == ("2021-02-03", Quantity(0, "a"), None)
    assert drugs(infant) == [("iron (as sulfate)", "suspect", None), ("Zed", "interacting", "a + b")]
    assert (infant.seriousness, other.seriousness) == ({"death": True}, {})
    assert drugs(other) == [("Why", "concomitant", "ypsilon")]


@pytest.mark.parametrize(
    ("bullet", "between"), [("â€¢ ", "\n"), ("? ", "\r\n"), ("? ", " "), ("- ", "\n"), ("·\xa0", " "), ("", "; ")]
)
def test_daen_reads_the_same_whatever_became_of_its_bullets(cases, bullet, between):
    rows = [[cell.replace("• ", bullet).replace("\n", between) for cell in row] for row in DAEN]
    assert cases({"a.csv": as_csv(rows)}) == cases({"a.csv": as_csv(DAEN)})


@pytest.mark.parametrize("change", [str.upper, str.lower])
def test_eudravigilance_in_another_letter_case(cases, change):
    def said(rows):
        (case,) = cases({"a.csv": as_csv(rows)})
        given = [(drug.name.lower(), drug.role, drug.action, len(drug.dosages)) for drug in case.drugs]
        return given, [(each.outcome, each.criteria) for each in case.reactions]

    assert said([list(map(change, row)) for row in EUDRAVIGILANCE]) == said(EUDRAVIGILANCE)


def test_eudravigilance_drugs_without_regimens_are_parted_without_their_line_breaks(cases):
    header, row = EUDRAVIGILANCE
    (case,) = cases({"a.csv": as_csv([header, [*row[:7], "[IRON] (C - n/a - n/a - ), [ZINC] (C - n/a - n/a - )"]])})
    assert [drug.name for drug in case.drugs[1:]] == ["IRON", "ZINC"]


def test_a_row_that_counts_the_reports_is_no_report(cases):
    rows = "Case ID,Suspect Product Names,Suspect Product Active Ingredients,Reactions\n1,-,A,Pain\nTotal:,1,,\n"
    assert [case.id for case in cases({"a.csv": rows})] == ["1"]


def test_a_letter_that_quotes_openfda_is_a_letter(cases):
    letter = 'She died. FDA has it as "safetyreportid": 5, with no "resourceType".'
    assert [case.narrative for case in cases({"a.txt": letter})] == [letter]


def test_a_case_number_with_thousands_marks_is_the_same_case(cases):
    rows = [DAEN[0], *([number, *DAEN[1][1:]] for number in ("410,000", "410\xa0000", "410000.0"))]
    assert {case.id for case in cases({"a.csv": as_csv(rows)})} == {"410000"}


def test_dates_that_a_spreadsheet_turned_round(cases):
    found = cases({"a.csv": as_csv(DAEN).replace("03/02/", "2/3/").replace("04/02/", "2/24/")})
    assert [case.report.received for case in found] == ["2021-02-03", "2021-02-24"]


def test_the_dashboard_pairs_no_brand_with_a_substance_by_guess(read):
    header = (
        "Case ID,Suspect Product Names,Suspect Product Active Ingredients,Reason for Use,Reactions,Serious,Outcomes"
    )
    rows = "1,Opdivo;Yervoy,Ipilimumab;Nivolumab,Melanoma,Colitis,Serious,Disabled;Life Threatening;Other Outcomes\n"
    rows += "2,-,A\\B,-,Pain,Serious,Required Intervention\n1.2E+07,-,C,-,Pain,Serious,Died\n"
    both, other, rounded = read({"a.csv": f"{header}\n{rows}"})
    assert drugs(both.case) == [("Ipilimumab", "suspect", None), ("Nivolumab", "suspect", None)]
    assert both.case.notes == {"Suspect indications": "Melanoma", "Suspect names": "Opdivo;Yervoy"}
    assert list(both.case.seriousness) == ["disability", "life_threatening", "medically_important"]
    assert (drugs(other.case), other.case.report.serious) == ([("A + B", "suspect", None)], True)
    assert "rounded its report number" in rounded.cause


def test_openfda(cases):
    (case,) = cases({"a.json": json.dumps({"meta": {"results": {"total": 1}}, "results": [EVENT]}, indent=2)})
    assert (case.source, case.narrative, case.report.onset, case.reporter.country) == ("FAERS", "", "2023-02", "GB")
    assert (case.patient.age, case.patient.sex) == (Quantity(18, "mo"), None)
    assert case.patient.weight.amount == pytest.approx(11.25, abs=0.06)
    assert (case.seriousness, reactions(case)) == ({"death": False, "hospitalisation": True}, [("Seizure", "sequelae")])
    assert case.drugs[0].dosages == (Dosage(Quantity(10, "mg/kg", "administration"), Quantity(12, "h"), route="oral"),)
    assert (case.drugs[0].action, case.notes) == ("increased", {"MedDRA version of the terms": "26.0"})
    text = json.dumps(EVENT)
    for members in (
        {"a.json": text.encode("utf-16")},
        {"a.JSON": f"\ufeff[{json.dumps(EVENT, sort_keys=True)}]"},
        {"a.txt": text.encode("utf-16")},
        {"a.jsonl": f"{text}\r\n\r\n"},
        {"a.json.zip": zipped({"drug-event-0001-of-0001.json": f'{{"results": [{text}]}}'})},
        {"a.ndjson.gz": gzip.compress(text.encode())},
    ):
        assert cases(members) == [case]


def test_a_fatal_outcome_outweighs_a_no(cases):
    (case,) = cases({"a.json": json.dumps(EVENT).replace('"reactionoutcome": "4"', '"reactionoutcome": 5')})
    assert case.seriousness["death"]


def test_a_broken_line_of_json_spoils_no_other(read):
    text = json.dumps(EVENT)
    for cut in range(1, len(text), 17):
        assert [type(item) for item in read({"a.jsonl": f"{text}\n{text[:cut]}\n{text}\n"})] == [
            Record,
            Failure,
            Record,
        ]
    whole, cut_short = read({"a.json": f'{{"results": [{text}, {text[:99]}'})
    assert (whole.case.id, cut_short.origin.endswith("a.json, report 2")) == ("7000001", True)


def test_json_is_read_alike_in_blocks_of_any_size(monkeypatch):
    values = [EVENT, {"a": '\\"é\U0001f600', "b": [True, None, "-1.5e3"]}, {}]
    for size in range(1, 40):
        monkeypatch.setattr(json_stream, "_BLOCK", size)
        text = json.dumps({"meta": 1234567890, "results": values, "after": []}, indent=size % 3 or None)
        assert list(json_stream.items(io.StringIO(f"{text}\n{text}"), "results")) == values * 2
    (deep,) = json_stream.items(io.StringIO("[" * 200_000), "results")
    assert isinstance(deep, UserError)


def test_kaers_links_its_sheets(cases):
    first, second = cases({"a.xlsx": as_workbook(KAERS)})
    assert (first.id, first.report.received, first.report.day_zero) == ("11", "2023-04-05", None)
    assert [reporter.qualification for reporter in first.reporters] == ["physician", "pharmacist"]
    assert (first.patient.age, drugs(first)) == (Quantity(8, "mo"), [("가시럽", "suspect", "Alpha + Beta")])
    assert [(each.drug, each.reaction, each.result) for each in first.assessments] == [("가시럽", "발진", "probable")]
    assert first.notes == {"About drug 1, reaction 9": "Causality: 확실함"}
    assert (first.seriousness, second.seriousness) == ({"death": False}, {"death": True})
    assert cases({f"{title}.csv": as_csv(rows).encode("cp949") for title, rows in KAERS.items()}) == [first, second]
    assert cases({f"{title}.xlsx": as_workbook({title: rows}) for title, rows in KAERS.items()}) == [first, second]


def test_kaers_raw_data(cases):
    (case,) = cases(
        {
            "README.txt": "<KAERS DB>",
            "DEMO.txt": "KAERS_NO|DEPT_RECEIPT_NO|PTNT_OCCURSYMT_AGE|PTNT_OCCURSYMT_AGE_UNIT|PTNT_SEX\n5|D5|3|00108|2\n",
            "DRUG.txt": "KAERS_NO|DRUG_SEQ|DRUG_GB|DRUG_CD|DRUG_ACTION\n5|1|1|200012345|1\n",
            "EVENT.txt": "KAERS_NO|ADR_SEQ|ADR_MEDDRA_KOR_NM|ADR_MEDDRA_ENG_NM|ADR_RESULT_CODE\n5|1|쇼크|Shock|5\n",
            "PARENT.txt": "KAERS_NO|PARENT_AGE\n",
        }
    )
    assert (case.id, case.patient.age, case.patient.sex) == ("D5", Quantity(3, "wk"), "female")
    assert (reactions(case), drugs(case)) == ([("Shock", "fatal", "death")], [("200012345", "suspect", None)])


def test_an_own_sheet_that_keeps_a_publishers_key_is_a_sheet(cases):
    for header in ("KAERS_NO,Suspected Drug,Event", "primaryid,drugname,pt"):
        (case,) = cases({"a.csv": f"{header}\n5,alpha,rash\n"})
        assert (case.source, drugs(case)) == ("sheet", [("alpha", "suspect", None)])


def test_tables_that_were_joined_into_one_sheet(cases):
    rows = [f"51,5,20230301,{drug},{term},DE" for drug in ("1,PS,ALPHA", "2,C,BETA") for term in ("Rash", "Shock")]
    (case,) = cases({"a.csv": "\n".join(["primaryid,caseid,fda_dt,drug_seq,role_cod,drugname,pt,outc_cod", *rows])})
    assert drugs(case) == [("ALPHA", "suspect", None), ("BETA", "concomitant", None)]
    assert ([each.name for each in case.reactions], case.seriousness) == (["Rash", "Shock"], {"death": True})


def test_a_later_quarter_follows_up_its_cases(workspace, saved):
    def imported(members):
        return str(import_records.store(workspace, files.read([saved(members)], ImportOptions())))

    earlier = quarter(change=lambda text: text.replace("70000012", "70000011").replace("20230301", "20230105"))
    assert imported(earlier | {"ASCII/OUTC23Q1.txt": "primaryid$caseid$outc_cod\n"}).startswith("2 new")
    assert imported({"q.zip": zipped(quarter())}) == "0 new, 1 updated, 1 skipped, 0 failed"
    assert imported(quarter()) == "0 new, 0 updated, 2 skipped, 0 failed"


def test_a_regulators_date_is_never_day_zero(workspace, saved):
    found = files.read([saved({"a.csv": as_csv(DAEN)})], ImportOptions())
    numbers = import_records.store(workspace, found, "received").new
    assert [workspace.review(number).case.report.day_zero for number in numbers] == [None, None]


def test_a_listing_asks_for_no_columns(saved):
    folder = saved(
        quarter("{}.txt") | {"d.csv": as_csv(DAEN), "k.xlsx": as_workbook(KAERS), "e.json": json.dumps(EVENT)}
    )
    assert {files.preview(path, ImportOptions()) for path in folder.iterdir()} == {None}


@pytest.mark.parametrize(
    "members",
    [
        quarter("{}.txt"),
        {"a.csv": as_csv(EUDRAVIGILANCE)},
        {"a.csv": as_csv(DAEN)},
        {"a.json": json.dumps({"results": [EVENT]})},
        {f"{title}.csv": as_csv(rows) for title, rows in KAERS.items()},
    ],
)
def test_damaged_listings_give_cases_or_messages(read, members):
    chance = random.Random(7)
    pieces = [*'$,;"()[]{}-•\\\n\r\0.0', " - ", "<BR>", "9" * 400, "²", "\\ud800", "null", "1e999", "[[", ""]
    for _ in range(40):
        name = chance.choice(list(members))
        text = members[name]
        for _ in range(chance.randint(1, 5)):
            at = chance.randrange(len(text) // 3, len(text))
            text = text[:at] + chance.choice(pieces) + text[at + chance.choice((0, 1, 1, 8)) :]
        found = read(members | {name: text})
        assert found
        assert all(item.cause if isinstance(item, Failure) else item.case.id for item in found)
