"""What a section of the Data page may ask of the page."""

from PySide6.QtCore import Signal

from gui.pages.panel import Panel


class LinkedPanel(Panel):
    """A section that is shown above the table."""

    column_wanted = Signal(int)  # bring the column at this position into view
    rows_wanted = Signal(object)  # select these rows, and bring them to the top
    formula_wanted = Signal(int)  # edit the formula of the column at this position

    def column_entered(self, position: int) -> None:
        """The user has gone to this column in the table."""
