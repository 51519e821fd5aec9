"""Fills the templates of a language's `prose.toml`.

| In a template | Means |
|---|---|
| `{drug}` | A value. A list is joined as the language does |
| `{start:on}` | The value after the first rule of `forms.on` that fits it, which gives "on 3 May" but "in May" |
| `[ for {indication}]` | Left out unless each of its values is known |
| `<patient>` | A word of `sex.female`, `sex.male` or `sex.unknown` |

A template may be a list of wordings, of which the first whose values are all known is taken. `NAME_many` is taken in
place of `NAME` where a list holds several. With no wording left, nothing is said, so no sentence has a gap or a guess.
"""

import re
from collections.abc import Iterable
from typing import Any

from app.case.dates import PartialDate
from inference.analysis import Quantity
from inference.text.rule_files import by_language

LANGUAGES = {code: str(table["name"]) for code, table in by_language("prose").items()}
Slot = str | list[str] | None

_SLOT, _OPTIONAL = re.compile(r"\{(\w+)(?::(\w+))?\}"), re.compile(r"\[([^\]]*)\]")


class Phrases:
    def __init__(self, lang: str, sex: str | None = None) -> None:
        self._table: dict[str, Any] = by_language("prose")[lang]
        self._agreeing: dict[str, str] = self._table["sex"][sex if sex in self._table["sex"] else "unknown"]

    def say(self, path: str, **slots: Slot) -> str:
        """The template at `TABLE.NAME`, filled in."""
        group, name = path.split(".")
        several = any(isinstance(value, list) and len(set(value)) > 1 for value in slots.values())
        wordings = self._table[group].get(f"{name}_many" if several else name) or self._table[group][name]
        values = {key: self.listed(value) if isinstance(value, list) else value or "" for key, value in slots.items()}

        def known(template: str) -> bool:
            return all(values[slot[1]] for slot in _SLOT.finditer(template))

        for wording in [wordings] if isinstance(wordings, str) else wordings:
            template = _OPTIONAL.sub(lambda part: part[1] if known(part[1]) else "", wording)
            template = re.sub(r"<(\w+)>", lambda word: self._agreeing[word[1]], template)
            if known(template):
                # The values go in last, so that nothing in them is read as a template.
                return _SLOT.sub(lambda slot: self._inflected(values[slot[1]], slot[2]), template).strip()
        return ""

    def sentence(self, path: str, **slots: Slot) -> str:
        text = re.sub(r"(?<!\.)\.\.$", ".", self.say(path, **slots))
        # "mRNA vaccine", "pH" and a Greek letter stay as they are.
        capital = self._table["capitals"] and re.match(r"[a-z\xe0-\xff](?![A-Z])", text)
        return text[0].upper() + text[1:] if capital else text

    def word(self, group: str, code: str | None) -> str:
        """A code in this language. What is no code, such as a route in the reporter's words, stays as it is."""
        return str(self._table[group].get(code, code or ""))

    def has(self, group: str, code: str | None) -> bool:
        return code in self._table[group]

    def listed(self, names: Iterable[str], joint: str = "and") -> str:
        *others, last = [*dict.fromkeys(" ".join(name.split()) for name in names if name.strip())] or [""]
        joints: dict[str, str] = self._table["joints"]
        return joints[joint].join(filter(None, (joints["comma" if joint == "and" else joint].join(others), last)))

    def date(self, iso: str | None) -> str:
        """At the precision known."""
        if not iso or not (parsed := PartialDate.parse(iso)):
            return ""
        day, precision = parsed.first, {4: "year", 7: "month"}.get(len(iso), "day")
        month = self._table["date"]["months"][day.month - 1]
        return self.say(f"date.{precision}", year=str(day.year), month=month, day=str(day.day))

    def amount(self, value: Quantity | None, units: str = "units") -> str:
        if value is None:
            return ""
        number = (value.comparator or "") + f"{value.amount:.10g}".replace(".", self._table["decimal"])
        if wordings := self._table[units].get(value.unit) or self._table["units"].get(value.unit):
            return str(wordings[0 if value.amount == 1 else -1]).format(number)
        unit = "/".join(self.word("unit_names", part).strip("{}[]") for part in value.unit.split("/"))
        return number if unit == "1" else f"{number} {unit}"

    def _inflected(self, value: str, form: str | None) -> str:
        for pattern, replacement in self._table["forms"][form] if form else ():
            if re.match(pattern, value):
                return re.sub(pattern, replacement, value, count=1)
        return value
