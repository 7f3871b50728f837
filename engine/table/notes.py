"""What is worth knowing about how a table was understood, but needs no answer."""

from .questions import set_aside_columns
from .table import Table


def table_notes(table: Table) -> list[tuple[str, str]]:
    """Each note's finding code and message."""
    return [("column_not_used", aside.message) for aside in set_aside_columns(table)]
