"""ICH E2B(R3) and E2B(R2), in and out. See `docs/e2b.md`."""

from app.e2b.acknowledgement import Answer, is_acknowledgement, read_acknowledgement
from app.e2b.batch import Batch, message_id

__all__ = ["Answer", "Batch", "is_acknowledgement", "message_id", "read_acknowledgement"]
