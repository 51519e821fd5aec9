"""Which rows, columns and lines of a sheet belong together, and what its cells say."""

import csv
import io
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.case.records import Failure, Record
from app.intake import files
from app.intake.files import ImportOptions


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rows")

    def read(content, merged=None, encoding="utf-8", **choices):
        path = folder / ("a.csv" if merged is None else "a.xlsx")
        if merged is None:
            path.write_bytes(content.encode(encoding))
        else:
            book = openpyxl.Workbook()
            for row in csv.reader(io.StringIO(content)):
                book.active.append([cell or None for cell in row])
            for cells in merged:
                book.active.merge_cells(cells)
            book.save(path)
        return list(files.read([path], ImportOptions(**choices)))

    return read


@pytest.fixture(scope="module")
def cases(read):
    return lambda *args, **choices: [record.case for record in read(*args, **choices)]


def names(case):
    return [part.name for part in (*case.drugs, *case.reactions)]


def drugs(case):
    return [(drug.name, drug.role, *(dosage.text for dosage in drug.dosages)) for drug in case.drugs]


@pytest.mark.parametrize(
    ("header", "fatal", "recovered"),
    [
        ("Case no,Age,Drug,Dose,Reaction,Onset,Outcome", "Fatal", "Recovered"),
        ("N° de cas,Âge,Médicament,Posologie,Effet,Date de survenue,Évolution", "Décès", "Guérison sans séquelle"),
        ("보고번호,나이,의심약물,용량,이상사례,발현일,경과", "사망", "회복됨"),
    ],
)
def test_the_rows_of_one_id_are_one_case_wherever_they_stand(read, header, fatal, recovered):
    rows = [
        f"K1,80,digoxin,1 mg,Nausea,2024-01-02,{recovered}",
        f"K2,20,codeine,30 mg,Itch,2024-02-02,{recovered}",
        f"K1,80,digoxin,1 mg,Asystole,2024-01-09,{fatal}",
        f"K1,,Digoxin,2 mg,Asystole,2024-01-09,{fatal}",
    ]
    other, record = read("\n".join([header, *rows]))
    case = record.case
    assert (other.case.id, record.origin, case.seriousness) == ("K2", "a.csv, rows 2, 4, 5", {"death": True})
    assert drugs(case) == [("digoxin", "suspect", "1 mg", "2 mg")]
    assert [(each.name, each.start, each.outcome, each.criteria) for each in case.reactions] == [
        ("Nausea", "2024-01-02", "recovered", ()),
        ("Asystole", "2024-01-09", "fatal", ("death",)),
    ]
    assert (case.report.onset, case.report.outcome) == (None, None)


@pytest.mark.parametrize(
    "text",
    [
        "Case no,Sex,Drug,Reaction\n1,F,a,x\n1,M,b,y",
        "Case no,Age,Drug,Reaction\n1,30,a,x\n1,60,b,y",
        "Case no,Drug,Reaction\nN/A,a,x\nN/A,b,y",
        "Case no,Drug,Reaction\n0042,a,x\n42,b,y",
        "Case no,Age,Drug,Reaction\n1,30,a,x\n,30,b,y",
        "Age,Drug,Reaction\n30,a,x\n,b,y",
        "Age,Drug,Reaction\n30,a,x\n30,a,x",
        "Case no,Narrative\n1,Rash.\n,Fever.",
        "Patient ID,Date received,Drug,Reaction\n7,2024-01-01,a,x\n7,2024-06-01,b,y",
    ],
)
def test_two_patients_stay_two(cases, text):
    assert len(cases(text)) == 2


def test_a_row_of_totals_is_no_part_of_the_last_patient(read):
    record, failure = read("Case no,Weight (kg),Drug,Reaction\n1,,a,x\n,140,,")
    assert (record.case.patient.weight, type(failure)) == (None, Failure)


def test_a_count_that_starts_again_joins_nobody(cases):
    assert len(cases("No,Narrative\n1,Rash.\n2,Fever.\n1,Cough.\n2,Gout.")) == 4


@pytest.mark.parametrize(
    ("text", "merged"),
    [
        ("Case no,Age,Drug,Reaction\n1,30,a,x\n,,b,y\n2,40,c,z", ["A2:A3", "B2:B3"]),
        ("Case no,Age,Drug,Reaction\n1,30,a,x\n,,b,y\n2,40,c,z", None),
        ("Sex,Age,Drug,Reaction\nF,30,a,x\n,,b,y\nF,30,c,z", ["A2:A3", "B2:B3"]),
        ("Sex,Age,Drug,Reaction\nF,30,a,x\n,,b,\n,,,y\nF,30,c,z", None),
        ("등록번호,약물,부작용\n7,a,x\n7,b,y\n8,c,z", None),
        ("Drug,Reaction,Narrative\na,x,Told.\nb,y,\nc,z,Other.", ["C2:C3"]),
    ],
)
def test_merged_or_blank_cells_go_on_from_the_row_above(cases, text, merged):
    assert [names(case) for case in cases(text, merged)] == [["a", "b", "x", "y"], ["c", "z"]]


def test_a_cell_merged_over_several_patients_is_each_ones(cases):
    found = cases("Date received,Age,Drug,Reaction\n2024-05-06,30,a,x\n,40,,y", ["A2:A3", "C2:C3"])
    assert [(case.report.received, *names(case)) for case in found] == [("2024-05-06", "a", end) for end in "xy"]


def test_where_rows_differ_nothing_is_dropped(cases):
    (case,) = cases("Case no,Weight (kg),Died,Ward,Narrative\n1,60,yes,A,Rash.\n1,62,no,B,Fever.")
    assert (case.narrative, case.seriousness, case.patient.weight.amount) == ("Rash.\n\nFever.", {"death": True}, 60)
    assert case.notes == {"Patient weight, row 3": "62 kg", "Ward": "A; B"}


@given(st.permutations([(n, drug, reaction) for n in "123" for drug in "ab" for reaction in "xy"]))
def test_the_order_of_rows_changes_no_case(cases, rows):
    found = cases("Case no,Drug,Reaction\n" + "\n".join(f"{n},{d}{n},{r}{n}" for n, d, r in rows))
    assert sorted((case.id, sorted(names(case))) for case in found) == [(n, [e + n for e in "abxy"]) for n in "123"]


@pytest.mark.parametrize(
    ("header", "said"),
    [
        ("Role", "Suspect Concomitant Interacting"),
        ("ROLE_COD", "PS C I"),
        ("Type", "suspected concomitant interacting"),
        ("Rôle du médicament", "Suspecté Associé Interaction"),
        ("구분", "의심 병용 상호작용"),
    ],
)
def test_a_column_of_roles(cases, header, said):
    (case,) = cases(f"Case no,Drug,{header},Reaction\n" + "".join(f"1,d{role},{role},x\n" for role in said.split()))
    assert [drug.role for drug in case.drugs] == ["suspect", "concomitant", "interacting"]


def test_a_role_that_is_not_stated_is_not_suspect(cases):
    found = cases("Drug,Role,Reaction\na,,x\nb,7,x\nc; d,Suspect; Concomitant,x")
    assert [drug.role for case in found for drug in case.drugs] == [None, None, "suspect", "concomitant"]


def test_the_reporters_role_is_not_the_drugs(cases):
    (case,) = cases("Role,Drug,Reaction\nPharmacist,a,x")
    assert (case.reporter.qualification, drugs(case)) == ("pharmacist", [("a", "suspect")])


@pytest.mark.parametrize(
    "text",
    [
        "Drug 1,Dose 1,Role 1,Drug 2,Dose 2,Role 2,Reaction\na,1 mg,Suspect,b,2 mg,Concomitant,x",
        "Drug1,Drug2,Role1,Role2,Dose 1 (mg),Dose 2 (mg),Reaction\na,b,S,C,1,2,x",
        "Drug,Dose,Role,Drug,Dose,Role,Reaction\na,1 mg,Suspect,b,2 mg,Concomitant,x",
        "Drug 1 name,Drug 1 dose,Drug 1 role,Drug 2 name,Drug 2 dose,Drug 2 role,Reaction\na,1 mg,S,b,2 mg,C,x",
        "Suspect drug 1,Dose 1,Concomitant drug 1,Dose 1,Reaction\na,1 mg,b,2 mg,x",
        "Suspect drug 1,Suspect drug 2,Dose 1,Dose 2,Concomitant drug,Dose,Reaction\na,,1 mg,,b,2 mg,x",
        "Médicament suspect,Posologie,Médicament associé,Posologie,Effet\na,1 mg,b,2 mg,x",
        "의심약물1,용량1,병용약물2,용량2,부작용\na,1 mg,b,2 mg,x",
    ],
)
def test_each_drug_has_its_own_columns(cases, text):
    (case,) = cases(text)
    assert (drugs(case), case.notes) == ([("a", "suspect", "1 mg"), ("b", "concomitant", "2 mg")], {})


def test_a_dose_is_never_given_to_another_drug(cases):
    first, second = cases("Drug 1,Drug 2,Dose,Reaction\na,b,1 mg,x\n,b,1 mg,x")
    assert (first.notes, drugs(second)) == ({"Dose": "1 mg"}, [("b", "suspect", "1 mg")])
    (case,) = cases("Drug 1,Dose 1,Drug 2,Dose 2,Reaction\na,,,2 mg,x")
    assert (drugs(case), case.notes) == ([("a", "suspect")], {"Dose 2": "2 mg"})


def test_concomitant_drugs_in_prose_are_left_to_the_analysis(cases):
    found = cases('Drug,Concomitant drugs,Reaction\na,"zinc, iron",x\na,None,x\na,zinc 5 mg for years,x')
    assert [len(case.drugs) for case in found] == [3, 1, 1]
    assert found[2].sections == {"Other medicines": "zinc 5 mg for years"}


def test_each_reaction_has_its_own_outcome(cases):
    (case,) = cases("Drug,Reaction 1,Outcome 1,Reaction 2,Outcome 2\na,x,Recovered,y,Fatal")
    assert ([each.outcome for each in case.reactions], case.seriousness) == (["recovered", "fatal"], {"death": True})


STRAY = [
    'A lump 2" across.\nThen, at night, a fit.\nAlas, he died.',
    'A lump of 2"\nThen, at night, a fit.\nAlas, he died.',
    'A lump of 2", red.\nAlas, he died.',
    'He said "help" twice.\n\n"Soon" we said.\nAlas, he died.',
    'Il dit "non", puis "oui".\nEnsuite, il décède.',
    '"어지럽다"고 함.\n이후, 사망함.',
]


@pytest.mark.parametrize("told", STRAY)
@pytest.mark.parametrize(
    "row", ['{id},"{told}"', '{id};{age};"{told}";F', '"{told}",{age},F', '{drug}\t"{told}"', '"{id}","{told}","F"']
)
def test_a_stray_quote_stays_in_its_narrative(cases, row, told):
    header = row.replace("F", "Sex").format(id="Case no", age="Age", told="Narrative", drug="Drug")
    said = ["Rash.", told, "Fever, mild.", "Gout,\nold."]
    rows = [row.format(id=f"B{n}", age=n, told=each, drug="zinc") for n, each in enumerate(said, 8)]
    assert [case.narrative for case in cases("\r\n".join([header, *rows]))] == said


def test_a_quote_that_never_closes_fails_its_own_lines_only(read):
    failure, record = read('Case no,Narrative\nB1,"A lump.\nThen, a fit.\nAlas, he died.\nB2,"Fever, mild."\n')
    assert (type(failure), "3 lines" in failure.cause, record.case.id) == (Failure, True, "B2")


def test_a_file_that_quotes_nothing_keeps_its_quotes(cases):
    found = cases('Case no\tNarrative\nB1\t"Stop" she said.\nB2\tRash.\nB3\tA lump of 2"\n')
    assert [case.narrative for case in found] == ['"Stop" she said.', "Rash.", 'A lump of 2"']


@given(
    st.lists(st.lists(st.text('a1," \n', max_size=8), min_size=3, max_size=3), min_size=1, max_size=5), st.booleans()
)
def test_a_sound_file_is_never_mended(read, rows, quote_all):
    out = io.StringIO()
    rows = [[f"<{cell}>" if at == 1 else cell.strip() for at, cell in enumerate(row)] for row in rows]
    csv.writer(out, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(
        [["x", "Narrative", "y"], *rows]
    )
    assert [(record.case.narrative, record.warnings) for record in read(out.getvalue())] == [(r[1], ()) for r in rows]


def test_many_stray_quotes_do_not_stop_the_reading(read):
    items = read("Case no,Narrative\n" + "".join(f'{n},"a\n{n},b","\nmore\n' for n in range(5000)) + "9999,Rash.\n")
    assert any(isinstance(item, Record) for item in items)


@pytest.mark.parametrize("header", ["Seriousness", "Outcome"])
@pytest.mark.parametrize(
    ("cell", "held"),
    [
        ("Hospitalisation / Death", "death hospitalisation"),
        ("Hospitalization and death", "death hospitalisation"),
        ("Life-threatening + Disability/incapacity", "disability life_threatening"),
        ("Hospitalisation puis décès", "death hospitalisation"),
        ("Hospitalisation ou prolongation d'hospitalisation", "hospitalisation"),
        ("입원 후 사망", "death hospitalisation"),
        ("입원/생명의 위협", "hospitalisation life_threatening"),
        ("Serious (hospitalised)", "hospitalisation"),
        ("Death: No; Hospitalisation: Yes", "hospitalisation"),
        ("Décès : non / Hospitalisation : oui", "hospitalisation"),
        ("☐ Death ☒ Hospitalisation", "hospitalisation"),
        ("Death [ ] Hospitalisation [x]", "hospitalisation"),
        ("사망(-), 입원(+)", "hospitalisation"),
        ("Death (no)", ""),
        ("Death - unknown", ""),
        ("Not fatal", ""),
        ("Non-fatal", ""),
        ("No death or hospitalisation", ""),
        ("Pas de décès", ""),
        ("사망 아님", ""),
        ("사망하지 않음", ""),
        ("Risque de décès", "life_threatening"),
    ],
)
def test_a_cell_gives_each_criterion_that_it_states(cases, header, cell, held):
    (case,) = cases(f'Drug,Reaction,{header}\na,x,"{cell}"')
    assert sorted(name for name, holds in case.seriousness.items() if holds) == held.split()
    assert (case.report.outcome == "fatal") == (header == "Outcome" and "death" in held)


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ("회복되지 않음|회복되지 않았음|회복안됨|미회복|Non rétablie|Sujet non encore rétabli", "not_recovered"),
        ("Not recovered/not resolved|Not yet recovered|Pas guéri", "not_recovered"),
        ("Guérison sans séquelle|Guérie sans séquelles|후유증 없이 회복|Recovered/Resolved", "recovered"),
        ("Recovered without sequelae|Rétabli/résolu|Hospitalised, recovered", "recovered"),
        ("Guérison avec séquelles|후유증을 동반한 회복|Recovered (with sequelae)|Recovered, with sequelae", "sequelae"),
        ("En cours de guérison|회복 중|Recovering/Resolving", "recovering"),
        ("치명적|Décès dû à l'effet|Died", "fatal"),
        ("Recovered, then relapsed|Yes|Recovered / not recovered", None),
    ],
)
def test_outcomes(cases, said, outcome):
    found = cases("Drug,Reaction,Outcome\n" + "".join(f'a,x,"{cell}"\n' for cell in said.split("|")))
    assert [case.report.outcome for case in found] == [outcome] * len(found)


def test_a_column_of_deaths_may_answer_in_words(cases):
    found = cases("Drug,Reaction,Death\na,x,Alive\na,x,Died\na,x,생존")
    assert [case.seriousness["death"] for case in found] == [False, True, False]


@pytest.mark.parametrize("cell", ["중대하지 않음", "중대하지 않은 이상사례", "Non grave", "Pas grave", "Non-serious"])
def test_not_serious(read, cell):
    (record,) = read(f"Drug,Reaction,Seriousness\na,x,{cell}")
    assert (record.case.report.serious, record.warnings) == (False, ())


@pytest.mark.parametrize(
    ("cell", "amount"), [(".125 mg", 0.125), (".3mg", 0.3), (",5 mg", 0.5), (".25", 0.25), ("1,25E-01", 0.125)]
)
def test_a_dose_without_its_zero(cases, cell, amount):
    (case,) = cases(f"Drug;Dose (mg);Reaction\na;{cell};x")
    assert case.drugs[0].dosages[0].dose.amount == amount


@pytest.mark.parametrize(
    ("header", "cells", "order", "onsets"),
    [
        ("약물,부작용,발현일", "24.11.05 24-11-06 24/11/07", None, "2024-11-05 2024-11-06 2024-11-07"),
        ("약물,부작용,발현일", "24.11.05 24.02.30", "dmy", "2024-11-05 -"),
        ("약물,부작용,발현일", "24/11/05 09/11/05", None, "2024-11-05 2009-11-05"),
        (unicodedata.normalize("NFD", "약물,부작용,발현일"), "24.11.05", None, "2024-11-05"),
        ("약물,부작용,발현일 (dd.mm.yy)", "24.11.05", None, "2005-11-24"),
        ("Drug,Reaction,Onset", "24.11.05", None, "-"),
        ("Drug,Reaction,Onset", "24/11/05", None, "-"),
        ("Drug,Reaction,Onset", "24.11.05", "ymd", "2024-11-05"),
        ("Drug,Reaction,Onset", "24.11.05", "dmy", "2005-11-24"),
        ("Drug,Reaction,Onset", "24.11.05 98.11.05", "dmy", "2024-11-05 1998-11-05"),
        ("Drug,Reaction,Onset (yy.mm.dd)", "24.11.05", "dmy", "2024-11-05"),
        ("Drug,Reaction,Onset", "25/03/24 04/05/24", None, "2024-03-25 2024-05-04"),
        ("Drug,Reaction,Onset", "25/03/2024 04/05/2024", "ymd", "2024-03-25 2024-05-04"),
        ("Drug,Reaction,Onset", "04/05/2024", "ymd", "-"),
        ("Médicament,Effet,Date de survenue", "24.11.05", None, "2005-11-24"),
    ],
)
def test_year_first_is_an_order_like_the_others(cases, header, cells, order, onsets):
    found = cases("\n".join([header, *(f"a,x,{cell}" for cell in cells.split())]), date_order=order)
    assert " ".join(case.report.onset or "-" for case in found) == onsets


@pytest.mark.parametrize("told", ["25 μg/h", "50 µg", "≥ 38 °C", "é", "사망", "Œdème", "½ cp – 2×/j"])
@pytest.mark.parametrize("padding", [0, 300_000])
def test_utf8_is_never_garbled(cases, told, padding):
    assert cases(f"Narrative\n{'a' * padding}.\n{told}\n")[-1].narrative == told


def test_korean_far_into_a_file(cases):
    assert cases(f"Narrative\n{'Rash. ' * 300_000}\n환자 사망\n", encoding="cp949")[-1].narrative == "환자 사망"


@pytest.mark.parametrize("cause", ["none", "Not applicable", "aucune", "sans objet", "해당 없음", "patient alive", "N"])
def test_a_cause_of_death_that_denies_one_is_no_cause(cases, cause):
    living, dead = cases(f"Drug,Reaction,Cause of death\ncodeine,itch,{cause}\ncodeine,apnoea,hypoxia")
    assert (living.patient.cause_of_death, living.notes, living.sections) == (None, {"Cause of death": cause}, {})
    assert dead.patient.cause_of_death == "hypoxia"


@pytest.mark.parametrize(
    ("header", "grave", "mild"),
    [
        ("Still alive at day 30", "No", "Yes"),
        ("Death within 30 days", "Y", "N"),
        ("Patient vivant", "non", "oui"),
        ("Died on", "2024-02-03", "-"),
    ],
)
def test_an_unknown_column_whose_answer_tells_of_a_death_is_analysed(cases, header, grave, mild):
    dead, living = cases(f"Drug,Reaction,{header}\ncodeine,apnoea,{grave}\ncodeine,itch,{mild}")
    assert (list(dead.sections.values()), living.sections) == ([f"{header}: {grave}"], {})


def test_a_cross_is_a_no_where_a_korean_sheet_shows_it(cases):
    found = cases("약물,이상반응,사망,입원\n코데인,발진,X,O\n코데인,무호흡,O,")
    assert [case.seriousness for case in found] == [{"death": False, "hospitalisation": True}, {"death": True}]
    (doubtful,) = cases("약물,이상반응,사망,입원\n코데인,무호흡,X,")
    assert (doubtful.seriousness, list(doubtful.sections.values())) == ({}, ["사망: X"])


def test_a_column_that_asks_whether_the_drug_is_suspected_gives_its_role(cases):
    rows = "Case ID,Drug,{},Reaction\nR1,lithium,Yes,tremor\nR1,senna,No,tremor"
    assert drugs(cases(rows.format("Suspected?"))[0]) == [("lithium", "suspect"), ("senna", "concomitant")]
    assert drugs(cases(rows.format("Overdose suspected?"))[0]) == [("lithium", "suspect"), ("senna", "suspect")]


def test_an_age_spelled_twice_is_one_patients(cases):
    found = cases("Case ID,Age,Drug,Reaction\nA,7,codeine,itch\nA,7 years,senna,colic\nA,7 months,iron,colic")
    assert list(map(names, found)) == [["codeine", "senna", "itch", "colic"], ["iron", "colic"]]


@pytest.mark.parametrize("merged", [None, ["A1:A2", "B1:C1", "D1:E1", "F1:G1"]])
def test_a_header_of_two_rows_is_read_as_one(cases, merged):
    rows = "Case ID,Patient,,Drug,,Reaction,\n,Age,Sex,Name,Dose,Term,Outcome\nT1,60,M,lithium,400 mg,coma,Fatal"
    (case,) = cases(rows, merged)
    assert (case.id, drugs(case), names(case)[1:]) == ("T1", [("lithium", "suspect", "400 mg")], ["coma"])
    assert case.seriousness == {"death": True}


@pytest.mark.parametrize(
    ("cell", "dose", "interval", "route"),
    [
        ("1500 mg x2/j", "1500 mg", "12 h", None),
        ("200 mg/3 sem", "200 mg", "3 wk", None),
        ("1 g x 3/jour", "1 g", "8 h", None),
        ("2T bid", "2 {DF}", "12 h", None),
        ("4.5g q6h IV", "4.5 g", "6 h", "intravenous"),
        ("500mg 1일 3회", "500 mg", "8 h", None),
        ("75 mg/m2 IV every 3 weeks", "75 mg/m2", "3 wk", "intravenous"),
        ("20 mg, oral", "20 mg", None, "oral"),
        ("5 mg/kg", "5 mg/kg", None, None),
        ("40 mg/j", None, None, None),
        ("40 mg/j PO", None, None, "oral"),
        ("10 mg/h", None, None, None),
        ("3 g/j en 3 prises", None, None, None),
        ("1500 mg/day tid", None, None, None),
        ("5-10 mg bid", None, None, None),
    ],
)
def test_a_regimen_in_one_cell(cases, cell, dose, interval, route):
    (case,) = cases(f'Drug,용법용량,Reaction\nalpha,"{cell}",rash\n')
    (dosage,) = case.drugs[0].dosages
    read = [each and f"{each.amount:g} {each.unit}" for each in (dosage.dose, dosage.interval)]
    assert (*read, dosage.route, dosage.text) == (dose, interval, route, cell)


@pytest.mark.parametrize(
    ("header", "cell", "sex", "age"),
    [
        ("성별/나이", "F/68", "female", "68 a"),
        ("나이/성별", "68세/남", "male", "68 a"),
        ("성별(나이)", "여(3개월)", "female", "3 mo"),
        ("Age/Sex", "68M", "male", "68 a"),
        ("Sexe / Âge", "H 71 ans", "male", "71 a"),
        ("Sex/Age", "F/-", "female", None),
        ("Sex/Age", "?/40", None, "40 a"),
        ("Sex/Age", "2/40", None, None),
    ],
)
def test_sex_and_age_in_one_cell(cases, header, cell, sex, age):
    (case,) = cases(f"{header},Drug,Reaction\n{cell},alpha,rash\n")
    found = case.patient.age
    assert (case.patient.sex, found and f"{found.amount:g} {found.unit}") == (sex, age)


def test_height_and_weight_come_in_the_order_of_their_header(cases):
    (case,) = cases("체중/키,Drug,Reaction\n61.5/172,alpha,rash\n")
    assert (case.patient.weight.amount, case.patient.height.amount) == (61.5, 172)


def test_a_bare_start_date_is_about_the_column_before_it(cases):
    header = "Médicament 1;Date de début;Date de fin;Médicament 2;Date de début;Effet indésirable;Date de début"
    (case,) = cases(f"{header}\nalpha;13/01/2024;14/01/2024;beta;15/01/2024;prurit;16/01/2024\n")
    periods = [(drug.dosages[0].start, drug.dosages[0].end) for drug in case.drugs]
    assert (periods, case.report.onset) == ([("2024-01-13", "2024-01-14"), ("2024-01-15", None)], "2024-01-16")


def test_causality_belongs_to_its_drug(cases):
    (case,) = cases("Drug 1,인과성평가 1,Drug 2,인과성평가 2,Reaction\nalpha,가능함,beta,related,rash\n")
    found = [(each.drug, each.reaction, each.result, each.method) for each in case.assessments]
    assert found == [("alpha", "rash", "possible", None), ("beta", "rash", "related", None)]


def test_a_long_list_is_no_narrative(cases):
    terms = "rash; fever; joint pain; dry mouth; nausea; dizziness; weight loss"
    others = "ramipril 5 mg, aspirin 75 mg, metformin 500 mg, iron"
    remark = "The ward was told of it on the same day by her son"
    (case,) = cases(f'Drug,Reaction,Also listed,Comments\nalpha,{terms},"{others}",{remark}\n')
    assert (case.narrative, len(case.reactions)) == ("", 7)
    assert case.sections == {"Reporter's comments": f"{others}\n\nComments: {remark}"}


def test_a_rows_outcome_is_its_reactions(cases):
    found = cases("Drug,Reaction,Outcome\na,rash; itch,recovered\nb,stroke,fatal\nc,stroke; itch,fatal\n")
    outcomes = [[(each.outcome, *each.criteria) for each in case.reactions] for case in found]
    assert outcomes == [[("recovered",), ("recovered",)], [("fatal", "death")], [(None,), (None,)]]
    assert found[2].seriousness == {"death": True}
