"""Gives a case's items the codes that are sure, and says which are left for the reviewer."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from app.case.fields import Value
from app.case.model import Code
from app.review.code_slots import CODE_FIELDS, WORDED_BY, CodeState, Slot, wording
from app.review.items import Entry, Item, Origin, Overrides
from app.terminology.codebook import MEDDRA_CODE, TEST, Codebook, Coding, Question
from inference.text.folding import fold_words

Items = Mapping[str, Sequence[Item]]


def code_items(items: Items, codebook: Codebook, overrides: Overrides) -> None:
    """Nothing that was chosen or imported gives way to another term. It only follows its code into a new release."""
    # E2B takes one version of MedDRA in a case, and without a release the codes that it holds cannot move.
    held = [] if MEDDRA_CODE in codebook.edition.kinds else [item.value("code") for item in items["reactions"]]
    version = next((code.version for code in held if code and code.system == "MedDRA"), None)
    for section, fields in CODE_FIELDS.items():
        for item in items[section]:
            for field, kind in fields.items():
                words = Question(TEST if section == "tests" else kind, wording_of(item, field))
                if item.value(field):
                    item.slots.append(_held(item, field, words, codebook, overrides))
                elif words.wording:
                    if field in item.entries and _is_reworded(item, field, words, overrides):
                        del item.entries[field]  # it was other words that were to have no code
                    item.slots.append(_uncoded(item, field, words, codebook, version))
    for drug in items["drugs"] if codebook.codings else ():
        _authorise(drug, codebook, items["report"][0].value("country"))


def slots(items: Items) -> Iterator[tuple[Item, Slot]]:
    """Reactions first, since an export cannot do without their codes."""
    return ((item, slot) for section in CODE_FIELDS for item in items[section] for slot in item.slots)


def wording_of(item: Item, field: str, typed: Mapping[str, Value] = {}) -> str:
    """Its words, once these values are `typed`. An imported term stands as it came, whatever site is suggested."""
    site = item.entries.get("site")
    unsited = item.imported and site and site.origin in ("suggested", "accepted")
    return wording(field, lambda name: typed.get(name, None if unsited and name == "site" else item.value(name)))


def drug_names(drug: Item) -> list[Question]:
    """A name that the reviewer typed replaces all others."""
    typed = "name" in drug.entries and drug.entries["name"].origin == "entered"
    names = (drug.name, *(() if typed else (span.words for span in drug.mentions)))
    return [Question("drug", name) for name in dict.fromkeys(names) if name]


def _uncoded(item: Item, field: str, words: Question, codebook: Codebook, version: str | None) -> Slot:
    coding = codebook.codings.get(words.key) if codebook.codings else None
    candidates = coding.candidates if coding else ()
    if field in item.entries:
        return Slot(field, words, CodeState.CHOSEN, candidates)
    if coding and (code := coding.sure) and (code.system != "MedDRA" or version in (None, code.version)):
        item.entries[field] = Entry(code, _with_its_words(item, field))
        return Slot(field, words, CodeState.AUTOMATIC, candidates)
    if not candidates and words.dictionary not in codebook.edition.kinds:
        return Slot(field, words, CodeState.NO_DICTIONARY)
    return Slot(field, words, CodeState.OPEN if coding else CodeState.WAITING, candidates)


def _held(item: Item, field: str, words: Question, codebook: Codebook, overrides: Overrides) -> Slot:
    entry, code = item.entries[field], item.value(field)
    proposed = codebook.codings.get(words.key, Coding())
    state = CodeState.CHOSEN if entry.origin == "entered" else CodeState.IMPORTED
    question, first = None, tuple[Code, ...]([code])
    if words.dictionary == "reaction" and MEDDRA_CODE in codebook.edition.kinds:
        if code.system != "MedDRA":
            state, first = CodeState.OUTDATED, ()
        else:
            # An R2 file may give a term by its name alone.
            question = Question(MEDDRA_CODE, code.code) if code.code else Question("reaction", code.term or "")
            if (today := codebook.codings.get(question.key)) and not today.sure:
                state, first = CodeState.OUTDATED, today.candidates
    if question and (current := codebook.sure(question)):
        item.entries[field], first = replace(entry, value=current), (current,)
    if _is_reworded(item, field, words, overrides) and not _is_same_term(proposed.sure, item.value(field)):
        state = CodeState.REWORDED
    return Slot(field, words, state, tuple(dict.fromkeys((*first, *proposed.candidates))), question)


def _is_reworded(item: Item, field: str, words: Question, overrides: Overrides) -> bool:
    chosen = overrides.of(item.ids, field)
    given_for = chosen.wording if chosen else wording(field, lambda name: getattr(item.imported, name, None))
    return bool(given_for) and fold_words(given_for) != fold_words(words.wording)


def _is_same_term(one: Code | None, other: Code) -> bool:
    return one is not None and (one.code or fold_words(one.term)) == (other.code or fold_words(other.term))


def _with_its_words(item: Item, field: str) -> Origin:
    """What follows from some words is a suggestion for as long as they are."""
    origins = (item.entries[name].origin for name in WORDED_BY[field] if name in item.entries)
    return "suggested" if "suggested" in origins else "accepted"


def _authorise(drug: Item, codebook: Codebook, country: str | None) -> None:
    """Where a product has several authorisations, only the case's country can choose one."""
    codings = (codebook.codings.get(name.key, Coding()) for name in drug_names(drug))
    found = {each for coding in codings for each in coding.authorisations}
    country = drug.value("authorisation_country") or country
    fitting = [each for each in found if not country or each.holds_in(country)]
    if len(fitting) == 1 and "authorisation_number" not in drug.entries:
        origin = _with_its_words(drug, "code")
        drug.entries["authorisation_number"] = Entry(fitting[0].number, origin)
        if fitting[0].country:
            drug.entries.setdefault("authorisation_country", Entry(fitting[0].country, origin))
