"""One marked-up sentence a test. The last column holds the value of each span of the type under test."""
# ruff: noqa: E501

import unicodedata
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from inference import scheme
from inference.analysis import Entity, Quantity, Relation
from inference.training.markup import parse
from inference.values import ROUTES, read_date, read_value, rules, with_values

seeded = settings(derandomize=True, deadline=None, max_examples=150)


def marked(sentence):
    document = parse(sentence)
    entities = [
        Entity(**entity, source="model", value_source="model" if "value" in entity else None)
        for entity in document["entities"]
    ]
    return document["text"], entities, [Relation(**link, source="model") for link in document["relations"]]


def shown(value):
    if isinstance(value, Quantity):
        return f"{value.comparator or ''}{value.amount:.10g} {value.unit} {value.basis or ''}".strip()
    return value or "-"


def values(sentence, kind, lang="en", order=None):
    return ", ".join(shown(one.value) for one in with_values(*marked(sentence), lang, order) if one.type == kind)


def table(rows):
    return [tuple(cell.strip() for cell in row.split(" :: ")) for row in rows.strip().splitlines()]


DATES = """
en :: [03-MAR-2024|date], [23Dec2020|date], [19OCT98|date], [3/14/21|date] :: 2024-03-03, 2020-12-23, 1998-10-19, 2021-03-14
en :: [On March 3rd, 2021|date], [late November 1999|date], [in 2013|date] :: 2021-03-03, 1999-11, 2013
en :: [Monday, 5 July 2021 at 10:30 am|date], [31 April 2021|date], [Aug-11|date] :: 2021-07-05, -, -
fr :: [le 1er mars 2023|date], [7 sept. 2020|date], [AOÛT 2019|date] :: 2023-03-01, 2020-09-07, 2019-08
ko :: [2022년 5월 3일부터|date] [2022. 05. 03.|date] [22.5.3|date] :: 2022-05-03, 2022-05-03, 2022-05-03
ko :: [20220503|date] [22년 5월|date] [03-MAR-2024|date]에 :: 2022-05-03, 2022-05, 2024-03-03
en :: Given [04/05/2023|date], ill on [04/17/2023|date]. :: 2023-04-05, 2023-04-17
fr :: Pris le [04/05/2023|date]. :: 2023-05-04
fr :: Pris le [24.11.05|date]. :: 2005-11-24
en :: Given [24.11.05|date]. :: -
en :: Born [98.11.05|date], given [24.11.05|date]. :: 1998-11-05, 2024-11-05
en :: Given [25/03/24|date], ill on [04/05/24|date]. :: 2024-03-25, 2024-05-04
ko :: [24.02.30|date] [24/11/05|date] [09/11/05|date] :: -, 2024-11-05, 2009-11-05
en :: [04/05/2023|date], [04/17/2023|date] and [18/04/2023|date] :: -, 2023-04-17, 2023-04-18
en :: Began [28 December 2022|date], bled on [3 January|date]. :: 2022-12-28, 2023-01-03
en :: Began [28 December|date], bled on [3 January 2023|date]. :: 2022-12-28, 2023-01-03
en :: Began [3 March 2022|date], bled on [9 October|date]. :: 2022-03-03, 2022-10-09
en :: Began [3 March 2022|date]. Two years on, she bled on [9 October|date]. :: 2022-03-03, -
en :: Began [3 September 2022|date], bled on [9 June|date]. :: 2022-09-03, -
en :: Seen [3 November 2022|date], on it since [9 May|date]. :: 2022-11-03, 2022-05-09
en :: On it since [10 June 2022|date]. She bled on [18 June|date]. :: 2022-06-10, 2022-06-18
en :: On it since [10 June 2015|date]. She bled on [18 September|date]. :: 2015-06-10, -
en :: Stopped [Nov. 2 2019|date]. [2 days later|date] a tremor, and [the next day|date] vomiting began. :: 2019-11-02, 2019-11-04, 2019-11-05
en :: Began [10 January 2023|date]; hair loss from [late April|date], see the [MAR|date]. :: 2023-01-10, 2023-04, -
en :: Taken [4|date]-[13 March 2025|date], and [28|date]-[3 May 2025|date]. :: 2025-03-04, 2025-03-13, -, 2025-05-03
en :: In hospital [March 3|date]-[8, 2017|date]. :: 2017-03-03, 2017-03-08
en :: From [8|date] to [12|date] Oct 2019, and [15 Jan|date] 2024; on [5 May|date] 2000 mg. :: 2019-10-08, 2019-10-12, 2024-01-15, -
en :: Began [3 March 2024|date], stopped on the [9th|date], after the [4th|date] dose. :: 2024-03-03, 2024-03-09, -
en :: Began [28 March 2024|date], stopped on the [2nd|date]. :: 2024-03-28, -
en :: Began [3 March 2024|date]. Next month she stopped on the [9th|date]. :: 2024-03-03, -
en :: Given [3 March 2024|date] at [14:30|date]. A rash [that night|date]. :: 2024-03-03, -, 2024-03-03
en :: [Xa|drug#x suspect] on [15 Sept 2023|date start:x]. [Saturday|date] I had chills. :: 2023-09-15, 2023-09-16
en :: Seen [15 Sept 2023|date]. The chills began on [Saturday|date]. :: 2023-09-15, -
en :: [Admitted|hospitalisation#h admitted] on [2 May 2024|date start:h]. Anaemic. It was stopped [on admission|date]. :: 2024-05-02, 2024-05-02
en :: Seen [2 May 2024|date]. It was stopped [on admission|date]. :: 2024-05-02, -
en :: [MMR|drug#x suspect] on [1 May 2024|date start:x]. Well. Calm. Fever on the [day of|date] the injection. :: 2024-05-01, 2024-05-01
en :: Seen [30/10/21|date], began [11/10/21|date]. :: 2021-10-30, 2021-10-11
fr :: Pris du [12|date] au [15 juillet 2022|date], fièvre le [14|date], puis du [3|date] au 6/08/2022. :: 2022-07-12, 2022-07-15, 2022-07-14, 2022-08-03
fr :: Six cures de [janvier|date] à [juin 2018|date]. :: 2018-01, 2018-06
ko :: [2022.11.1|date] 추가, [11.12|date] 입원, [11-15|date] 퇴원, [12월 중순|date] 회복. :: 2022-11-01, 2022-11-12, 2022-11-15, 2022-12
ko :: [2024년 4월 22일|date]부터 [24일까지|date] 복용, [25일|date] 동안 휴약. :: 2024-04-22, 2024-04-24, -
en :: Clinic, [30 August 2024|date]. It began on [1 May|date], and she bled on [19 July|date]. :: 2024-08-30, 2024-05-01, 2024-07-19
fr :: CR du [07/01/2025|date]. Traité depuis le [14/10/2024|date], toux le [28/10|date], arrêt le [15/12|date]. :: 2025-01-07, 2024-10-14, 2024-10-28, 2024-12-15
fr :: Vu le [25/03/2025|date], traité du [14/03|date] au [23/03|date]. :: 2025-03-25, 2025-03-14, 2025-03-23
en :: Given [23Dec2020 09|date]:45, ill in [spring 2021|date]. :: 2020-12-23, 2021
ko :: [2024.4.15|date] 접종, [4.|date]25 발진, [39.5|date]도. :: 2024-04-15, 2024-04-25, -
en :: Given [3 March 2024|date]. Flushed [after 5 minutes|date]. [The next day|date] a rash. :: 2024-03-03, -, 2024-03-04
en :: Born [3 March 1950|date], she bled on [5 April|date]. :: 1950-03-03, -
en :: Began [3 March 2015|date]. On [5 April|date] he bled, until [8 April 2023|date]. :: 2015-03-03, -, 2023-04-08
en :: Given [3 March 2024|date]. [Two days later|date] a rash, worse [the next morning|date]. :: 2024-03-03, 2024-03-05, 2024-03-06
en :: Given [3 March 2024|date], and a rash the [same day|date]. :: 2024-03-03, 2024-03-03
en :: Given [3 March 2024|date]. About [three weeks later|date] a rash. :: 2024-03-03, -
en :: Given [3 March 2024|date]. [Months later|date] a rash. [The next day|date] fever. :: 2024-03-03, -, -
en :: Given [3 March 2024|date]. [Two months later|date] a rash. :: 2024-03-03, 2024-05
en :: Given in [March 2024|date]. [Two days later|date] a rash. :: 2024-03, -
en :: Given [3 March 2024|date]. [Six hours later|date] a rash. :: 2024-03-03, -
en :: Given [3 March 2024|date]. A rash [two days ago|date], gone [today|date]. :: 2024-03-03, -, -
en :: Given [3 March 2024|date], and later admitted. He died [the next day|date]. :: 2024-03-03, -
en :: Given [3 March 2024|date] for [7 days|duration]. [Two days later|date] a rash. :: 2024-03-03, -
en :: Seen [3 March 2024|date]. A rash [two days after|date] surgery. :: 2024-03-03, -
en :: [Xa|drug#x suspect] from [1 May 2024|date start:x]. Seen [9 May 2024|date]; ill [3 days after|date] starting [Xa|drug suspect]. :: 2024-05-01, 2024-05-09, 2024-05-04
en :: [Xa|drug#x suspect] from [1 May 2024|date start:x]. Ill [3 days after|date] stopping [Xa|drug suspect]. :: 2024-05-01, -
en :: [Xa|drug#x suspect] from [1 May 2024|date start:x]. Ill [3 days after|date] starting [Yb|drug suspect]. :: 2024-05-01, -
en :: [MMR|drug#x suspect] on [1 May 2024|date start:x]. Fever [7 days post vaccination|date]. :: 2024-05-01, 2024-05-08
en :: [MMR|drug#x suspect] on [1 May 2024|date start:x], then a booster. Fever [7 days after|date] vaccination. :: 2024-05-01, -
en :: On [5 March 2024|date], [two days later|date], she bled. :: 2024-03-05, -
en :: Given [3 March 2024|date]. [The next day|date], on [9 March 2024|date], she bled. :: 2024-03-03, -, 2024-03-09
en :: Seen [3 March 2024|date]. It began [two days after|date] she fell. :: 2024-03-03, -
en :: Seen at [2030|date], as in [2015|date]. :: -, 2015
fr :: Pris le [29 février 2024|date]. [Le lendemain|date], une éruption. :: 2024-02-29, 2024-03-01
fr :: [Xa|drug#x suspect] dès le [1/5/2024|date start:x]. Toux [dix jours après|date] l'introduction du [Xa|drug suspect]. :: 2024-05-01, 2024-05-11
fr :: Vu le [3 mars 2024|date]. Toux [le lendemain|date] de l'opération. :: 2024-03-03, -
ko :: [2022년 5월 3일|date] 투여하였고 [3일 후|date] 발진, [익일|date] 발열. :: 2022-05-03, 2022-05-06, 2022-05-07
ko :: [2022년 5월 3일|date] 내원하였다. 수술 [3일 후|date] 발진. :: 2022-05-03, -
ko :: [2022년 5월 3일|date] 내원하였다. [3일 전|date] 발진. :: 2022-05-03, -
ko :: [2022.5.3|date start:x] [세파|drug#x suspect] 시작. [세파|drug suspect] 투여 [3일 후|date] 발진. :: 2022-05-03, 2022-05-06
"""

QUANTITIES = """
dose :: en :: [5 mg|dose] daily, [2 puffs|dose], [1 mg/kg|dose] :: 5 mg administration, 2 {DF} administration, 1 mg/kg administration
dose :: en :: [two|dose] [500 mg|dose] tablets :: 2 {DF} administration, 500 mg strength
dose :: en :: [two 500 mg tablets|dose] :: 1000 mg administration
dose :: en :: [5 mg/mL|dose] or [1%|dose] or [250 mg/5 mL|dose] :: 5 mg/mL strength, 1 % strength, 50 mg/mL strength
dose :: en :: [1,500 mg/day|dose], a total of [3 g|dose] :: 1500 mg/d total, 3 g total
dose :: en :: [1500 mg|dose] daily in three doses; [40 mg|dose] per day :: 1500 mg/d total, 40 mg/d total
dose :: en :: [5 mg|dose]/kg, [20 µg/kg/min|dose], [75 mg/m²|dose] :: 5 mg/kg administration, 20 ug/kg/min, 75 mg/m2 administration
dose :: en :: [10-20 mg|dose], [high-dose|dose], 10-[20 mg|dose], 2.[5 mg|dose], [50|dose] :: -, -, -, -, -
dose :: en :: [875 mg|dose]/125 mg, then [2 tablets|dose] ([1000 mg|dose]) :: -, 2 {DF} administration, 1000 mg
dose :: fr :: [2,5 mg|dose] ; [6 000 UI|dose] ; [3 MUI|dose] ; [1.500 mg|dose] :: 2.5 mg administration, 6000 [iU] administration, 3000000 [iU] administration, -
dose :: fr :: [deux|dose] comprimés de [500 mg|dose] ; [50 mg/kg/j|dose] :: 2 {DF} administration, 500 mg strength, 50 mg/kg/d total
dose :: ko :: [５００㎎|dose] [2정|dose]을 복용, 1일 [1,500mg|dose] :: 500 mg strength, 2 {DF} administration, 1500 mg/d total
dose :: en :: 5 to [10 mg|dose], then increased from 10 to [20 mg|dose] :: -, 20 mg administration
dose :: en :: [.125 mg|dose], .[3mg|dose], ([.5 cc|dose]), [O.5 mL|dose], o.[5 mg|dose] :: 0.125 mg administration, 0.3 mg administration, 0.5 mL administration, 0.5 mL administration, 0.5 mg administration
dose :: en :: PO.[25mg|dose], given[.5 mg|dose], aspirin ,[81 mg|dose], Valtrex,[1 g|dose], rash. [5 mg|dose] :: -, -, -, 1 g administration, 5 mg administration
dose :: fr :: Xanax [,5 mg|dose] ou ,[25 mg|dose] ; Kardégic ,[75 mg|dose] :: 0.5 mg administration, 0.25 mg administration, -
dose :: en :: [400mg|dose] tablets, [one|dose] three times a day; [50 mg|dose] one tab at night :: 400 mg administration, 1 {DF} administration, 50 mg administration
dose :: en :: [100 mg t.i.d.|dose], [3 mg/kg BW|dose], [40mg/2weeks|dose], [80 mgiv|dose] :: 100 mg administration, 3 mg/kg administration, 40 mg administration, 80 mg administration
dose :: en :: [0.|dose]3 mL, [0.5|dose] mL, a [single 150 mg|dose], twenty [five milligrams|dose] :: 0.3 mL administration, 0.5 mL administration, 150 mg administration, -
frequency :: fr :: [matin et soir|frequency] ; [matin midi et soir|frequency] ; [en une prise|frequency] :: 12 h, 8 h, 1 d
frequency :: en :: [morning and night|frequency]; [every fortnight|frequency]; [every third week|frequency] :: 12 h, 2 wk, 3 wk
frequency :: en :: [qday|frequency]; [every Sunday|frequency]; [3-weekly|frequency]; [6 hrly|frequency]; [with supper|frequency] :: 1 d, 1 wk, 3 wk, 6 h, 1 d
frequency :: en :: [once daily at bedtime|frequency]; [daily at 8 am and 8 pm|frequency]; [at noon|frequency] and 5 pm; 3 times [a day|frequency] :: 1 d, -, -, -
frequency :: fr :: [au dîner|frequency] ; [chaque lundi|frequency] ; [le matin|frequency] et à midi ; [un soir sur deux|frequency] :: 1 d, 1 wk, -, 2 d
frequency :: ko :: [각 1일 1회|frequency] 복용 [아침 1회|frequency] 복용 [1일 2회 아침 식후|frequency] :: 1 d, 1 d, 12 h
route :: en :: [under the skin|route], [ingestion|route], [per|route] os, [dans la veine|route], [perfusion|route] :: subcutaneous, oral, oral, intravenous, -
dose :: ko :: 1일 [500mg|dose]씩 3회 :: -
age :: ko :: [서른네 살|age] [8세|age] 미만 :: 34 a, -
causality :: en :: {unassessable|No view on causality is possible.} :: unassessable
dose :: fr :: en mars 2019 à [2 g|dose]/8 h, puis 6 à [8 g|dose] :: 2 g administration, -
dose :: ko :: 5월 1일 [10mg|dose]을 1일 3회 :: 10 mg administration
frequency :: en :: [twice daily|frequency], [weekly|frequency], [q8h|frequency], [b.i.d.|frequency] :: 12 h, 1 wk, 8 h, 12 h
frequency :: en :: [three times a day|frequency], [every other day|frequency], [every 3 weeks|frequency] :: 8 h, 2 d, 3 wk
frequency :: en :: [twice weekly|frequency], [every 4-6 hours|frequency], [biweekly|frequency], twice [daily|frequency] :: -, -, -, -
frequency :: en :: [daily|frequency] [in three doses|frequency] :: -, -
frequency :: fr :: [1-0-1|frequency], [x2/j|frequency], [un jour sur deux|frequency], [1-1-0|frequency] :: 12 h, 12 h, 2 d, -
frequency :: ko :: [1일 3회|frequency] [하루 두 번|frequency] [주 1회|frequency] [12시간마다|frequency] :: 8 h, 12 h, 1 wk, 12 h
duration :: en :: [for 7 days|duration], [a week|duration], [10-day course|duration], [4 to 5 days|duration] :: 7 d, 1 wk, 10 d, -
duration :: fr :: [pendant vingt et un jours|duration], [un an|duration], [5일간|duration] :: 21 d, 1 a, 5 d
age :: en :: [72-year-old|age], [6 mo|age], [Sixty-one years old|age], [3 year, 9 month|age] :: 72 a, 6 mo, 61 a, 45 mo
age :: en :: [in her 60s|age], [60s|age], [elderly|age], [10-15 years|age], aged [18|age] months :: -, -, -, -, 18 mo
age :: en :: [4 and a half years old|age], [2½ years|age], [45 y/o|age] :: 4.5 a, 2.5 a, 45 a
age :: ko :: [18개월|age] [만 65세|age] [60대|age] [quatre-vingt-douze ans|age] :: 18 mo, 65 a, -, 92 a
weight :: en :: [61 kg|weight], [154 lbs|weight], [7 lb 8 oz|weight], [3,200 g|weight], [61|weight] :: 61 kg, 69.9 kg, 3.4 kg, 3.2 kg, -
test_result :: en :: [7.1 g/dL|test_result], [<0.01 ng/mL|test_result], [38.4 °C|test_result] :: 7.1 g/dL, <0.01 ng/mL, 38.4 Cel
test_result :: en :: [12×10⁹/L|test_result], [12,400/μL|test_result], [-5 mmol/L|test_result] :: 12 10*9/L, 12400 /uL, -5 mmol/L
test_result :: en :: [80/50 mmHg|test_result], [2.3|test_result], [68 G/L|test_result], [3-5 mg/L|test_result] :: -, -, -, -
test_result :: en :: [strongly positive|test_result], [not positive|test_result], [음성|test_result] :: positive, -, negative
test_result :: fr :: [265 G/l|test_result], [68 g/l|test_result], [supérieure à 5,8 UI/l|test_result] :: 265 10*9/L, 68 g/L, >5.8 [iU]/L
route :: en :: [by mouth|route], [I.V.|route], [sous-cutanée|route], [정맥|route], [injection|route] :: oral, intravenous, subcutaneous, intravenous, -
sex :: en :: [Woman|sex], [patiente|sex], [남자|sex], [child|sex] :: female, female, male, -
lot :: en :: [Lot #EL1284|lot], [lot n° 12-AB|lot], [batch no. 0391|lot], [unknown|lot] :: EL1284, 12-AB, 0391, -
action :: en :: [stopped|action reduced], [changed|action reduced], not [stopped|action unchanged] :: withdrawn, reduced, unchanged
outcome :: en :: [not recovered|outcome recovered], [died|outcome recovering] :: not_recovered, fatal
outcome :: en :: has not yet [recovered|outcome not_recovered], [recovered|outcome sequelae] with a limp :: not_recovered, sequelae
outcome :: ko :: [회복|outcome not_recovered]되지 않았고 [사망|outcome recovered]하였다 :: not_recovered, fatal
seriousness :: en :: [non-serious|seriousness serious], [serious|seriousness disability] :: non_serious, disability
hospitalisation :: en :: [admitted|hospitalisation unrelated], [admitted|hospitalisation prolonged], [discharged|hospitalisation admitted] :: unrelated, prolonged, discharged
causality :: en :: {unlikely|A causal role cannot be excluded.} {possible|It was not related to the drug.} :: possible, unlikely
causality :: en :: {unlikely|A link is not probable.} {possible|Certain drugs do this.} :: unlikely, possible
causality :: en :: {certain|It is possible for one drug and unlikely for the other.} :: certain
causality :: en :: {unlikely|The rash was probably due to a virus.} :: unlikely
causality :: fr :: {probable|Le lien est peu probable.} {unlikely|Son rôle ne peut être exclu.} :: unlikely, possible
causality :: ko :: {certain|인과성은 상당히 확실함.} {possible|가능성 적음으로 평가하였다.} :: probable, unlikely
"""


@pytest.mark.parametrize(("lang", "sentence", "expected"), table(DATES))
def test_dates(lang, sentence, expected):
    assert values(sentence, "date", lang) == expected


@pytest.mark.parametrize(("kind", "lang", "sentence", "expected"), table(QUANTITIES))
def test_values(kind, lang, sentence, expected):
    assert values(sentence, kind, lang) == expected
    assert values(unicodedata.normalize("NFD", sentence), kind, lang) == expected


@pytest.mark.parametrize(
    ("sentence", "method", "by"),
    [
        ("The physician assessed it as probable (Naranjo score 6).", "Naranjo", "physician"),
        ("Imputabilité vraisemblable selon le CRPV (méthode française).", "French", "centre"),
        ("약사는 WHO-UMC 기준으로 평가하였다.", "WHO-UMC", "pharmacist"),
        ("A link is probable in this nurse, who saw her doctor.", None, None),
    ],
)
def test_method_and_assessor_only_where_stated(sentence, method, by):
    (entity,) = with_values(*marked(f"{{probable|{sentence}}}"), None)
    assert (entity.method, entity.by) == (method, by)


def test_an_unsettled_date_keeps_both_readings_until_an_order_is_given():
    text, entities, _ = marked("[04/05/2023|date]")
    unsettled = with_values(text, entities, [], "en")
    assert (unsettled[0].value, unsettled[0].ambiguous) == (None, ("2023-05-04", "2023-04-05"))
    (settled,) = with_values(text, unsettled, [], "en", "mdy")
    assert (settled.value, settled.ambiguous, settled.value_source) == ("2023-04-05", (), "common.date.numeric")


def test_a_reviewers_date_stays_and_moves_the_dates_that_hang_on_it():
    text, entities, _ = marked("Given [3 March 2024|date], ill [two days later|date].")
    first, second = with_values(text, entities, [], "en")
    corrected = replace(first, value="2023-03-03", value_source="reviewer")
    kept, moved = with_values(text, [corrected, second], [], "en")
    assert (kept, moved.value) == (corrected, "2023-03-05")
    assert with_values(text, [second], [], "en")[0].value is None


@pytest.mark.parametrize(
    ("kind", "words", "expected"),
    [
        ("weight", "61 kg", Quantity(61, "kg")),
        ("sex", "F", "female"),
        ("age", "72", Quantity(72, "a")),
        ("outcome", "has not recovered", "not_recovered"),
        ("outcome", "not_recovered", "not_recovered"),
        ("action", "was not stopped", None),
        ("dose", "1,500 mg", None),
        ("date", "3 March 2024", "2024-03-03"),
        ("drug", "aspirin", None),
    ],
)
def test_a_value_on_its_own(kind, words, expected):
    assert read_value(kind, words) == expected


def test_a_date_on_its_own():
    assert read_date("04/05/2023 14:30", None) == ("2023-05-04", "2023-04-05")
    assert read_date("04/05/2023", "dmy") == ("2023-05-04",)
    assert read_date("04/05/23", None) == ("2023-05-04", "2023-04-05", "2004-05-23")
    assert (read_date("24.11.05", "ymd"), read_date("24.11.05", "mdy")) == (("2024-11-05",), ("2005-11-24",))
    assert values("Given [24.11.05|date], ill on [11/07|date].", "date", order="ymd") == "2024-11-05, 2024-11-07"
    assert read_date("2023-05-04T14:30:00+02:00", None) == ("2023-05-04",)
    assert read_date("3 March", None) == read_date("13/13/2023", None) == read_date("", None) == ()


def test_rules_give_only_values_of_the_scheme():
    for section, allowed in {**scheme.CHOICES, "route": ROUTES, "causality": scheme.CATEGORIES}.items():
        assert {rule.value for rule in rules.rules(section)} <= set(allowed)


@seeded
@given(st.dates(date(1900, 1, 1), date(2099, 12, 31)), st.sampled_from(["%Y%m%d", "%d-%b-%Y", "%B %d, %Y", "%d.%m.%Y"]))
def test_written_dates_read_back(day, form):
    assert read_date(day.strftime(form), "dmy") == (day.isoformat(),)


@seeded
@given(st.dates())
def test_two_digit_years_are_never_in_the_future(day):
    written = f"{day:%d%b}{day.year % 100:02}"  # Windows has no %y before 1900
    assert all(reading <= date.today().isoformat() for reading in read_date(written, None))


PIECES = [
    *"0123456789 ./,-x%½",
    "mg",
    " days",
    " later",
    " after ",
    "2024",
    "March",
    "년",
    "일",
    " 후",
    "twice ",
    "kg",
    "a ",
]


@seeded
@given(st.lists(st.tuples(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), st.sampled_from(scheme.TYPES))))
def test_any_spans_in_any_order_give_the_same_values_every_time(pieces):
    text, entities = "", []
    for words, kind in pieces:
        entities.append(Entity(len(text), len(text) + len(words), kind, "reviewer"))
        text += words + " "
    filled = with_values(text, entities, [], "en")
    assert [(one.start, one.end, one.type) for one in filled] == [(one.start, one.end, one.type) for one in entities]
    assert with_values(text, filled[::-1], [], "en") == filled[::-1]


def test_a_letter_looks_back_from_its_own_date():
    assert values("Clinic [22 August 2022|date]\nOn [10 April|date] she bled.", "date") == "2022-08-22, 2022-04-10"
