"""Ranked candidates for a reported wording. Reactions are ranked by meaning and by words, and drugs by words alone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import resources
from app.case.model import Code
from app.progress import Progress, no_progress
from app.terminology.dictionary import Dictionary, Term
from inference import pack
from inference.coding.model import CodingModel
from inference.coding.ranker import Match, Ranker, WordRanker
from inference.text.folding import fold_words
from resources.translations import tr

MAX_CHARACTERS = 300
SHOWN = 8
_PER_GROUP = 3


@dataclass(frozen=True)
class Proposal:
    """The candidates for one wording, best first. `automatic` says that the first needs no look."""

    candidates: tuple[Code, ...] = ()
    automatic: bool = False


@cache
def coding_model() -> CodingModel:
    """Always the bundled one, since a site's own pack is not trained for coding."""
    bundled = pack.Pack.open(resources.PACK)
    if pack.CODING not in bundled.manifest.checksums:
        raise pack.PackError(
            tr("The model pack in {folder} has no coding model. Install Caselight again.", folder=resources.PACK)
        )
    return CodingModel.of(bundled)


class TermIndex:
    """Built once for the dictionaries of one kind, and safe to ask from any thread."""

    def __init__(self, dictionaries: Iterable[Dictionary], progress: Progress = no_progress) -> None:
        # An entry is one name or synonym of one term. Among equals, the earlier is ranked first.
        entries = sorted(
            (
                (dictionary, term, name[:MAX_CHARACTERS])
                for dictionary in dictionaries
                for term in dictionary.terms
                for name in (term.name, *term.synonyms)
            ),
            key=lambda entry: _disfavour(*entry),
        )
        self._entries = entries
        names = [name for _, _, name in entries]
        # Drugs with names alike, or of one class, are different drugs.
        by_meaning = any(dictionary.kind == "reaction" for dictionary, _, _ in entries)
        self._ranker = Ranker(names, coding_model(), progress) if by_meaning else WordRanker(names)

    def propose(self, wordings: Sequence[str]) -> list[Proposal]:
        """One proposal for each wording, in their order."""
        ranked = (self._ranker.rank(wording[:MAX_CHARACTERS]) for wording in wordings)
        return [Proposal(tuple(self._codes(matches, SHOWN)), self._is_sure(matches)) for matches in ranked]

    def candidates(self, wording: str, limit: int = SHOWN) -> list[Code]:
        """The best first, and none where nothing is like it. A site may follow in brackets: "bleeding (gastric)"."""
        return self._codes(self._ranker.rank(wording[:MAX_CHARACTERS]), limit)

    def _codes(self, matches: Sequence[Match], limit: int) -> list[Code]:
        found: dict[Code, None] = {}
        groups: Counter[str] = Counter()
        for match in matches:
            if len(found) >= limit:
                break
            dictionary, term, _ = self._entries[match.entry]
            code = dictionary.code(term)
            # The many wordings of one preferred term must not crowd out the next.
            if code not in found and not (term.group and groups[term.group] == _PER_GROUP):
                found[code] = None
                groups[term.group or ""] += 1
        return list(found)

    def _is_sure(self, matches: Sequence[Match]) -> bool:
        """Whether each dictionary means one thing by the first name, and that thing is likely enough."""
        if not matches or not matches[0].supported:
            return False
        entries = [self._entries[match.entry] for match in matches]
        first = fold_words(entries[0][2])
        meanings = {_meaning(dictionary, term) for dictionary, term, name in entries if fold_words(name) == first}
        if len(meanings) > len({dictionary for dictionary, _ in meanings}):
            return False
        # The names of one preferred term share its chance.
        alike = (match for match, entry in zip(matches, entries, strict=True) if _meaning(*entry[:2]) in meanings)
        return matches[0].exact or sum(match.chance for match in alike) >= float(coding_model().sure_from)


def _disfavour(dictionary: Dictionary, term: Term, name: str) -> int:
    """A code that E2B takes comes first, then a term's own name or a preferred term."""
    return 2 * (not dictionary.meddra) + (name != term.name) + (term.group != term.code)


def _meaning(dictionary: Dictionary, term: Term) -> tuple[str, str]:
    return dictionary.name, term.group or term.code or term.name
