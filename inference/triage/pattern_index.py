"""Indexes patterns by the word that they open with, so that a text compiles and tries only those that could match."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

# What is looked up at each place in a text: a Latin word, or else two characters, such as two Korean syllables.
_HEAD = re.compile(r"[a-z]{1,12}|[^a-z\s-]{1,2}")
_PART = re.compile(r"(\(\?:|\(\?<?[=!]|\(\??|\[\^?\]?(?:\\.|[^]])*\]|\\.|[^\\])((?:[*+?]|\{[\d,]+\})[?+]?)?")
# Ends an opening after which the pattern is no longer plain letters.
_UNKNOWN = "\0"
# In an opening and in a head, a zero stands for every digit.
_DIGIT = re.compile(r"\d")


class PatternIndex:
    """A space in a pattern stands for spaces and hyphens. Any regular expression is safe here, if slower."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._whole: dict[str, set[int]] = defaultdict(set)
        self._begun: dict[str, set[int]] = defaultdict(set)
        for number, pattern in enumerate(patterns):
            for opening in _openings(iter(_PART.findall(pattern)))[0]:
                head = _head(opening)
                (self._begun if head == opening.rstrip(_UNKNOWN) else self._whole)[head].add(number)
        # A pattern that may open with a space has an empty whole head, and one that may open with anything a begun one.
        initials = {_DIGIT.sub(r"\\d", re.escape(head[:1])) or r"\s\-" for head in (*self._whole, *self._begun)}
        initial = "" if "" in self._begun else f"(?=[{''.join(sorted(initials))}])"
        # Passes over the places where nothing can match, and captures the head at the others.
        self.places = f"{initial}(?=({_HEAD.pattern}|))"

    def candidates(self, head: str) -> list[int]:
        """The numbers, in order, of the patterns that may match where a text goes on with this head."""
        head = _DIGIT.sub("0", head)
        found = [*self._whole.get(head, ())]
        for length in range(len(head) + 1):
            found += self._begun.get(head[:length], ())
        return sorted(set(found))


def _head(opening: str) -> str:
    found = _HEAD.match(opening.partition(_UNKNOWN)[0])
    return found[0] if found else ""


def _openings(parts: Iterator[tuple[str, str]]) -> tuple[set[str], str]:
    """Reads a group to its end. Every match of it begins with one of the strings. Also gives the group's repeat."""
    done: set[str] = set()
    growing = {""}
    for part, repeat in parts:
        if part == ")":
            return done | growing, repeat
        if part == "|":
            done, growing = done | growing, {""}
        elif growing:
            next_ones, repeat = _openings(parts) if part[0] == "(" else (set(), repeat)
            grown = {start + rest for start in growing for rest in _repeated(_strings(part, next_ones), repeat)}
            growing = {each for each in grown if _head(each) == each}
            done |= {each[: len(_head(each)) + 1].rstrip(_UNKNOWN) + _UNKNOWN for each in grown - growing}
        elif part[0] == "(":
            _skip(parts)
    return done | growing, ""


def _skip(parts: Iterator[tuple[str, str]]) -> None:
    for part, _ in parts:
        if part == ")":
            return
        if part[0] == "(":
            _skip(parts)


def _strings(part: str, inside: set[str]) -> set[str]:
    if part in ("(", "(?:"):
        return inside
    if part in ("(?=", "(?!", "(?<=", "(?<!", "^", "$", r"\b"):
        return {""}
    part = _DIGIT.sub("0", "0" if part == r"\d" else part)
    if part[0] == "[" and part[1:-1].isalnum():
        return set(part[1:-1])
    return {part} if len(part) == 1 and part != "." else {_UNKNOWN}


def _repeated(strings: set[str], repeat: str) -> set[str]:
    if repeat and repeat[0] != "?":
        strings = {each + _UNKNOWN for each in strings}
    return strings | {""} if repeat.startswith(("?", "*", "{0", "{,")) else strings
