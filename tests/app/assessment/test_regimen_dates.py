from app.assessment import contradictions
from app.case.model import Case, Dosage, Drug


def test_a_regimen_that_ends_before_it_starts_is_the_one_pointed_at():
    regimens = (Dosage(start="2024-01-01", end="2024-01-09"), Dosage(start="2024-03-05", end="2024-03-01"))
    (found,) = contradictions(Case("text", "A", "", drugs=(Drug("cefaclor", "suspect", dosages=regimens),)))
    assert (found.section, found.index, found.dosage, found.field) == ("dosages", 0, 1, "end")
