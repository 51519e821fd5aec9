"""What vectors place close together and must never be confused: opposites, sides and numbers."""

import re
from dataclasses import dataclass
from functools import lru_cache

from inference.text.folding import fold_key
from inference.text.rule_files import either, merged

_RULES = merged("coding")
_POLES = {
    axis: {pole: re.compile(either(patterns)) for pole, patterns in poles.items()}
    for axis, poles in _RULES["opposites"].items()
}
_NUMERALS = {number: re.compile(either(patterns)) for number, patterns in _RULES["numerals"].items()}
_IGNORED, _DENIAL, _SEVERAL = (re.compile(either(_RULES[name])) for name in ("ignored", "denial", "several"))
_LETTER = re.compile(either(_RULES["letters"]))
_PREFIXES = _RULES["denying_prefixes"]
# A term that has one of these says more than a wording without it.
_MUST_BE_STATED = ("side", "number", "letter", "death")


@dataclass(frozen=True)
class Claims:
    poles: dict[str, frozenset[str]]  # by axis
    words: frozenset[str]
    denies: bool
    several: bool

    def contradicts(self, other: "Claims") -> bool:
        opposed = any(poles.isdisjoint(other.poles.get(axis, poles)) for axis, poles in self.poles.items())
        return opposed or self._negates(other) or other._negates(self)

    def leaves_open(self, name: "Claims") -> bool:
        """Whether the name has a side, a number or a death that this wording does not state."""
        return not all(self._states(name, axis) for axis in _MUST_BE_STATED)

    def covers(self, name: "Claims") -> bool:
        """ "No rash" and "rash and fever" are not "Rash"."""
        return not self.leaves_open(name) and self.denies <= name.denies and self.several <= name.several

    def supports(self, name: "Claims") -> bool:
        """Whether this wording may get that name without a look. A bare figure does not say high or low."""
        return self.covers(name) and self._states(name, "direction")

    def _states(self, name: "Claims", axis: str) -> bool:
        return name.poles.get(axis, frozenset()) <= self.poles.get(axis, frozenset())

    def _negates(self, other: "Claims") -> bool:
        """As "afebrile" does "febrile"."""
        own = self.words - other.words
        return any(prefix + word in own for word in other.words - self.words if len(word) > 4 for prefix in _PREFIXES)


@lru_cache(maxsize=1 << 14)
def claims(wording: str) -> Claims:
    plain = fold_key(wording).replace("-", " ")
    text = _IGNORED.sub(" ", plain)
    found = {axis: {pole for pole, pattern in poles.items() if pattern.search(text)} for axis, poles in _POLES.items()}
    found["number"] = {*re.findall(r"\d+", text), *(n for n, pattern in _NUMERALS.items() if pattern.search(text))}
    found["letter"] = {"".join(match.groups("")) for match in _LETTER.finditer(text)}
    poles = {axis: frozenset(each) for axis, each in found.items() if each}
    words = frozenset(re.findall(r"\w+", re.sub(r"\bnon ", "non", text)))
    return Claims(poles, words, bool(_DENIAL.search(plain)), bool(_SEVERAL.search(text)))
