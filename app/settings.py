"""A workspace's settings."""

from typing import Literal

from msgspec import Struct

from app.case import numbering
from app.case.model import Code, Reporter
from app.receivers import GENERAL
from inference.analysis import DateOrder

# Which cases need a second person's approval.
ApprovalRule = Literal["none", "serious", "all"]


class Profile(Struct, frozen=True):
    """The calendar days that a region allows from day zero. `None` leaves such a case to the periodic report."""

    name: str = "EU"
    fatal_unexpected: int | None = 15  # fatal or life-threatening
    serious_unexpected: int | None = 15
    serious_expected: int | None = 15
    non_serious: int | None = 90
    quarterly: bool = False  # a case with no day count is due a month after its calendar quarter ends


class LabelledReaction(Struct, frozen=True, array_like=True):
    wording: str  # as the label has it, with any word such as "severe" or "fatal"
    code: Code | None = None


class Product(Struct, frozen=True, omit_defaults=True):
    """One row of the site's register of its own products."""

    names: tuple[str, ...]
    substance: str | None = None  # several are joined by " + "
    authorisation_number: str | None = None
    authorisation_country: str | None = None
    regional_code: str | None = None  # such as an NDC or a Korean item code
    label_version: str | None = None  # None where the site keeps no label for it
    reactions: tuple[LabelledReaction, ...] = ()


class Contact(Struct, frozen=True, omit_defaults=True):
    """The person who answers for what the site sends."""

    department: str | None = None
    title: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    street: str | None = None
    city: str | None = None
    state: str | None = None
    postcode: str | None = None
    telephone: str | None = None
    fax: str | None = None
    email: str | None = None


class Account(Struct, frozen=True, omit_defaults=True):
    """How the site stands with one of the receivers."""

    receiver: str
    sender_id: str | None = None  # where that receiver knows the site by another id than its usual one
    testing: bool = False  # files go to the receiver's test system
    foreign: Literal["all", "serious", "none"] = "all"  # which cases from abroad are due
    own_deadlines: bool = False  # the site's profile holds in place of the receiver's
    details: dict[str, str] = {}  # the receiver's own fields on the sender, by name


class Settings(Struct, frozen=True, omit_defaults=True):
    organisation: str | None = None  # C.3.2
    country: str | None = None  # C.3.4.5
    sender_type: str | None = None  # C.3.1, of SENDER_TYPES
    sender_id: str | None = None  # N.1.3, and part of each case's id
    receiver_id: str | None = None  # N.1.4, of the general receiver
    # How to read 04/05/2023 where nothing else settles it.
    date_order: DateOrder | None = None
    important_events: tuple[str, ...] = ()  # the site's own, beside the bundled list
    reporter: Reporter = Reporter()  # filled into a new blank case, and proposed where a report names none
    report_type: str | None = None  # C.1.3, proposed where a report gives none
    profile: Profile = Profile()
    products: tuple[Product, ...] = ()
    device: Literal["auto", "cpu", "gpu"] = "auto"
    pack: str | None = None  # the name of an installed model pack, in place of the bundled one
    previous_pack: str | None = None  # the installed pack to go back to
    schema: str | None = None  # the path of the ICH XSD
    watched_folder: str | None = None  # what lands there is imported while a window is open
    case_numbers: str = numbering.USUAL  # the pattern for new cases
    approval: ApprovalRule = "none"  # only an administrator changes it
    contact: Contact = Contact()  # C.3.3 and C.3.4
    receivers: tuple[Account, ...] = ()

    @property
    def accounts(self) -> tuple[Account, ...]:
        """The receivers in use, the site's own first. Until it sets any, that is the general one."""
        return self.receivers or (Account(GENERAL),)

    def account(self, receiver: str | None = None) -> Account:
        """Also of a receiver that is not in use, since a draft needs no settings."""
        found = (each for each in self.accounts if receiver in (None, each.receiver))
        return next(found, None) or Account(receiver or GENERAL)


SENDER_TYPES = ("company", "regulator", "health_professional", "regional_centre", "who_centre", "other", "patient")
