"""All of a site's dictionaries together, and the coding that they give a wording."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from threading import Lock

from msgspec.structs import replace

from app.case.model import Code
from app.progress import Progress, no_progress
from app.settings import LabelledReaction, Product
from app.terminology import investigations, products
from app.terminology.codebook import MEDDRA_CODE, TEST, Coding, Question
from app.terminology.dictionary import KINDS, Dictionary
from app.terminology.hierarchy import Meddra
from app.terminology.index import Proposal, TermIndex


class Lexicon:
    """Safe to ask from any thread."""

    def __init__(self, dictionaries: Sequence[Dictionary]) -> None:
        releases = [each for each in dictionaries if each.is_release]
        self.meddra = Meddra(releases) if releases else None
        self._has_hierarchy = bool(self.meddra and self.meddra.has_hierarchy)
        self.versions = {each.name: each.version for each in dictionaries}
        self.kinds = [kind for kind in KINDS if any(each.kind == kind for each in dictionaries)]
        self._lists = [each for each in dictionaries if not each.is_release]
        self._codes = {
            _identity(code): code for each in self._lists for code in (each.code(term) for term in each.terms)
        }
        self._indexes: dict[str, TermIndex] = {}
        self._building = Lock()

    def ready(self, kind: str) -> bool:
        """Whether it can rank wordings at once."""
        if kind == TEST:
            return self.ready("reaction") and (TEST in self._indexes or not self._has_hierarchy)
        return kind in self._indexes or kind not in self.kinds

    def prepare(self, progress: Progress = no_progress) -> None:
        for kind in self.kinds:
            self.index(kind, progress)
        if self._has_hierarchy:
            self.index(TEST, progress)

    def index(self, kind: str, progress: Progress = no_progress) -> TermIndex:
        if kind not in self._indexes:
            with self._building:
                if kind not in self._indexes:
                    release = [self.meddra.dictionary()] if self.meddra and kind == "reaction" else []
                    release += [self._bare_tests] if kind == TEST and self._bare_tests else []
                    lists = (each for each in self._lists if each.kind == kind)
                    self._indexes[kind] = TermIndex([*release, *lists], progress)
        return self._indexes[kind]

    def current(self, code: Code) -> Code | None:
        """A term as the dictionaries have it today."""
        if self.meddra and code.system == "MedDRA":
            return self.meddra.current(code.code)
        return self._codes.get(_identity(code))

    def codings(self, questions: Sequence[Question], register: Sequence[Product] = ()) -> Mapping[Question, Coding]:
        found = {each: self._of_code(each.wording) for each in questions if each.kind == MEDDRA_CODE}
        found |= {each: self._of_test(each.wording) for each in questions if each.kind == TEST}
        for kind in KINDS:
            if asked := [each for each in questions if each.kind == kind]:
                proposals = self._propose(kind, [each.wording for each in asked])
                for question, proposal in zip(asked, proposals, strict=True):
                    found[question] = (
                        _of_drug(question.wording, proposal, register)
                        if kind == "drug"
                        else self._of_reaction(question.wording, proposal)
                    )
        return found

    def search(self, question: Question, register: Sequence[Product]) -> Coding:
        """For words that someone is typing, and may not have finished."""
        coding = self.codings([question], register)[question]
        if coding.automatic or not (self.meddra and question.dictionary == "reaction"):
            return coding
        found = tuple(dict.fromkeys((*self.meddra.completions(question.wording), *coding.candidates)))
        return Coding(self._tests_first(found) if question.kind == TEST else found)

    def with_coded_labels(self, register: Sequence[Product]) -> tuple[Product, ...]:
        """Each labelled reaction with its term of today, if one is sure. It never waits for an index."""

        def coded(reaction: LabelledReaction) -> LabelledReaction:
            old = reaction.code
            kept = old and (self.current(old) or (self.meddra and self.meddra.preferred(old.code)))
            return replace(reaction, code=kept or self._labelled(reaction.wording) or old)

        return tuple(replace(each, reactions=tuple(map(coded, each.reactions))) for each in register)

    def _propose(self, kind: str, wordings: Sequence[str]) -> list[Proposal]:
        return self.index(kind).propose(wordings) if kind in self.kinds else [Proposal()] * len(wordings)

    def _labelled(self, wording: str) -> Code | None:
        if self.ready("reaction"):
            return self._of_reaction(wording, *self._propose("reaction", [wording])).sure
        return self.meddra.named(wording) if self.meddra else None

    @cached_property
    def _bare_tests(self) -> Dictionary | None:
        return investigations.bare_tests(self.meddra) if self.meddra else None

    @cached_property
    def _bare_codes(self) -> set[str | None]:
        return {term.code for term in self._bare_tests.terms} if self._bare_tests else set()

    def _of_test(self, wording: str) -> Coding:
        """Among tests alone a poor match has no rival, so a code is sure only where it is so among all terms."""
        among_all = self._of_reaction(wording, *self._propose("reaction", [wording]))
        if not self._has_hierarchy:
            return among_all
        sure = among_all.sure if among_all.sure and among_all.sure.code in self._bare_codes else None
        tests = map(self.current, self.index(TEST).candidates(wording))
        found = dict.fromkeys(filter(None, (sure, *tests, *among_all.candidates)))
        return Coding(self._tests_first(tuple(found)), sure is not None)

    def _tests_first(self, codes: Sequence[Code]) -> tuple[Code, ...]:
        def rank(code: Code) -> tuple[bool, bool]:
            of_class = self.meddra and investigations.is_investigation(self.meddra, code.code)
            return code.code not in self._bare_codes, not of_class

        return tuple(sorted(codes, key=rank))

    def _of_code(self, code: str) -> Coding:
        """A retired term leads to its preferred term, which a reviewer confirms."""
        if not self.meddra:
            return Coding()
        current = self.meddra.current(code)
        return Coding(tuple(filter(None, [current or self.meddra.preferred(code)])), current is not None)

    def _of_reaction(self, wording: str, proposal: Proposal) -> Coding:
        """Beside a MedDRA release, only its current terms are sure, since E2B takes no others."""
        if not self.meddra:
            return Coding(proposal.candidates, proposal.automatic and bool(proposal.candidates))
        exact = self.meddra.named(wording) or self.meddra.current(wording.strip())
        ranked = [self.current(code) for code in proposal.candidates]
        candidates = dict.fromkeys(filter(None, (exact, *ranked)))
        automatic = proposal.automatic and not self.meddra.is_retired_name(wording)
        sure = exact or (ranked[0] if automatic and ranked else None)
        return Coding(
            tuple(sorted(candidates, key=lambda code: code.system != "MedDRA")), bool(sure and sure.system == "MedDRA")
        )


def _of_drug(wording: str, proposal: Proposal, register: Sequence[Product]) -> Coding:
    """The site's register outranks the lists."""
    own = products.coding(wording, register)
    automatic = own.automatic if own.candidates else proposal.automatic and bool(proposal.candidates)
    return replace(own, candidates=(*own.candidates, *proposal.candidates), automatic=automatic)


def _identity(code: Code) -> tuple[str | None, ...]:
    return code.system, code.code, code.term
