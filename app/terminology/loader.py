"""Which reader a file needs."""

import csv
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from app.errors import UserError, system_cause
from app.terminology import file_contents, meddra, public_lists, term_sheet
from app.terminology.dictionary import KINDS, Dictionary
from resources.translations import tr

_SHEETS = (".xlsx", ".xlsm", ".csv", ".tsv", ".txt", ".gz")
# A workbook without one of its parts raises KeyError, bad XML SyntaxError, and an unknown packing NotImplementedError.
_DAMAGE = (BadZipFile, zlib.error, EOFError, csv.Error, KeyError, ValueError, SyntaxError, NotImplementedError)


class KindNeededError(UserError):
    """The file is a plain sheet of terms, and the user must say of what."""


def load(path: Path, kind: str | None = None) -> Dictionary:
    """`kind` is "reaction" or "drug". Only a plain sheet needs it: a published list has its own."""
    with naming_faults(path):
        dictionary = _read(path, kind)
        if not dictionary.terms:
            raise UserError(tr("It holds no terms."))
    return dictionary


@contextmanager
def naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise type(error)(tr("“{name}” was not loaded. {cause}", name=path.name, cause=error)) from None
    except OSError as error:
        cause = system_cause(error) if error.strerror else tr("it is damaged")
        raise UserError(tr("“{name}” could not be read: {cause}.", name=path.name, cause=cause)) from error
    except _DAMAGE as error:
        raise UserError(
            tr("“{name}” is damaged, or is not the kind of file that its name says.", name=path.name)
        ) from error


def _read(path: Path, kind: str | None) -> Dictionary:
    path.stat()  # so that a missing file is called missing, whatever its name
    suffix = path.suffix.lower()
    if path.is_dir() or suffix == ".asc":
        return meddra.from_folder(path if path.is_dir() else path.parent)
    if suffix == ".zip":
        return meddra.from_zip(path)
    if suffix == ".xml":
        return public_lists.vaccines(path)
    if suffix not in _SHEETS:
        raise UserError(tr("Choose a MedDRA folder or zip, or a sheet saved as .xlsx, .csv, .tsv or .txt."))
    sheets = file_contents.sheets(path)
    if known := public_lists.recognise(path, sheets):
        return known
    for each in KINDS:
        if each == kind:
            return term_sheet.read(path.name, each, sheets)
    raise KindNeededError(tr("Say whether it lists reactions or drugs."))
