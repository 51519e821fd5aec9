"""Naranjo's answers as an assessment's statement, which a person can read and the window can take back."""

from collections.abc import Mapping

from app.assessment import NARANJO, naranjo


def statement(answers: Mapping[str, bool | None]) -> str:
    known = [f"{NARANJO[key].text} {'Yes' if yes else 'No'}." for key, yes in answers.items() if yes is not None]
    return " ".join([f"Score {naranjo(answers)[0]}.", *known])


def answers(text: str) -> dict[str, bool | None]:
    return {
        key: True if f"{question.text} Yes." in text else False if f"{question.text} No." in text else None
        for key, question in NARANJO.items()
    }
