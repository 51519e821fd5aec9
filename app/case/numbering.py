"""The pattern of a site's case numbers, such as `{YYYY}-#####` for 2027-00042."""

import re

from app.errors import UserError
from resources.translations import tr

USUAL = "{YYYY}-#####"
# The id of a report that came without one, or was typed in, with the count that a repeated row, a split or a copy adds.
MADE_ID = re.compile(r"\b(?:(?:Text|Row)-[0-9A-F]{10}|New-[0-9A-F]{6})(?:-\d+)?(?:\.\d+)*\b")
_COUNTER = re.compile("#+")
_LONGEST = 40


def series(pattern: str, year: int) -> str:
    """The pattern with its year filled in. Each series counts from 1."""
    return re.sub(r"\{(yy|yyyy)\}", lambda found: str(year)[-len(found[1]) :], pattern.strip(), flags=re.IGNORECASE)


def numbered(series: str, count: int) -> str:
    return _COUNTER.sub(lambda found: str(count).zfill(len(found[0])), series)


def check(pattern: str) -> None:
    filled = series(pattern, 2000)
    if len(_COUNTER.findall(filled)) != 1:
        raise UserError(
            tr("The pattern of case numbers needs one run of # for the count, as in {example}.", example=USUAL)
        )
    if len(filled) > _LONGEST or not re.fullmatch(r"[\w./#-]+", filled):
        raise UserError(
            tr(
                "The pattern of case numbers may have up to {most} letters, digits and the signs - _ . / beside "
                "# for the count, and {{YYYY}} or {{YY}} for the year.",
                most=_LONGEST,
            )
        )
