"""A sentence that must be noticed, graded by icon as well as by colour."""

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from gui.theme import grade_icon
from gui.widgets.basics import column, empty, label, row

Message = tuple[str, str, str]  # a grade (good, caution, poor or advice), a heading and a text; either may be empty


class Notice(QFrame):
    def __init__(self, grade: str, heading: str, text: str) -> None:
        super().__init__()
        self.setProperty("grade", grade)
        symbol = QLabel(alignment=Qt.AlignmentFlag.AlignTop)
        symbol.setPixmap(grade_icon(grade).pixmap(QSize(17, 17), self.devicePixelRatioF()))
        words = [label(part, role, wrap=True) for part, role in ((heading, "strong"), (text, "")) if part]
        layout = row(symbol, margin=8)
        layout.addLayout(column(*words, None, spacing=2), 1)
        self.setLayout(layout)


class Notices(QWidget):
    """A stack of notices that takes no room when it is empty."""

    def __init__(self) -> None:
        super().__init__()
        self.messages: list[Message] = []
        self._stack = column(spacing=6)
        self.setLayout(self._stack)
        self.hide()

    def show_messages(self, messages: Iterable[Message]) -> None:
        if (wanted := list(messages)) != self.messages:
            self.messages = wanted
            empty(self._stack)
            for message in wanted:
                self._stack.addWidget(notice := Notice(*message))
                notice.show()  # until Qt's next turn it would be hidden, and measure nothing
            self.setVisible(bool(wanted))
