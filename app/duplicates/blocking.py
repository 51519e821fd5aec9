"""Keys that duplicates are likely to share, so that a case is compared with a few others and not with all."""

from itertools import pairwise
from zlib import crc32

from app.case.fields import years
from app.case.model import Case
from app.duplicates import traits

WORD_PAIRS = 12
_NAMES = 3


def keys(case: Case) -> list[int]:
    """Two like texts share the word pairs that hash lowest. The other keys find a case that is told in other words."""
    words = traits.words(case)
    runs = {crc32(f"{one} {other}".encode()) for one, other in pairwise(words)}
    patient, onset = case.patient, traits.onset(case)
    age = years(patient.age)
    person = None if age is None else f"{int(age)} {patient.sex}"
    reactions = sorted(min(names) for names in traits.reactions(case))
    drugs = sorted(min(names) for names in traits.drugs(case))
    combinations = [
        *(("id", each) for each in traits.report_ids(case)),
        ("record", traits.known(patient.record_number)),
        ("born", patient.birth_date, patient.sex),
        ("initials", traits.known(patient.initials), person),
        ("onset", onset, person),
        ("dose", traits.first_dose(case), person),
        ("died", patient.death_date),
        ("reactions", "+".join(reactions), person),
        *(("reaction", name, person) for name in reactions[:_NAMES]),
        *(("drug", name, onset) for name in drugs[:_NAMES]),
    ]
    return sorted(runs)[:WORD_PAIRS] + [crc32("|".join(map(str, each)).encode()) for each in combinations if all(each)]
