"""ICH E2B(R3) and E2B(R2), in and out. See `docs/reference/e2b.md`."""

from app.e2b.acknowledgement import Acknowledgement, is_acknowledgement, read_acknowledgement
from app.e2b.batch import Batch, message_id
from app.e2b.reader import read
from app.e2b.schema import check_schema
from app.e2b.to_case import CHANGE_NOTE, latest_information, standard_notes
from app.e2b.writer import Checked, check, check_for, write_r2, write_r3

__all__ = [
    "CHANGE_NOTE",
    "Acknowledgement",
    "Batch",
    "Checked",
    "check",
    "check_for",
    "check_schema",
    "is_acknowledgement",
    "latest_information",
    "message_id",
    "read",
    "read_acknowledgement",
    "standard_notes",
    "write_r2",
    "write_r3",
]
