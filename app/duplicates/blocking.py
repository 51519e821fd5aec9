"""Keys that duplicates are likely to share, so that a case is compared with a few others and not with all."""

import re
from zlib import crc32

from app.assessment.facts import fold
from app.case.model import Case


def keys(case: Case) -> list[int]:
    words = re.findall(r"\w+", fold(case.narrative))
    return sorted({crc32(" ".join(run).encode()) for run in zip(words, words[1:], words[2:], strict=False)})[:6]
