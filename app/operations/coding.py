"""The site's dictionaries, the proposals that they give its cases, and the codes that its reviewers chose."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock

import msgspec
from sqlalchemy import Connection, select

from app import terminology
from app.case.model import Code
from app.operations import release_changes
from app.progress import Progress, no_progress
from app.review.actions import Action
from app.review.state import Review
from app.store import codings, queue_rows, site, tables
from app.store.case_rows import load
from app.store.workspace import Workspace
from app.terminology.codebook import Coding, Edition, Question
from app.terminology.dictionary import RELEASE_NAME
from app.terminology.hierarchy import Meddra
from app.terminology.lexicon import Lexicon

# In the site's table, before a question's key: the code last chosen in any case, and the site's code for all cases.
_LAST_CHOICE, STANDING_CHOICE = "code/", "standing_code/"
_BATCH = 50


class Coder:
    """It holds the dictionaries in memory, and reads them again when any workstation has changed them."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        # The lexicon as it was last read, for whoever must not wait.
        self.opened: Lexicon | None = None
        self._read_at, self._reading = 0, Lock()

    def dictionaries(self, kind: str) -> list[str]:
        """The names of those loaded for `reaction` or `drug`."""
        with self.workspace.database.reading() as connection:
            return [key.split("/", 2)[2] for key in site.keys(connection, f"dictionary/{kind}/")]

    def has_meddra(self) -> bool:
        """In any language. Unlike `meddra`, it opens nothing."""
        return any(name.startswith(RELEASE_NAME) for name in self.dictionaries("reaction"))

    def load(self, path: Path, kind: str | None = None) -> terminology.Dictionary:
        """A new release replaces the last one of the same name. Cases get its codes from `catch_up`."""
        dictionary = terminology.load(path, kind)
        action = Action.of("load_dictionary", dictionary=dictionary.name, version=dictionary.version or "")
        self._put(dictionary.kind, dictionary.name, dictionary, action)
        seen = self.workspace.settings
        if (products := self.lexicon().with_coded_labels(seen.products)) != seen.products:
            self.workspace.change_settings(msgspec.structs.replace(seen, products=products), seen=seen)
        return dictionary

    def remove(self, kind: str, name: str) -> None:
        self._put(kind, name, None, Action.of("remove_dictionary", dictionary=name))

    def lexicon(self) -> Lexicon:
        return self._current()[1]

    def meddra(self) -> Meddra | None:
        """The hierarchy and the standardised queries, where a release is loaded."""
        return self.lexicon().meddra

    def prepare(self, progress: Progress = no_progress) -> None:
        """Builds what searching needs, so that `candidates` answers at once."""
        self.lexicon().prepare(progress)

    def ready(self, kind: str) -> bool:
        with self.workspace.database.reading() as connection:
            edition = codings.edition(connection)
        return bool(self.opened and self.opened.ready(kind)) and edition.dictionaries == self._read_at

    def candidates(self, kind: str, wording: str) -> list[Code]:
        question, lexicon = Question(kind, wording), self.lexicon()
        coding = lexicon.search(question, self.workspace.settings.products)
        with self.workspace.database.reading() as connection:
            return list(_with_choices(connection, lexicon, question.key, coding).candidates)

    def remember(self, question: Question, code: Code) -> None:
        """The choice is offered first wherever the wording is still to be settled."""
        with self.workspace.database.writing() as connection:
            site.put(connection, _LAST_CHOICE + question.key, code)
            stored = codings.get(connection, [question.key])
            codings.put(connection, {key: each.with_choice(code, standing=False) for key, each in stored.items()})

    def catch_up(self, progress: Progress = no_progress) -> None:
        """Proposes codes for all open cases that may lack any."""
        for _ in self.steps(progress):
            pass

    def steps(self, progress: Progress, first: Callable[[], Sequence[int]] = tuple) -> Iterator[Sequence[int]]:
        """Yields the cases of each step once it is stored, so work may stop anywhere. `first` jumps the line."""
        with self.workspace.database.reading() as connection:
            numbers = codings.behind(connection)
        if numbers:
            self.prepare(progress)
        done = 0
        while (urgent := first()) or done < len(numbers):
            progress(done, len(numbers))
            some = urgent or numbers[done : (done := done + _BATCH)]
            with suppress(_Superseded):  # its cases are behind the new edition, and come up again
                self._code(some)
            yield some

    def _code(self, numbers: Sequence[int]) -> None:
        database, (edition, lexicon) = self.workspace.database, self._current()
        with database.reading() as connection:
            reviews = load(connection, numbers)
        # An answer can raise a new question: two drugs that become one have their indications joined.
        while questions := {each.key: each for review in reviews for each in review.unanswered}:
            found = self._answers(list(questions.values()), edition, lexicon, reviews[0])
            reviews = [each.with_codings({q.key: found[q.key] for q in each.unanswered}) for each in reviews]
        rows = [codings.row_of(review) for review in reviews]
        with database.writing() as connection:
            _require_edition(connection, edition)
            lines = connection.execute(select(tables.cases).where(tables.cases.c.number.in_(numbers)))
            now = {line.number: (line.revision, line.stage) for line in lines}
            # Whoever changed a case meanwhile has written its row.
            same = {each.number for each in reviews if now[each.number] == (each.revision, each.stage)}
            codings.write_rows(connection, [row for row in rows if row.number in same])
            # The inbox lists a case's drugs, which are fewer once a brand has joined its substance.
            queue_rows.refresh(connection, [each for each in reviews if each.number in same and each.twin_drugs])
            queue_rows.refresh_terms(connection, [e for e in reviews if e.number in same and not e.twin_drugs])

    def _answers(self, questions: list[Question], edition: Edition, lexicon: Lexicon, of: Review) -> dict[str, Coding]:
        with self.workspace.database.reading() as connection:
            known = codings.get(connection, (each.key for each in questions))
        if not (new := [each for each in questions if each.key not in known]):
            return known
        ranked = lexicon.codings(new, of.settings.products)
        with self.workspace.database.writing() as connection:
            _require_edition(connection, edition)
            found = {each.key: _with_choices(connection, lexicon, each.key, ranked[each]) for each in new}
            codings.put(connection, found)
        return known | found

    def _current(self) -> tuple[Edition, Lexicon]:
        with self._reading, self.workspace.database.reading() as connection:
            edition = codings.edition(connection)
            if self.opened is None or edition.dictionaries != self._read_at:
                self.opened, self._read_at = Lexicon(codings.dictionaries(connection)), edition.dictionaries
            return edition, self.opened

    def _put(self, kind: str, name: str, dictionary: terminology.Dictionary | None, action: Action) -> None:
        before = self.meddra() if dictionary and dictionary.is_release else None
        with self.workspace.recording(action) as connection:
            site.put(connection, f"dictionary/{kind}/{name}", dictionary)
            codings.start_edition(connection)
            if before:
                after = Meddra([each for each in codings.dictionaries(connection) if each.is_release])
                release_changes.record(connection, before, after)


class _Superseded(Exception):
    """A dictionary or a product changed while proposals were being made from the old ones."""


def _require_edition(connection: Connection, edition: Edition) -> None:
    if codings.edition(connection) != edition:
        raise _Superseded


def _with_choices(connection: Connection, lexicon: Lexicon, key: str, coding: Coding) -> Coding:
    """A choice counts while a dictionary still has its term."""
    for prefix in (_LAST_CHOICE, STANDING_CHOICE):
        if stored := site.get(connection, prefix + key):
            chosen = msgspec.json.decode(stored, type=Code)
            if code := chosen if chosen in coding.candidates else lexicon.current(chosen):
                coding = coding.with_choice(code, standing=prefix == STANDING_CHOICE)
    return coding
