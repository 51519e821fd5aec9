"""Works out deadlines and expectedness anew after a change of the settings, a few cases at a time."""

from functools import lru_cache

import msgspec
from sqlalchemy import Connection

from app.review.state import Review
from app.settings import Product, Settings
from app.store import pairs, site
from app.store.case_rows import last_number, load
from app.store.queue_rows import refresh
from app.terminology.products import products_of

# While it is under way: the last case number that is done, and the changed products, unless every case is concerned.
_DONE, _PRODUCTS = "restated", "restated_products"
_AT_ONCE = 100


def is_pending(connection: Connection) -> bool:
    return site.get(connection, _DONE) is not None


def start(connection: Connection, old: Settings, new: Settings) -> None:
    """It joins what an earlier change has left to do."""
    clocks = [(settings.profile, settings.date_order, settings.receivers) for settings in (old, new)]
    labelled = any(each.label_version for each in (*old.products, *new.products))
    changed = set(old.products) ^ set(new.products) if labelled else set()
    if clocks[0] != clocks[1] or changed:
        earlier = _products(connection) if is_pending(connection) else ()
        site.put(connection, _PRODUCTS, None if clocks[0] != clocks[1] or earlier is None else (*earlier, *changed))
        site.put(connection, _DONE, 0)


def step(connection: Connection) -> tuple[int, int]:
    """Returns how many cases were done before it, and of how many."""
    done, last, products = int(site.get(connection, _DONE) or 0), last_number(connection), _products(connection)
    reviews = load(connection, range(done + 1, min(done + _AT_ONCE, last) + 1))
    if products is None:
        refresh(connection, reviews)
    elif concerned := [each for each in reviews if _may_concern(each, products)]:
        pairs.write(connection, list(map(pairs.derive, concerned)))  # nothing else that is stored reads a label
    site.put(connection, _DONE, done + _AT_ONCE if done + _AT_ONCE < last else None)
    if done + _AT_ONCE >= last:
        site.put(connection, _PRODUCTS, None)
    return done, last


def _products(connection: Connection) -> tuple[Product, ...] | None:
    stored = site.get(connection, _PRODUCTS)
    return _decoded(stored) if stored else None


@lru_cache(maxsize=1)
def _decoded(stored: str) -> tuple[Product, ...]:
    return msgspec.json.decode(stored, type=tuple[Product, ...])


def _may_concern(review: Review, products: tuple[Product, ...]) -> bool:
    """A case that has been worked on may still count as it was once signed, with other drugs than it has now."""
    reopened = review.revision > 0 and not review.status.is_final
    return reopened or any(products_of(drug, products) for drug in review.case.drugs)
