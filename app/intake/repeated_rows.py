"""Equal rows of one sheet are several patients, yet the same sheet is the same reports however it is read."""

import hashlib
from collections import Counter
from collections.abc import Sequence

import msgspec

from app.case.model import Case
from app.intake import plain_text


def digest(*cells: object) -> str:
    return hashlib.sha256(msgspec.json.encode(cells)).hexdigest()[:32]


class RepeatedRows:
    def __init__(self, headers: Sequence[str]) -> None:
        self._headers = digest(list(headers))
        self._seen: Counter[str] = Counter()

    def identified(self, case: Case, rows: Sequence[Sequence[str]]) -> tuple[Case, str]:
        """The case and the digest of its cells. Without an id, it gets one that counts the equal rows above it."""
        raw = digest(self._headers, [list(map(plain_text.normalise_text, row)) for row in rows])
        if not case.id:
            case = plain_text.with_id(case, "Row")
            case, raw = msgspec.structs.replace(case, id=self._counted(case.id)), self._counted(raw)
        return case, raw

    def _counted(self, name: str) -> str:
        self._seen[name] += 1
        return name if self._seen[name] == 1 else f"{name}-{self._seen[name]}"
