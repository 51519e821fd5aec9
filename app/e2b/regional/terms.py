"""Routes, forms, products and units in the codes that a receiver wants. A code is never guessed."""

from app.case.model import Drug
from app.e2b import bindings
from app.e2b.batch import Batch
from app.e2b.blocks import Block, clear, prune
from app.e2b.message import Message
from app.e2b.regional.fields import set_value
from app.e2b.units import is_ucum
from app.receivers import LISTS, CodeList, Receiver
from app.terminology import products
from app.terminology.code_tables import FORMS, ROUTES
from resources.translations import tr

_EDQM = "0.4.0.127.0.16.1.1.2."
# Each pair of words and code, with its table and its code system.
_WORDED = (
    ("G.k.4.r.9.1", "G.k.4.r.9.2b", FORMS, f"{_EDQM}1"),
    ("G.k.4.r.10.1", "G.k.4.r.10.2b", ROUTES, f"{_EDQM}6"),
    ("G.k.4.r.11.1", "G.k.4.r.11.2b", ROUTES, f"{_EDQM}6"),
)


def code_dosages(message: Message, batch: Batch) -> None:
    for drug in message.report.get("G.k", ()):
        for dosage in drug.get("G.k.4.r", ()):
            for text, key, kind, system in _WORDED:
                if text in dosage or key in dosage:
                    _code_words(message, batch, dosage, text, key, kind, system)


def _code_words(message: Message, batch: Batch, dosage: Block, text: str, key: str, kind: str, system: str) -> None:
    table, came_in = batch.tables.get(kind), dosage.get(f"{key}@system", "")
    own = (each.system for each in batch.receiver.lists.values())
    if key in dosage and came_in and (came_in.startswith(_EDQM) or came_in in own):
        if table and f"{key}@version" not in dosage and table.has(dosage[key]):
            dosage[f"{key}@version"] = table.version
        if f"{key}@version" not in dosage and not batch.receiver.list_version and f"{key}@name" in dosage:
            dosage.setdefault(text, dosage[f"{key}@name"])  # since a receiver may refuse the code
        return
    listed = bindings.ROUTE_NAMES.get(dosage.get(key, "").zfill(3)) if came_in == bindings.ROUTE_LIST else None
    if not (words := dosage.get(text) or dosage.get(f"{key}@name") or listed):
        said = tr(
            "The code {code} of a route or form is not EDQM's and has no words, so it is left out.",
            code=dosage[key][:20],
        )
        message.gap(key, said, dosage, blocking=False)
        clear(dosage, key)
        prune(message.report)
        return
    clear(dosage, key)
    dosage[text] = words
    if table and (term := table.find(words) or table.find(listed or "")):
        set_value(dosage, key, term.code, CodeList(system, table.version))
        dosage[f"{key}@name"] = term.name
    elif table:
        message.gap(
            key,
            tr("EDQM's list has no term “{words}”, so only the words are sent.", words=words[:40]),
            dosage,
            blocking=False,
        )
    else:
        message.gap(key, tr("EDQM's list is not loaded, so a route or form is sent as words."), dosage, blocking=False)


def code_drugs(message: Message, batch: Batch) -> None:
    """Where neither the file nor the reviewer gave a code: by the site's register, and else by its lists."""
    receiver, report = batch.receiver, message.report
    if receiver.drug_code_channels and report["_channel"] not in receiver.drug_code_channels:
        return
    if not (batch.settings.products or batch.tables):
        return
    for head, key in (("G.k", "G.k.2.1.1b"), ("D.8.r", "D.8.r.2b")):
        for block in report.get(head, ()):
            drug: Drug = block["_fields"][0][1]
            name = receiver.register_list
            if not _has(block, key, name) and (code := _product_code(drug, receiver, batch)):
                set_value(block, key, code, LISTS[name])
            elif head == "G.k" and not _has(block, key, name) and (table := batch.tables.get(receiver.substance_list)):
                if "G.k.2.3.r" not in block and table.find(drug.name):
                    block["G.k.2.3.r"] = [{"G.k.2.3.r.1": drug.name}]
                for each in block.get("G.k.2.3.r", ()):
                    term = table.find(each.get("G.k.2.3.r.1", ""))
                    if term and not _has(each, "G.k.2.3.r.2b", receiver.substance_list):
                        set_value(each, "G.k.2.3.r.2b", term.code, LISTS[receiver.substance_list])


def _has(block: Block, key: str, name: str) -> bool:
    return key in block and block.get(f"{key}@system") == LISTS[name].system


def _product_code(drug: Drug, receiver: Receiver, batch: Batch) -> str | None:
    own = (each for each in products.named(drug.name, batch.settings.products) if each.regional_code)
    at_home = [each for each in own if each.authorisation_country == receiver.home]
    exact = [each for each in at_home if each.authorisation_number == drug.authorisation_number]
    # A substance's name may be any company's product.
    codes = {each.regional_code for each in exact or at_home if not products.is_substance(drug.name, each)}
    if len(codes) == 1:
        return codes.pop()
    table = batch.tables.get(receiver.product_list)
    return term.code if table and (term := table.find(drug.name)) else None


def word_odd_units(message: Message) -> None:
    """A result whose unit is not known to be UCUM leaves as text, which says the same."""
    for test in message.report.get("F.r", ()):
        units = (test[key] for key in test if key == "F.r.3.3" or (key.startswith("F.r.3.2.") and "@unit" in key))
        if not all(map(is_ucum, units)) and (value := bindings.result(test)):
            clear(test, *bindings.RESULT_VALUES)
            said = f"{value.comparator or ''}{bindings.digits(value.amount)} {value.unit}"
            test["F.r.3.4"] = "; ".join(filter(None, (said, test.get("F.r.3.4"))))
