"""An invented case that every receiver takes, and a short way to change it."""

import io
from datetime import UTC, datetime

from lxml import etree
from msgspec.structs import replace

from app import e2b
from app.case.fields import REGIONAL_NAMES
from app.case.model import CRITERIA, Case, Code, Dosage, Drug, Patient, Reaction, Report, Reporter
from app.case.outgoing import OutgoingCase
from app.settings import Account, Contact, Settings
from inference.analysis import Quantity

NOW = datetime(2025, 1, 2, 3, 4, 5, tzinfo=UTC)
CONTACT = Contact(
    "Safety", "Dr", "Ida", "Lindqvist", "1 Quay St", "Dover", "DE", "19901", "+1 555", "+1 556", "i@x.example"
)
SITE = Settings("Valmont", "US", "company", "MFDS-2020000001", "AGENCY", contact=CONTACT)
RASH = Code("MedDRA", "19000001", "Rash", "27.1")
CASE = Case(
    "sheet",
    "A-7",
    "A rash after Valmox.",
    report=Report("spontaneous", day_zero="2024-12-10"),
    reporter=Reporter("Ana", "Okafor", qualification="physician", country="KR", city="Busan"),
    patient=Patient("MD", sex="female"),
    seriousness={name: name == "hospitalisation" for name in CRITERIA},
    reactions=(Reaction("rash", outcome="recovered", code=RASH, criteria=("hospitalisation",)),),
    drugs=(
        Drug(
            "Valmox",
            "suspect",
            dosages=(Dosage(Quantity(5, "mg", "administration"), route="oral", form="Tablets"),),
            regional={"mfds_product": "201900001"},
        ),
    ),
)


def _with(holder, path, value):
    name, _, rest = path.partition(".")
    if name == "kept" and rest:
        return replace(holder, kept={key: each for key, each in (holder.kept | {rest: value}).items() if each})
    if name in REGIONAL_NAMES:
        return replace(holder, regional=holder.regional | {name: value})
    inner = getattr(holder, name)
    if rest and isinstance(inner, tuple):
        return replace(holder, **{name: (_with(inner[0], rest, value), *inner[1:])})
    return replace(holder, **{name: _with(inner, rest, value) if rest else value})


def prepared(to, changes=(), draft=False, tables=None):
    """A path such as `drugs.role` leads into the first item. `site.`, `account.` and `out.` lead out of the case."""
    holders, outgoing = {"case": CASE, "site": SITE, "account": Account(to)}, {}
    for path, value in dict(changes).items():
        first, _, rest = path.partition(".")
        if first == "out":
            outgoing[rest] = value
        else:
            where, inner = (first, rest) if first in holders else ("case", path)
            holders[where] = _with(holders[where], inner, value)
    site = replace(holders["site"], receivers=(holders["account"],))
    batch = e2b.Batch("B1", NOW, site, draft, to=to, tables=tables or {})
    return OutgoingCase(holders["case"], 1, 1, "signed_off", **outgoing), batch


def findings(to, changes=()):
    return [gap for gap in e2b.check_for(*prepared(to, changes)).gaps if gap.level != "note"]


def written(to, changes=(), **more):
    (outgoing, batch), out = prepared(to, changes, **more), io.BytesIO()
    e2b.write_r3([outgoing], out, batch)
    return out.getvalue()


def found(xml, path):
    return etree.fromstring(xml).xpath(
        path, namespaces={"h": "urn:hl7-org:v3", "xsi": "http://www.w3.org/2001/XMLSchema-instance"}
    )
