"""A case, shaped like an E2B(R3) report.

`None` is "unknown", and never "no". A date is ISO 8601 at the precision known: "2024", "2024-03" or "2024-03-03".
The words that a field may hold are listed in `fields.py`.
"""

from typing import Any, Literal

from msgspec import Struct

from app.case.scans import ScannedPage
from inference.analysis import Quantity
from inference.text.folding import has_hangul

CRITERIA = ("death", "life_threatening", "hospitalisation", "disability", "congenital_anomaly", "medically_important")
SECTIONS = ("History", "Current illness", "Tests", "Other medicines", "Allergies", "Reporter's comments")
# The section in which a child's case tells of its parent.
ABOUT_PARENT = "About the parent"
# The note that holds an e-mail's sender.
SENDER = "E-mail from"
# The note that holds its Date header, as it was written.
SENT = "E-mail sent"
# The note that names an e-mail's attachments whose text is not in the narrative.
UNREAD_FILES = "Attachments that were not read"
# The note that holds the labels of a form's tick boxes, where it could not be seen which are ticked.
UNREAD_BOXES = "Tick boxes that were not read"


class Code(Struct, frozen=True, omit_defaults=True):
    """A dictionary's term. It comes from the source or from a loaded dictionary, and is never made up."""

    system: str  # "MedDRA" only for a real MedDRA code; otherwise the dictionary's name
    code: str | None = None
    term: str | None = None
    version: str | None = None
    preferred: str | None = None  # the code of its MedDRA preferred term, in that version


class Part(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """Any block of a case."""

    # What an E2B file said of this block beyond the fields below. Review hands it through to the export untouched.
    kept: dict[str, Any] = {}
    # The fields that only one receiver has, by the names in `fields.REGIONAL_FIELDS`. None is one that was cleared.
    regional: dict[str, str | bool | None] = {}


class Report(Part, frozen=True):
    report_type: str | None = None  # C.1.3
    # When the source received it, which for a download is another body's date. It starts no clock.
    received: str | None = None
    day_zero: str | None = None  # C.1.4
    latest_information: str | None = None  # C.1.5; day zero where absent
    expedited: bool | None = None  # C.1.7
    worldwide_id: str | None = None  # C.1.8.1
    first_sender: str | None = None  # C.1.8.2
    study_type: str | None = None  # C.5.4
    other_id: str | None = None  # C.1.9.1.r.2
    linked_report: str | None = None  # C.1.10.r
    country: str | None = None  # E.i.9, ISO 3166 alpha-2
    # What the source says of the event as a whole, where it does not say it of each reaction.
    onset: str | None = None
    outcome: str | None = None
    emergency_visit: bool | None = None
    serious: bool | None = None  # the source's flag, where it names no criterion
    reporter_comment: str | None = None  # H.2
    sender_comment: str | None = None  # H.4
    literature: str | None = None  # C.4.r.1
    study_name: str | None = None  # C.5.2
    study_number: str | None = None  # C.5.3, the sponsor's
    study_registration: str | None = None  # C.5.1.r.1
    study_country: str | None = None  # C.5.1.r.2, of that registration


class Reporter(Part, frozen=True):
    given_name: str | None = None
    family_name: str | None = None
    organisation: str | None = None
    telephone: str | None = None
    qualification: str | None = None  # C.2.r.4
    country: str | None = None  # C.2.r.3
    email: str | None = None
    title: str | None = None  # C.2.r.1.1
    department: str | None = None
    street: str | None = None
    city: str | None = None
    state: str | None = None
    postcode: str | None = None

    @property
    def full_name(self) -> str:
        """A Korean name is one word, which starts with a family name of one or two syllables."""
        given, family = self.given_name or "", self.family_name or ""
        is_korean = has_hangul(given) and has_hangul(family) and len(family) <= 2
        return family + given if is_korean else f"{given} {family}".strip()


class Patient(Part, frozen=True):
    initials: str | None = None  # D.1
    record_number: str | None = None  # D.1.1.3
    birth_date: str | None = None
    age: Quantity | None = None  # D.2.2, at onset
    age_group: str | None = None
    sex: str | None = None
    weight: Quantity | None = None  # kg
    height: Quantity | None = None  # cm
    last_menstrual_period: str | None = None  # D.6
    gestation: Quantity | None = None  # D.2.2.1, of a foetus at onset
    history_text: str | None = None  # D.7.2
    death_date: str | None = None  # D.9.1
    cause_of_death: str | None = None  # D.9.2.r.2
    cause_code: Code | None = None
    autopsy: bool | None = None  # D.9.3


class Parent(Part, frozen=True):
    """D.10: the mother or father through whom a child or foetus was exposed."""

    initials: str | None = None
    age: Quantity | None = None
    sex: str | None = None
    last_menstrual_period: str | None = None


class Condition(Part, frozen=True):
    """D.7.1.r: one item of medical history."""

    name: str
    code: Code | None = None
    start: str | None = None
    end: str | None = None


class Reaction(Part, frozen=True):
    name: str  # E.i.1.1a, the reported words
    site: str | None = None
    severity: str | None = None
    bleeding: bool | None = None
    uncertain: bool | None = None  # a suspected diagnosis
    start: str | None = None
    end: str | None = None
    duration: Quantity | None = None
    outcome: str | None = None  # E.i.7
    code: Code | None = None  # E.i.2.1
    criteria: tuple[str, ...] = ()  # E.i.3.2, of CRITERIA
    signs: tuple[str, ...] = ()  # the symptoms and findings that are part of this diagnosis
    # The names of the drugs, tests and other causes that the reviewer linked to it.
    suspected_drugs: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    alternative_causes: tuple[str, ...] = ()

    @property
    def wording(self) -> str:
        """The name with its site, since "gastric bleeding" is another term than "bleeding"."""
        return f"{self.name} ({self.site})" if self.site else self.name


class Dosage(Part, frozen=True):
    """G.k.4.r: one regimen."""

    dose: Quantity | None = None  # each administration, never a strength or a total
    interval: Quantity | None = None
    start: str | None = None
    end: str | None = None
    duration: Quantity | None = None
    route: str | None = None  # one of inference.values.ROUTES, or the reported words
    form: str | None = None
    lot: str | None = None
    text: str | None = None  # G.k.4.r.8: the dosing as worded, which alone carries what is doubtful


class Drug(Part, frozen=True):
    """G.k, or D.8.r where its role is `past`. A `treatment` was given for the reaction and is no G.k block."""

    name: str
    role: str | None = None  # of inference.scheme.ROLES
    code: Code | None = None  # its term is the substance, G.k.2.3.r.1
    manufacturer: str | None = None
    authorisation_number: str | None = None  # G.k.3.1
    authorisation_country: str | None = None  # G.k.3.2
    indication: str | None = None
    indication_code: Code | None = None
    action: str | None = None  # G.k.8, of inference.scheme.CHOICES["action"]; `restarted` has no E2B code
    situations: tuple[str, ...] = ()  # G.k.10.r, of fields.SITUATIONS
    dosages: tuple[Dosage, ...] = ()


class Investigation(Part, frozen=True):
    """F.r: one test."""

    name: str
    date: str | None = None
    result: str | None = None  # as worded
    value: Quantity | None = None
    code: Code | None = None  # F.r.2.2


class Assessment(Part, frozen=True):
    """G.k.9.i: one drug against one reaction, by their names. Without them it is about the case as a whole."""

    result: str | None = None
    drug: str | None = None
    reaction: str | None = None
    method: str | None = None  # only where stated or chosen
    by: str | None = None
    statement: str | None = None  # the narrative's sentence, or the answers behind a score
    rechallenge: str | None = None  # G.k.9.i.4, of fields.RECHALLENGES
    expected: bool | None = None  # by the product's label
    label_version: str | None = None
    source: str | None = None  # whose judgement it is, of fields.ASSESSORS


class Arrival(Struct, frozen=True, omit_defaults=True):
    """How a later report bears on the versions before it. `followup.py` applies it.

    | Kind | The report |
    |---|---|
    | `version` | Is a sender's newer account, in place of the versions that it `replaces` |
    | `letter` | Adds to the case |
    | `earlier` | Came late, and only fills what the others leave unknown |
    | `superseded` | Came after its sender's newer version, and is kept for the record alone |
    | `split` | Is the case without what it told of other patients, in place of the versions that it `replaces` |
    | `reread` | Is the version that it `replaces`, read again with more known, such as its day zero |
    """

    kind: Literal["version", "letter", "earlier", "superseded", "split", "reread"]
    replaces: tuple[int, ...] = ()  # places among the case's versions, from 1


class Case(Part, frozen=True):
    source: str  # such as "VAERS", "sheet", "text"
    id: str  # the source's own
    narrative: str  # the report's text, as it came
    # Further text of the report, by a heading of SECTIONS. Each is analysed with the narrative.
    sections: dict[str, str] = {}
    report: Report = Report()
    reporter: Reporter = Reporter()  # the primary source for regulatory purposes, C.2.r.5
    patient: Patient = Patient()
    parent: Parent = Parent()
    # The criteria of the case as a whole. One that is absent is unknown. Where one holds and no reaction carries it,
    # the source gave it for the whole report.
    seriousness: dict[str, bool] = {}
    history: tuple[Condition, ...] = ()
    reactions: tuple[Reaction, ...] = ()
    drugs: tuple[Drug, ...] = ()
    tests: tuple[Investigation, ...] = ()
    assessments: tuple[Assessment, ...] = ()
    # The source's other fields, by a readable label. Nothing that came in is dropped.
    notes: dict[str, str] = {}
    # Only on a stored version. The first has none, nor has a follow-up that was stored in format 0002.
    arrival: Arrival | None = None
    other_reporters: tuple[Reporter, ...] = ()
    # H.1, as drafted or edited in review. Only a case on its way out has one, and it goes in place of `narrative`.
    own_narrative: str | None = None
    # The pages that came as pictures. What was read from them is part of `narrative`.
    scans: tuple[ScannedPage, ...] = ()
    # The first words of each of an e-mail's attachments in `narrative`. Unlike offsets, they outlast a split.
    attachment_openings: tuple[str, ...] = ()

    @property
    def reporters(self) -> tuple[Reporter, ...]:
        return self.reporter, *self.other_reporters
