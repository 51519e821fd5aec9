"""One case under review: everything stored about it, and all that follows from that."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter

import msgspec

from app.assessment import contradictions
from app.case.followup import merged_case
from app.case.model import Case
from app.case.scans import ScannedText
from app.case.states import CaseStatus, Stage
from app.review import brands, coding, seriousness
from app.review.assembly import Items, assemble
from app.review.code_slots import CodeState, Slot
from app.review.decisions import Change, Decisions, Status, Submission, decision_at
from app.review.items import Item, Overrides
from app.review.result import resulting_case
from app.review.reviewed_spans import ReviewedLink, ReviewedSpan, ReviewedSpans, span_id
from app.review.text import ReviewText
from app.review.timeliness import Sending, latest
from app.settings import Settings
from app.terminology.code_tables import CodeTables
from app.terminology.codebook import Codebook, Coding, Question
from inference.analysis import DateOrder, Extraction, Triage
from inference.scheme import FINDINGS

SURE_LINK = 0.8
_LOOSE_LINKS = ("caused_by", "sign_of")


@dataclass(frozen=True)
class Review:
    number: int
    versions: tuple[Case, ...]
    settings: Settings
    # Counts the case's changes, so that an edit made on an old view is refused.
    revision: int = 0
    stage: Stage = Stage.WAITING
    fast_triage: Triage | None = None
    extraction: Extraction = field(default_factory=Extraction)
    pack: str | None = None
    decisions: Decisions = field(default_factory=dict)
    submission: Submission | None = None
    case_number: str = ""  # in the site's pattern, such as 2027-00042
    codebook: Codebook = field(default_factory=Codebook)
    code_tables: CodeTables = field(default_factory=dict, compare=False, repr=False)
    sendings: tuple[Sending, ...] = ()  # oldest first

    @cached_property
    def imported(self) -> Case:
        return merged_case(self.versions)

    @cached_property
    def text(self) -> ReviewText:
        return ReviewText.of(self.versions)

    @cached_property
    def scanned(self) -> ScannedText:
        return ScannedText(self.imported.scans)

    def is_scanned_number(self, span: ReviewedSpan) -> bool:
        """A misread digit makes a dose or a date that looks as right as any, so only the page can confirm it."""
        is_number = span.type in ("dose", "date") or any(map(str.isdigit, span.words))
        return is_number and self.scanned.holds(span.words)

    @cached_property
    def status(self) -> Status:
        return decision_at(self.decisions, "status", Status) or Status()

    @cached_property
    def spans(self) -> ReviewedSpans:
        found = brands.with_links(self.extraction, self.text.text, self.twin_drugs)
        return ReviewedSpans.of(self.text.text, found, self.decisions, *self.conventions, self.text.sent(self.versions))

    @property
    def is_finished(self) -> bool:
        return self.status.name != CaseStatus.TO_REVIEW

    @property
    def is_nullified(self) -> bool:
        """By this site, whether or not that has been sent yet."""
        return bool(self.decisions.get("change", [None])[0] == "nullification")

    @property
    def submitted(self) -> Sending | None:
        """How a submitted case met its deadline. With several receivers, the report that came off worst."""
        return latest(self.sendings) if self.status.name == CaseStatus.SUBMITTED else None

    @cached_property
    def twin_drugs(self) -> dict[str, str]:
        return brands.twins(self._drug_names(), self._codes_in_force)

    @cached_property
    def code_slots(self) -> list[tuple[Item, Slot]]:
        unasked = (CodeState.WAITING, CodeState.NO_DICTIONARY) if self.is_finished else ()
        return [
            (item, replace(slot, state=CodeState.UNCODED) if slot.state in unasked else slot)
            for item, slot in coding.slots(self.items)
        ]

    @cached_property
    def questions(self) -> dict[str, Question]:
        """All that the case asks of the dictionaries, by key."""
        slots = [slot for items in (self.items, self.accepted_items) for _, slot in coding.slots(items)]
        asked = [each for slot in slots for each in (slot.words, slot.about_code) if each and each.wording]
        asked += [Question("drug", name) for name in self._drug_names()]
        asked += [each for drug in self.items["drugs"] for each in coding.drug_names(drug)]
        return {each.key: each for each in asked}

    @cached_property
    def unanswered(self) -> list[Question]:
        """The questions that await a proposal."""
        if not self.codebook.edition.number or self.is_finished:
            return []
        return [each for key, each in self.questions.items() if key not in self.codebook.codings]

    @property
    def sure_codes(self) -> Codebook | None:
        """What the case rests on, without the further candidates."""
        codings = self._codes_in_force.codings
        used = {key: each for key, each in codings.items() if key in self.questions}
        cut = {key: msgspec.structs.replace(e, candidates=e.candidates[: e.automatic]) for key, e in used.items()}
        return Codebook(self._codes_in_force.edition, cut) if cut else None

    def with_codings(self, more: Mapping[str, Coding]) -> "Review":
        codebook = Codebook(self.codebook.edition, {**self.codebook.codings, **more})
        return replace(self, codebook=codebook) if more else self

    @property
    def _codes_in_force(self) -> Codebook:
        """No dictionary changes a finished case."""
        return (self.status.codebook or Codebook()) if self.is_finished else self.codebook

    def _drug_names(self) -> Iterator[str]:
        yield from (drug.name for drug in self.imported.drugs if drug.name)
        yield from (words for _, _, words in brands.drug_mentions(self.extraction, self.text.text))

    @property
    def conventions(self) -> tuple[str | None, DateOrder | None]:
        """The language and the date order in which its values are read."""
        # VAERS is an American form, whatever the site's own habit.
        order = "mdy" if self.imported.source.partition("/")[0] == "VAERS" else self.settings.date_order
        return self.fast_triage.lang if self.fast_triage else None, order

    @cached_property
    def triage(self) -> Triage | None:
        triage = seriousness.with_span_evidence(self.fast_triage, self.spans)
        return msgspec.structs.replace(triage, look_first=True) if triage and self.extraction.look_first else triage

    @cached_property
    def items(self) -> Items:
        """What the reviewer sees: the case with its open suggestions."""
        return self._assemble(self.spans.only("accepted", "suggested"))

    @cached_property
    def accepted_items(self) -> Items:
        """The blocks of `case`, in its order."""
        undecided = "suggested" in (*self.spans.links.values(), *(span.state for span in self.spans.by_id.values()))
        return self._assemble(self.spans.only("accepted")) if undecided else self.items

    @cached_property
    def criteria(self) -> dict[str, seriousness.Criterion]:
        return seriousness.criteria(self.imported, len(self.versions), self.triage, self.items, self.decisions)

    @property
    def seriousness_confirmed(self) -> bool:
        return all(criterion.confirmed for criterion in self.criteria.values())

    def is_fatal(self, item: Item) -> bool:
        """By its outcome, or since the reviewer placed the death on it."""
        death = self.criteria["death"]
        return item.value("outcome") == "fatal" or (death.confirmed and any(item is each for each in death.reactions))

    @cached_property
    def case(self) -> Case:
        """What an export holds."""
        imported = self.imported
        # With nothing decided, the review would only put criteria in order and give assessments their items' titles.
        decided = self.decisions or self.codebook.codings
        if not (decided or imported.assessments or any(reaction.criteria for reaction in imported.reactions)):
            return imported
        return self.status.signed or resulting_case(imported, self.accepted_items, self.criteria)

    @cached_property
    def proposed(self) -> Case:
        """What an export would hold if every suggestion were accepted."""
        return resulting_case(self.imported, self.items, self.criteria)

    def seen_by(self, holder_of: Submission | None) -> "Review":
        """For a receiver that holds another version than the one last submitted. All that is worked out stays so."""
        seen = copy(self)
        object.__setattr__(seen, "submission", holder_of)
        return seen

    def after(self, change: Change) -> "Review":
        """The review as this change would leave it. Nothing is stored."""
        return self.with_decisions(change.values)

    def with_decisions(self, values: Decisions) -> "Review":
        decisions = {**self.decisions, **msgspec.to_builtins(dict(values))}
        return replace(self, decisions={key: value for key, value in decisions.items() if value is not None})

    def all_items(self) -> Iterator[Item]:
        return _rows(self.items)

    def accepted_rows(self) -> Iterator[Item]:
        return _rows(self.accepted_items)

    def item(self, ids: list[str]) -> Item | None:
        """The item that has any of these ids now."""
        places = self._items_by_id
        return min((places[each] for each in ids if each in places), key=itemgetter(0), default=(0, None))[1]

    def items_of(self, span: ReviewedSpan) -> list[Item]:
        """The item that the span names, or else those that it describes."""
        return self._items_by_span.get(span.id, [])

    def folded_of(self, span: ReviewedSpan) -> Item | None:
        """The sign, or the finding or drug outside the case, that the span names."""
        return self._folded_by_span.get(span.id)

    @cached_property
    def _folded_by_span(self) -> dict[str, Item]:
        owners = (*self.items["reactions"], *self.items["report"])
        return {span.id: item for owner in owners for item in owner.folded for span in item.mentions}

    def open_spans(self, item: Item) -> list[ReviewedSpan]:
        """The item's spans that await a decision, or whose links do."""
        return [
            span
            for span in item.spans
            if span.state == "suggested"
            or (span in item.mentions and any(map(self._awaits, self.spans.links_of(span))))
        ]

    @cached_property
    def open_items(self) -> list[Item]:
        """One for each decision still to make, the most doubtful first."""
        found = [item for members in self.items.values() for item in members if self.open_spans(item)]
        return sorted(found, key=self.doubt)

    def doubt(self, item: Item) -> float:
        """The lowest score among the item's open spans, and among the unsure links that give it a value."""
        if (known := self._doubts.get(id(item))) is None:
            known = self._doubts[id(item)] = item, self._doubt(item)
        return known[1]

    @cached_property
    def _doubts(self) -> dict[int, tuple[Item, float]]:
        """Each holds on to its item, so that no other takes its id."""
        return {}

    def _doubt(self, item: Item) -> float:
        if item.contradicted or item.ids[0] in self._inconsistent:
            return 0.0
        # A sign that should be a reaction stays in sight, and becomes one as easily once it is accepted.
        signs = {span.id for sign in item.folded for span in sign.mentions}
        waiting = [span for span in self.open_spans(item) if span.id not in signs]
        if waiting and all(span.identifies for span in waiting):
            return 0.5  # a rule has no score, so even odds
        links = [k for span in item.mentions for k in self.spans.links_of(span) if k.tail == span.id]
        unsure = [self._unsure_links.get(k, 1.0) for k in links if self.spans.links[k] == "suggested"]
        return min((*map(self.score, waiting), *unsure), default=1.0)

    def score(self, span: ReviewedSpan) -> float:
        """The model's, but even odds for a contradicted or scanned value, or for a reaction also read as history."""
        torn = span.id in self._contradicted or (
            span.type in FINDINGS and span.words.casefold() in self._read_both_ways
        )
        return min(span.entity.score or 1.0, 0.5 if torn or self.is_scanned_number(span) else 1.0)

    @cached_property
    def _contradicted(self) -> set[str]:
        entries = (
            entry for item in self.all_items() for entry in item.entries.values() if entry.conflict or entry.others
        )
        sides = (side for entry in entries for side in (entry, entry.conflict, *entry.others) if side)
        return {span.id for side in sides for span in side.spans}

    @cached_property
    def _inconsistent(self) -> set[str]:
        """The items whose suggestions would contradict the rest of the case, as an end before the start does."""
        found = set()
        for finding in set(contradictions(self.proposed)) - set(contradictions(self.case)):
            members = self.items.get("drugs" if finding.section == "dosages" else finding.section or "")
            # Until seriousness is confirmed, every fatal outcome would count as one.
            if members and not (finding.field == "outcome" and members[finding.index or 0].value("outcome") == "fatal"):
                found.add(members[finding.index or 0].ids[0])
        return found

    @cached_property
    def _read_both_ways(self) -> set[str]:
        reactions, history = (
            {span.words.casefold() for item in self.items[section] for span in item.mentions}
            for section in ("reactions", "history")
        )
        return reactions & history

    @cached_property
    def _unsure_links(self) -> dict[ReviewedLink, float]:
        ids = [span_id(entity) for entity in self.extraction.entities]
        unsure = (
            r for r in self.extraction.relations if r.type not in _LOOSE_LINKS and r.score and r.score < SURE_LINK
        )
        return {ReviewedLink(r.type, ids[r.head], ids[r.tail]): r.score or 0.0 for r in unsure}

    def stale_dosages(self) -> dict[str, None]:
        """Takes back hidden copies of a typed dosage, which would show as a second regimen once their row changed."""
        drugs = {each for drug in self.items["drugs"] for each in drug.ids}
        rows = {each for drug in self.items["drugs"] for row in drug.dosages for each in row.ids}
        owners = {key: key.split("/")[1] for key in self.decisions if key.startswith("field/") and "+" in key}
        return {key: None for key, owner in owners.items() if owner.partition("+")[0] in drugs and owner not in rows}

    def _awaits(self, link: ReviewedLink) -> bool:
        ends = (self.spans.by_id[link.head], self.spans.by_id[link.tail])
        return self.spans.links[link] == "suggested" and all(span.state == "accepted" for span in ends)

    @cached_property
    def _items_by_id(self) -> dict[str, tuple[int, Item]]:
        """The first item that has each id, with its place among all."""
        placed = reversed(list(enumerate(self.all_items())))
        return {each: (place, item) for place, item in placed for each in item.ids}

    @cached_property
    def _items_by_span(self) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {}
        for members in self.items.values():
            for item in members:
                for span in item.spans:
                    found.setdefault(span.id, []).append(item)
        return found

    def _assemble(self, all_spans: ReviewedSpans) -> Items:
        apart = {link.head for link, state in self.spans.links.items() if (link.type, state) == ("same_as", "rejected")}
        overrides = Overrides(self.decisions)
        items = assemble(self.imported, all_spans, overrides, apart, self.twin_drugs, self.status.signed)
        coding.code_items(items, self._codes_in_force, overrides)
        return items


def _rows(items: Items) -> Iterator[Item]:
    """Each block, with a drug's dosages after it."""
    return (row for members in items.values() for item in members for row in (item, *item.dosages))
