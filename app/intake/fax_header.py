"""The line that a fax machine prints along a page's edge. Its date and numbers are none of the case's."""

import re

from inference.text.rule_files import any_word
from resources.translations import for_storage

NOTE = for_storage("Fax header")


def is_one(line: str) -> bool:
    """It has a time of day, and a machine's words."""
    return bool(re.search(r"\d:\d\d", line) and re.search(any_word("fax_header"), line.casefold()))
