"""Public lists, recognised by their own layout."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from lxml import etree

from app.errors import UserError
from app.terminology import file_contents
from app.terminology.dictionary import Dictionary, Term
from app.terminology.file_contents import Rows
from inference.text.rule_files import merged
from resources.translations import tr

# Version 5.0's workbook does not state the MedDRA version of its codes. Later ones do, in their headings.
_CTCAE_MEDDRA = {"5.0": "20.1"}
_FRENCH_PRODUCTS, _FRENCH_SUBSTANCES = "cis_bdpm", "cis_compo_bdpm"
_HIRA = merged("terminology")["hira"]


def recognise(path: Path, sheets: dict[str, Rows]) -> Dictionary | None:
    if path.name.lower().startswith((_FRENCH_PRODUCTS, _FRENCH_SUBSTANCES)):
        return _french(path, next(iter(sheets.values())))
    for title, rows in sheets.items():
        headings = rows[0] if rows else []
        if ctcae := re.fullmatch(r"CTCAE v(\d+\.\d+) Clean Copy", title):
            return _ctcae(ctcae[1], rows)
        for needed, read in _LAYOUTS.items():
            if set(needed) <= set(headings):
                columns = [headings.index(heading) for heading in needed]
                return read([[row[column] for column in columns] for row in rows[1:]])
    return None


def vaccines(path: Path) -> Dictionary:
    """The CDC's CVX codes."""
    root = etree.fromstring(file_contents.content(path), etree.XMLParser(resolve_entities=False, no_network=True))
    if root.tag != "CVXCodes":
        raise UserError(tr("The only dictionary read from XML is the CDC's list of CVX codes."))
    tags = ("FullVaccinename", "CVXCode", "ShortDescription")
    rows = ([" ".join(vaccine.findtext(tag, "").split()) for tag in tags] for vaccine in root.iter("CVXInfo"))
    return Dictionary("CVX", "drug", None, merge_terms((name, code, [short]) for name, code, short in rows))


def merge_terms(entries: Iterable[tuple[str, str, Iterable[str]]]) -> tuple[Term, ...]:
    """One term for each name and code, with the synonyms of all its rows."""
    found: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for name, code, synonyms in entries:
        if name:
            found[name, code].update(dict.fromkeys(filter(None, map(str.strip, synonyms))))
    return tuple(
        Term(name, code or None, tuple(each for each in synonyms if each != name))
        for (name, code), synonyms in found.items()
    )


def _ctcae(version: str, rows: Rows) -> Dictionary:
    headings = rows[0] if rows else []
    if len(headings) < 3 or not (headings[0].endswith("Code") and headings[2].endswith("Term")):
        raise UserError(tr("Its columns are not those of the NCI's CTCAE workbook: code, organ class, term."))
    stated = re.search(r"MedDRA (\d+\.\d)", headings[0])
    # A row such as "Eye disorders - Other, specify" is a place on a form, and no reaction.
    coded = (row for row in rows[1:] if re.fullmatch("1[0-9]{7}", row[0]) and "Other, specify" not in row[2])
    terms = merge_terms((row[2], row[0], ()) for row in coded)
    return Dictionary("CTCAE", "reaction", version, terms, stated[1] if stated else _CTCAE_MEDDRA.get(version))


def _drugbank(rows: Rows) -> Dictionary:
    terms = merge_terms((name, code, synonyms.split(" | ")) for code, name, synonyms in rows)
    return Dictionary("DrugBank", "drug", None, terms)


def _phenotypes(rows: Rows) -> Dictionary:
    labels = ((english, code, [translated]) for code, what, english, translated in rows if what == "rdfs:label")
    return Dictionary("HPO", "reaction", None, merge_terms(labels))


def _korean(rows: Rows) -> Dictionary:
    """A product is written "brand, form and strength(substance)_(content)"."""
    entries = []
    for product, code, name in rows:
        labelled = product.split("_")[0]
        substance = re.match(_HIRA["substance"], labelled)
        with_form = re.split(r"(?<=\D\D)[\d(]", labelled)[0]
        brand = re.sub(_HIRA["form"], "", with_form)
        # A short ATC code names a class, and a class is no substance.
        named = substance[1] if substance and len(code) < len("N02BE01") else name
        entries.append((named, code, (brand, with_form, substance[1] if substance else "")))
    return Dictionary("ATC (HIRA)", "drug", None, merge_terms(entries))


def _french(path: Path, rows: Rows) -> Dictionary:
    """One file names the products and the other their substances. Either leads to both."""
    chose_products = path.name.lower().startswith(_FRENCH_PRODUCTS)
    wanted = _FRENCH_SUBSTANCES if chose_products else _FRENCH_PRODUCTS
    beside = sorted(each for each in path.parent.iterdir() if each.name.lower().startswith(f"{wanted}."))
    if chose_products and not beside:
        raise UserError(tr("It names no substances. Put CIS_COMPO_bdpm.txt in the same folder."))
    other = next(iter(file_contents.sheets(beside[0]).values())) if beside else []
    products, components = (rows, other) if chose_products else (other, rows)
    if any(len(row) < 8 for row in (*products[:1], *components[:1])):
        raise UserError(tr("Its columns are not those of the French medicines database."))
    # By product and link number. The active moiety (FT), where one is given, is named before its salt (SA).
    moieties: dict[str, dict[tuple[str, str], tuple[str, str]]] = defaultdict(dict)
    for product, part, code, name, _, _, nature, link, *_ in components:
        if nature == "FT" or (part, link) not in moieties[product]:
            moieties[product][part, link] = name, code
    entries: list[tuple[str, str, Iterable[str]]] = [(row[3], row[2], ()) for row in components]
    for product, label, *_ in products:
        substances = sorted(set(moieties[product].values()))
        brand = re.split(r",|(?<=\w\w) \d", label)[0]
        # The list has no code for a combination.
        code = substances[0][1] if len(substances) == 1 else ""
        entries.append((" + ".join(name for name, _ in substances), code, [brand]))
    return Dictionary("BDPM", "drug", None, merge_terms(entries))


_LAYOUTS = {
    ("DrugBank ID", "Common name", "Synonyms"): _drugbank,
    tuple(_HIRA["columns"]): _korean,
    ("subject_id", "predicate_id", "source_value", "translation_value"): _phenotypes,
}
