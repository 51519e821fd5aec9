"""A workspace's settings."""

from msgspec import Struct

from app.case.model import Reporter
from inference.analysis import DateOrder


class Settings(Struct, frozen=True, omit_defaults=True):
    organisation: str | None = None  # C.3.2
    country: str | None = None  # C.3.4.5
    sender_type: str | None = None  # C.3.1, of SENDER_TYPES
    sender_id: str | None = None  # N.1.3
    receiver_id: str | None = None  # N.1.4
    # How to read 04/05/2023 where nothing else settles it.
    date_order: DateOrder | None = None
    important_events: tuple[str, ...] = ()  # the site's own, beside the bundled list
    reporter: Reporter = Reporter()  # filled into a new blank case


SENDER_TYPES = ("company", "regulator", "health_professional", "regional_centre", "who_centre", "other", "patient")
