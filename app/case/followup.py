"""A case as it stands after its follow-ups. A letter adds to it; a sender's new version replaces that sender's last."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import Any, TypeVar

from msgspec.structs import asdict, replace

from app.case.dates import earliest, is_newer, latest
from app.case.model import Arrival, Case, Dosage, Drug, Part, Report
from inference.text.sentences import sentences

P = TypeVar("P", bound=Part)

SINGLE_SECTIONS = ("report", "reporter", "patient", "parent")
LIST_SECTIONS = ("reactions", "drugs", "tests", "history", "assessments", "other_reporters")


def resolve(stored: Iterable[Case]) -> tuple[list[Case], list[int | None]]:
    """A case's versions, each as it was last read, and each stored report's place among them."""
    versions: list[Case] = []
    return versions, [place_report(versions, report) for report in stored]


def place_report(versions: list[Case], report: Case) -> int | None:
    """One step of `resolve`, which changes `versions`."""
    if report.arrival and report.arrival.kind == "superseded":
        return None
    if report.arrival and report.arrival.kind == "reread":
        (place,) = report.arrival.replaces
        versions[place - 1] = replace(report, arrival=versions[place - 1].arrival)
        return place
    versions.append(report)
    return len(versions)


def versions_in_force(versions: Sequence[Case]) -> dict[int, Case]:
    """The versions that no later one replaced, by their place, the oldest first."""
    found: dict[int, Case] = {}
    for place, version in enumerate(versions, 1):
        found = admit_version(found, place, version)
    return found


def admit_version(found: dict[int, Case], place: int, version: Case) -> dict[int, Case]:
    """One step of `versions_in_force`. It may change `found`."""
    if version.arrival and version.arrival.kind == "earlier":
        return {place: version} | found
    for replaced in version.arrival.replaces if version.arrival else ():
        del found[replaced]
    found[place] = version
    return found


def merged_case(versions: Sequence[Case]) -> Case:
    first = versions[0]
    if len(versions) == 1:
        return first
    in_effect = versions_in_force(versions)
    case, lasting = Merger(in_effect.values()).case, reduce(_lasting, versions[1:], first.report)
    if len(in_effect) < len(versions):
        # A letter is read after the account that it adds to, though that was replaced since.
        story = _Text("")
        for version in sorted(in_effect.values(), key=lambda each: each.arrival == Arrival("letter")):
            story.add(version.narrative)
        case = replace(case, narrative=story.text)
    names = ("received", "day_zero", "latest_information", "worldwide_id")
    report = replace(case.report, **{name: getattr(lasting, name) for name in names})
    return replace(case, source=first.source, id=first.id, report=report, arrival=None)


def _lasting(first: Report, version: Case) -> Report:
    """What no version takes back: the worldwide id, and when the case was first and last heard of."""
    second, day_zero = version.report, first.day_zero or version.report.day_zero
    heard = [first.latest_information, second.latest_information or (second.day_zero if first.day_zero else None)]
    if version.arrival and first.day_zero and second.day_zero:
        day_zero = earliest(first.day_zero, second.day_zero)
        displaced = first.day_zero if is_newer(first.day_zero, day_zero) else None
        heard = [first.latest_information, second.latest_information, displaced]
    return Report(
        received=first.received or second.received,
        day_zero=day_zero,
        latest_information=latest(*heard),
        worldwide_id=first.worldwide_id or second.worldwide_id,
    )


class Merger:
    """Lays versions over each other. Adding one takes as long as that version is, however many came before."""

    def __init__(self, versions: Iterable[Case]) -> None:
        self._first, *later = versions
        self._singles: dict[str, Any] = {name: getattr(self._first, name) for name in SINGLE_SECTIONS}
        self._lists = {name: dict(keyed_blocks(getattr(self._first, name))) for name in LIST_SECTIONS}
        self._narrative = _Text(self._first.narrative)
        self._labelled = {
            name: {label: _Text(text) for label, text in getattr(self._first, name).items()}
            for name in ("sections", "notes")
        }
        self._seriousness, self._kept = self._first.seriousness, self._first.kept
        self._scans = {(each.file, each.page): each for each in self._first.scans}
        for version in later:
            self.add(version)

    @property
    def case(self) -> Case:
        changes: dict[str, Any] = self._singles | {name: tuple(parts.values()) for name, parts in self._lists.items()}
        changes |= {name: {k: each.text for k, each in texts.items()} for name, texts in self._labelled.items()}
        changes["scans"] = tuple(self._scans.values())
        return replace(
            self._first, narrative=self._narrative.text, seriousness=self._seriousness, kept=self._kept, **changes
        )

    def add(self, later: Case) -> bool:
        """Its values win. Says whether it told anything new, its dates of receipt aside."""
        before = (dict(self._singles), self._seriousness, self._kept)
        kind, earlier = later.arrival.kind if later.arrival else None, self._singles["report"]
        for name in SINGLE_SECTIONS:
            self._singles[name] = _overlay(self._singles[name], getattr(later, name), kind)
        self._singles["report"] = replace(
            self._singles["report"],
            received=earlier.received or later.report.received,
            day_zero=earlier.day_zero,
            latest_information=earlier.latest_information,
            serious=earlier.serious or self._singles["report"].serious,
        )
        # Only the sender who reported a criterion takes it back, or a reviewer with a reason.
        self._seriousness = self._seriousness | later.seriousness | {n: True for n, held in before[1].items() if held}
        self._kept = later.kept or self._kept
        new = self._narrative.add(later.narrative) | (before != (self._singles, self._seriousness, self._kept))
        for page in later.scans:
            new |= page.read != "whole" and (page.file, page.page) not in self._scans
            self._scans[page.file, page.page] = page
        for name, parts in self._lists.items():
            for key, part in keyed_blocks(getattr(later, name)):
                known = parts.get(key)
                parts[key] = _overlay(known, part, kind) if known else part
                new |= parts[key] != known
        for name, texts in self._labelled.items():
            for label, text in getattr(later, name).items():
                new |= texts.setdefault(label, _Text("")).add(text)
        return new


class _Text:
    """A rewritten text replaces the earlier one. One that tells only what is new is added to it."""

    def __init__(self, text: str) -> None:
        self.text, self._lengths = text, _lengths(text)
        self._total = self._lengths.total()

    def add(self, later: str) -> bool:
        lengths = _lengths(later)
        if all(sentence in self._lengths for sentence in lengths):
            return False
        if 2 * (self._total - sum(self._lengths[sentence] for sentence in lengths)) <= len(self.text.strip()):
            self.text, self._lengths, self._total = later, lengths, lengths.total()
        else:
            self.text += f"\n\n{later}"
            self._lengths.update(lengths)
            self._total += lengths.total()
        return True


def plain_sentences(text: str) -> Iterator[tuple[str, int, int]]:
    """Each sentence with its white space evened out, and where it starts and ends."""
    return ((" ".join(text[start:end].split()), start, end) for start, end in sentences(text))


def _lengths(text: str) -> Counter[str]:
    lengths: Counter[str] = Counter()
    for sentence, start, end in plain_sentences(text):
        lengths[sentence] += end - start
    return lengths


def known_values(part: Part) -> dict[str, Any]:
    return {name: value for name, value in asdict(part).items() if value not in (None, (), {})}


def _overlay(earlier: P, later: P, kind: str | None) -> P:
    values = known_values(later)
    # A follow-up of format 0002 has no kind, and is merged as it was then, so that its case keeps its values.
    outcome = getattr(earlier, "outcome", None)
    if kind and outcome and (outcome == "fatal" or values.get("outcome") == "unknown"):
        values["outcome"] = outcome
    if later.regional:
        values["regional"] = earlier.regional | later.regional
    if kind and "criteria" in values:
        values["criteria"] = tuple(dict.fromkeys((*known_values(earlier).get("criteria", ()), *values["criteria"])))
    if kind == "letter" and isinstance(earlier, Drug) and isinstance(later, Drug):
        values["dosages"] = _dosages(earlier.dosages, later.dosages)
    return replace(earlier, **values)


def _dosages(earlier: tuple[Dosage, ...], later: tuple[Dosage, ...]) -> tuple[Dosage, ...]:
    """A letter's regimen completes the known one that it agrees with, or corrects the one that began on its day."""
    merged, untouched = list(earlier), list(range(len(earlier)))
    for dosage in later:
        same = [at for at in untouched if dosage.start and merged[at].start == dosage.start] or [
            at for at in untouched if not any(_differ(merged[at], dosage, name) for name in ("start", "dose", "lot"))
        ]
        if same:
            merged[same[0]] = _overlay(merged[same[0]], dosage, "letter")
            untouched.remove(same[0])
        else:
            merged.append(dosage)
    return tuple(merged)


def _differ(one: Part, other: Part, name: str) -> bool:
    values = getattr(one, name), getattr(other, name)
    return None not in values and values[0] != values[1]


def block_name(part: Part) -> tuple[str, ...]:
    names = ("name", "date", "drug", "reaction", "method", "by", "family_name")
    return tuple(str(getattr(part, name, "")).casefold() for name in names)


def keyed_blocks(parts: tuple[P, ...]) -> list[tuple[tuple[object, ...], P]]:
    """What makes two blocks the same one. A second block of one name is told from the first by its place."""
    seen: Counter[tuple[str, ...]] = Counter()
    found: list[tuple[tuple[object, ...], P]] = []
    for part in parts:
        seen[name := block_name(part)] += 1
        found.append(((*name, seen[name]), part))
    return found
