"""Assigned cases, how useful a case is to review, and indexes for the queue's orders."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("cases", sa.Column("assignee", sa.Text()))
    op.add_column("cases", sa.Column("usefulness", sa.Float(), nullable=False, server_default="0"))
    op.add_column("findings", sa.Column("indications", sa.Text(), nullable=False, server_default=""))
    op.add_column("findings", sa.Column("doubt", sa.Float(), nullable=False, server_default="0"))
