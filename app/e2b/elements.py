"""What ICH allows in each element of E2B(R3), and what a person calls it."""

import re
from dataclasses import dataclass

from app.e2b.units import DOSE_UNITS
from resources.translations import tr, tr_later

# The element | its name | its type, of _TYPES or a list of values in brackets, with a length | its null flavours.
_TABLE = """
N.2.r.2 | sender id | text 60
N.2.r.3 | receiver id | text 60
C.1.1 | case id | text 100
C.1.3 | report type | [1 2 3 4]
C.1.4 | day zero | day
C.1.5 | date of the latest information | day
C.1.6.1 | flag for further documents | flag
C.1.6.1.r.1 | title of a document | text 2000
C.1.6.1.r.2 | attachment | text
C.1.7 | expedited flag | flag | NI
C.1.8.1 | worldwide id | text 100
C.1.8.2 | first sender | [1 2]
C.1.9.1 | flag for other ids | [true] | NI
C.1.9.1.r.1 | source of another id | text 100
C.1.9.1.r.2 | other id | text 100
C.1.10.r | linked report | text 100
C.1.11.1 | nullification or amendment | [1 2]
C.1.11.2 | reason for the nullification or amendment | text 2000
C.2.r.1.1 | reporter's title | text 50 | MSK UNK ASKU NASK
C.2.r.1.2 | reporter's given name | text 60 | MSK ASKU NASK
C.2.r.1.3 | reporter's middle name | text 60 | MSK ASKU NASK
C.2.r.1.4 | reporter's family name | text 60 | MSK ASKU NASK
C.2.r.2.1 | reporter's organisation | text 60 | MSK ASKU NASK
C.2.r.2.2 | reporter's department | text 60 | MSK ASKU NASK
C.2.r.2.3 | reporter's street | text 100 | MSK ASKU NASK
C.2.r.2.4 | reporter's city | text 35 | MSK ASKU NASK
C.2.r.2.5 | reporter's state | text 40 | MSK ASKU NASK
C.2.r.2.6 | reporter's postcode | text 15 | MSK ASKU NASK
C.2.r.2.7 | reporter's telephone | text 33 | MSK ASKU NASK
C.2.r.2.contact | reporter's further contact | text 100 | MSK ASKU NASK
C.2.r.3 | reporter's country | country
C.2.r.4 | reporter's qualification | [1 2 3 4 5] | UNK
C.2.r.5 | flag for the primary reporter | [1]
C.3.1 | sender type | [1 2 3 4 5 6 7]
C.3.2 | sender's organisation | text 100
C.3.4.5 | sender's country | country
C.4.r.1 | literature reference | text 500 | ASKU NASK
C.4.r.2 | attached article | text
C.5.1.r.1 | study's registration number | text 50 | ASKU NASK
C.5.1.r.2 | study's country of registration | country | ASKU NASK
C.5.2 | study name | text 2000 | ASKU NASK
C.5.3 | sponsor's study number | text 50 | ASKU NASK
C.5.4 | study type | [1 2 3]
D.1 | patient's name or initials | text 60 | MSK UNK ASKU NASK
D.1.1.1 | GP's record number | text 20 | MSK
D.1.1.2 | specialist's record number | text 20 | MSK
D.1.1.3 | hospital record number | text 20 | MSK
D.1.1.4 | investigation number | text 20 | MSK
D.2.1 | date of birth | day | MSK
D.2.2a | age | number 5
D.2.2b | unit of the age | [a mo wk d h 10.a]
D.2.2.1a | gestation at onset | number 3
D.2.2.1b | unit of the gestation at onset | [mo wk d {trimester}]
D.2.3 | age group | [0 1 2 3 4 5 6]
D.3 | weight | number 6
D.4 | height | number 3
D.5 | sex | [1 2] | MSK UNK ASKU NASK
D.6 | last menstrual period | date | MSK
D.7.1.r.1a | MedDRA version of the condition | version
D.7.1.r.1b | MedDRA code of the condition | meddra
D.7.1.r.2 | start of the condition | date | MSK ASKU NASK
D.7.1.r.3 | flag for a continuing condition | flag | MSK UNK ASKU NASK
D.7.1.r.4 | end of the condition | date | MSK ASKU NASK
D.7.1.r.5 | comment on the condition | text 2000
D.7.1.r.6 | flag for family history | [true]
D.7.2 | history text | text 10000 | MSK UNK ASKU NASK
D.7.3 | flag for concomitant therapies | [true]
D.8.r.1 | name of the past drug | text 250 | UNK NA
D.8.r.2b | product id of the past drug | text 1000
D.8.r.4 | start of the past drug | date | MSK ASKU NASK
D.8.r.5 | end of the past drug | date | MSK ASKU NASK
D.8.r.6a | MedDRA version of the past drug's indication | version
D.8.r.6b | MedDRA code of the past drug's indication | meddra
D.8.r.7a | MedDRA version of the past drug's reaction | version
D.8.r.7b | MedDRA code of the past drug's reaction | meddra
D.9.1 | date of death | date | MSK ASKU NASK
D.9.2.r.1a | MedDRA version of the cause of death | version
D.9.2.r.1b | MedDRA code of the cause of death | meddra
D.9.2.r.2 | cause of death | text 250
D.9.3 | autopsy flag | flag | UNK ASKU NASK
D.9.4.r.1a | MedDRA version of the autopsy's finding | version
D.9.4.r.1b | MedDRA code of the autopsy's finding | meddra
D.9.4.r.2 | autopsy's finding | text 250
D.10.1 | parent's name or initials | text 60 | MSK UNK ASKU NASK
D.10.2.1 | parent's date of birth | date | MSK ASKU NASK
D.10.2.2a | parent's age | number 3
D.10.2.2b | unit of the parent's age | [a 10.a]
D.10.3 | parent's last menstrual period | date | MSK ASKU NASK
D.10.4 | parent's weight | number 6
D.10.5 | parent's height | number 3
D.10.6 | parent's sex | [1 2] | MSK UNK ASKU NASK
E.i.1.1a | wording of the reaction | text 250
E.i.1.1b | language of the reaction's wording | language
E.i.1.2 | translation of the reaction | text 250
E.i.2.1a | MedDRA version of the reaction | version
E.i.2.1b | MedDRA code of the reaction | meddra
E.i.3.1 | flag for a highlighted term | [1 2 3 4]
E.i.3.2a | death criterion | [true] | NI
E.i.3.2b | life-threatening criterion | [true] | NI
E.i.3.2c | hospitalisation criterion | [true] | NI
E.i.3.2d | disability criterion | [true] | NI
E.i.3.2e | congenital anomaly criterion | [true] | NI
E.i.3.2f | medically important criterion | [true] | NI
E.i.4 | onset | date | MSK ASKU NASK
E.i.5 | end of the reaction | date | MSK ASKU NASK
E.i.6a | duration of the reaction | number 5
E.i.6b | unit of the reaction's duration | [a mo wk d h min s]
E.i.7 | outcome | [0 1 2 3 4 5]
E.i.8 | flag for medical confirmation | flag
E.i.9 | country of the reaction | country
F.r.1 | date of the test | date | UNK
F.r.2.1 | name of the test | text 250
F.r.2.2a | MedDRA version of the test | version
F.r.2.2b | MedDRA code of the test | meddra
F.r.3.1 | coded result | [1 2 3 4]
F.r.3.2 | numeric result | signed 50
F.r.3.3 | unit of the result | unit 50
F.r.3.4 | result of the test | text 2000
F.r.4 | lowest normal value | text 50
F.r.5 | highest normal value | text 50
F.r.6 | comment on the test | text 2000
F.r.7 | flag for more on the test | flag
G.k.1 | role | [1 2 3 4]
G.k.2.1.1b | product id | text 1000
G.k.2.2 | name of the drug | text 250
G.k.2.3.r.1 | substance | text 250
G.k.2.3.r.2b | substance id | text 100
G.k.2.3.r.3a | strength | number 10
G.k.2.3.r.3b | unit of the strength | unit 50
G.k.2.4 | country where the drug was obtained | country
G.k.2.5 | flag for a blinded drug | [true]
G.k.3.1 | authorisation number | text 35
G.k.3.2 | country of authorisation | country
G.k.3.3 | manufacturer | text 60
G.k.4.r.1a | dose | number 8
G.k.4.r.1b | unit of the dose | dose-unit
G.k.4.r.2 | interval | number 4
G.k.4.r.3 | unit of the interval | [a mo wk d h min s {cyclical} {asnecessary} {total}]
G.k.4.r.4 | start of the drug | date | MSK ASKU NASK
G.k.4.r.5 | end of the drug | date | MSK ASKU NASK
G.k.4.r.6a | duration of the drug | number 5
G.k.4.r.6b | unit of the drug's duration | [a mo wk d h min s]
G.k.4.r.7 | lot | text 35 | MSK UNK ASKU NASK
G.k.4.r.8 | dosage text | text 2000
G.k.4.r.9.1 | form | text 60 | UNK ASKU NASK
G.k.4.r.9.2b | code of the form | text 100 | UNK ASKU NASK
G.k.4.r.10.1 | route | text 60 | UNK ASKU NASK
G.k.4.r.10.2b | code of the route | text 100 | UNK ASKU NASK
G.k.4.r.11.1 | parent's route | text 60 | UNK ASKU NASK
G.k.4.r.11.2b | code of the parent's route | text 100 | UNK ASKU NASK
G.k.5a | cumulative dose | number 10
G.k.5b | unit of the cumulative dose | dose-unit
G.k.6a | gestation at exposure | number 3
G.k.6b | unit of the gestation at exposure | [mo wk d {trimester}]
G.k.7.r.1 | indication | text 250 | UNK ASKU NASK
G.k.7.r.2a | MedDRA version of the indication | version
G.k.7.r.2b | MedDRA code of the indication | meddra
G.k.8 | action taken | [0 1 2 3 4 9]
G.k.9.i.2.r.1 | assessor | text 60
G.k.9.i.2.r.2 | method of assessment | text 60
G.k.9.i.2.r.3 | result of the assessment | text 60
G.k.9.i.3.1a | time from the first dose to onset | number 5
G.k.9.i.3.1b | unit of the time from the first dose | [a mo wk d h min s]
G.k.9.i.3.2a | time from the last dose to onset | number 5
G.k.9.i.3.2b | unit of the time from the last dose | [a mo wk d h min s]
G.k.9.i.4 | rechallenge | [1 2 3 4]
G.k.10.r | special situation | [1 2 3 4 5 6 7 8 9 10 11]
G.k.11 | note on the drug | text 2000
H.1 | narrative | text 100000
H.2 | reporter's comment | text 20000
H.3.r.1a | MedDRA version of the sender's diagnosis | version
H.3.r.1b | MedDRA code of the sender's diagnosis | meddra
H.4 | sender's comment | text 20000
H.5.r.1a | summary in the native language | text 100000
H.5.r.1b | language of the summary | language
"""
_MOMENT = r"(([01]\d|2[0-3])([0-5]\d([0-5]\d(\.\d+)?)?)?([+-]\d{2,4})?)?"
_TYPES = {
    "text": (r"(?s).*", "text"),
    "number": (r"\d+(\.\d+)?|\.\d+", tr_later("a number")),
    "signed": (r"[+-]?(\d+(\.\d+)?|\.\d+)([eE][+-]?\d{1,3})?", tr_later("a number")),
    "unit": (r"[!-~]+", tr_later("a UCUM unit")),
    "dose-unit": ("|".join(map(re.escape, DOSE_UNITS)), tr_later("one of ICH's units for doses")),
    "date": (rf"\d{{4}}|\d{{6}}|\d{{8}}{_MOMENT}", tr_later("a date")),
    "day": (rf"\d{{8}}{_MOMENT}", tr_later("a date with its day")),
    "flag": ("true|false", tr_later("true or false")),
    "country": ("[A-Z]{2}", tr_later("a country's two letters")),
    "language": ("[a-z]{3}", tr_later("a language's three letters")),
    "version": (r"\d{1,2}(\.\d)?", tr_later("a version such as 28.0")),
    "meddra": (r"\d{8}", tr_later("a code of eight digits")),
}


@dataclass(frozen=True)
class ElementRule:
    name: str
    kind: str
    spelling: re.Pattern[str]
    words: str  # for the spelling, with a part for the values of a list
    values: str
    length: int | None
    nulls: tuple[str, ...]

    @property
    def expected(self) -> str:
        return tr(self.words, values=self.values)

    def allows(self, value: str) -> bool:
        return len(value) <= (self.length or len(value)) and bool(self.spelling.fullmatch(value))


def _rule(name: str, allowed: str, nulls: str = "") -> ElementRule:
    values = allowed[1:-1].split() if allowed.startswith("[") else []
    if values:
        kind, length, pattern, words = "list", "", "|".join(map(re.escape, values)), tr_later("one of {values}")
    else:
        kind, _, length = allowed.partition(" ")
        pattern, words = _TYPES[kind]
    spelling, most = re.compile(pattern, re.ASCII), int(length) if length else None
    return ElementRule(name, kind, spelling, words, ", ".join(values), most, tuple(nulls.split()))


_ROWS = [line.split(" | ") for line in _TABLE.strip().splitlines()]
RULES = {element: _rule(*rest) for element, *rest in _ROWS} | {
    # The parent's history and past drugs mirror the patient's.
    f"D.10{element[1:]}": _rule(f"{name} (parent)", *rest)
    for element, name, *rest in _ROWS
    if element.startswith(("D.7.", "D.8."))
}

UNITS = frozenset(element for element, rule in RULES.items() if rule.name.startswith("unit of"))

# An element, and the one that must come with it.
_PAIRS = [(key, f"{key[:-1]}b") for key, rule in RULES.items() if key[-1] == "a" and rule.kind in ("number", "version")]
NEEDS = {
    **dict(_PAIRS),
    **{second: one for one, second in _PAIRS},
    "C.1.9.1.r.1": "C.1.9.1.r.2",
    "F.r.3.2": "F.r.3.3",
    "G.k.3.1": "G.k.3.2",
    "G.k.4.r.1b": "G.k.4.r.1a",
    "G.k.4.r.2": "G.k.4.r.3",
}
# What identifies a person, and so is never copied into the narrative.
PERSONAL = ("C.2.r.1", "C.2.r.2", "D.1.1", "D.10.1", "D.2.1", "D.10.2.1")


def is_personal(element: str) -> bool:
    return element == "D.1" or element.startswith(PERSONAL)


def element_label(element: str) -> str:
    """Such as "onset (E.i.4)"."""
    return f"{RULES[element].name} ({element})" if element in RULES else element.removeprefix("R2.")
