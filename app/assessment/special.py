"""Special situations, which are flagged even where there is no reaction."""

from app.assessment import facts
from app.assessment.finding import Finding
from app.assessment.words import mention
from app.case.model import Case

_SITUATIONS = {
    "pregnancy": "Pregnancy",
    "breastfeeding": "Breastfeeding",
    "overdose": "Overdose",
    "medication_error": "Medication error",
    "misuse": "Misuse",
    "abuse": "Abuse",
    "off_label": "Off-label use",
    "occupational": "Occupational exposure",
    "lack_of_effect": "Lack of effect",
}


def situations(case: Case) -> list[Finding]:
    text = "\n".join((*map(facts.wordings, case.reactions), facts.story(case)))
    return [
        Finding(f"{title}: the report says “{words}”.")
        for name, title in _SITUATIONS.items()
        if (words := mention(name, text))
    ]
