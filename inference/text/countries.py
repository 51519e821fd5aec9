"""A country's ISO 3166 code from its codes or its names. The names are Babel's, with those of `countries.toml`."""

import re
from functools import cache, lru_cache

from inference.text.folding import fold_words, has_hangul
from inference.text.rule_files import COMMON, by_language, merged
from resources.translations.formats import locale_of

_LONGEST = 100


def country_code(text: str) -> str | None:
    """Of the answer to "Country". One that may also say "not known", as NA does, is none."""
    letters = fold_words(text[:_LONGEST]).replace(" ", "").upper()
    if letters in merged("countries")["also_unknown"]:
        return None
    return (re.fullmatch("[A-Z]{2,3}", letters) and _codes().get(letters)) or _named(text)


def country_in_text(words: str) -> str | None:
    """Where nothing says that a country is meant: never a code, nor a name that people and other places have too."""
    return None if _key(words[:_LONGEST]) in _doubtful() else _named(words)


def unmistakable(code: str) -> str:
    """What `country_code` takes back as this country."""
    if code not in merged("countries")["also_unknown"]:
        return code
    return next(longer for longer, its in _codes().items() if its == code and longer != code)


@lru_cache(maxsize=4096)
def _named(text: str) -> str | None:
    return _names().get(_key(text)) if len(text) <= _LONGEST else None


def _key(name: str) -> str:
    """The order of its words does not count, as in "Korea, Republic of"."""
    folded, data = fold_words(name), merged("countries")
    if has_hangul(folded):
        return folded.replace(" ", "")
    words = (data["abbreviations"].get(word, word) for word in folded.split() if word not in data["small_words"])
    return "".join(sorted(words) if len(folded) > len("u s a") else words)


@cache
def _codes() -> dict[str, str]:
    """By two letters and by three."""
    from babel.core import get_global

    data = merged("countries")
    current = set(filter(str.isalpha, map(str, locale_of("en").territories))) - set(data["no_countries"])
    aliases = get_global("territory_aliases").items()
    longer = {old: new[0] for old, new in aliases if re.fullmatch("[A-Z]{3}", old) and len(new) == 1}
    known = {code: code for code in sorted(current)} | {old: new for old, new in longer.items() if new in current}
    return {**known, **data["other_codes"]}


@cache
def _names() -> dict[str, str]:
    languages, codes = (language for language in by_language("countries") if language != COMMON), set(_codes().values())
    usual = (pair for language in languages for pair in locale_of(language).territories.items())
    others = ((code, name) for code, names in merged("countries")["names"].items() for name in names)
    return {_key(name): code for code, name in (*usual, *others) if code in codes}


@cache
def _doubtful() -> frozenset[str]:
    return frozenset(map(_key, merged("countries")["doubtful"]))
