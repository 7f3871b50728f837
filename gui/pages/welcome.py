"""The empty window: an invitation to open something."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from engine.i18n import _
from engine.reading.examples import EXAMPLES
from gui.documents import Documents, recent_files
from gui.theme import ICONS
from gui.widgets.basics import button, column, holding, label, row, tip

MOST_RECENT_SHOWN = 5


class Welcome(QWidget):
    def __init__(self, documents: Documents) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(QIcon(str(ICONS / "logitdesk.svg")).pixmap(QSize(56, 56), self.devicePixelRatioF()))
        purpose = label(_("From a file of exam results to a patient's risk."), "muted")
        heading = row(logo, column(None, label("LogitDesk", "title"), purpose, None, spacing=2), None, spacing=14)

        opener = button(_("Open a file…"), documents.choose, "primary")
        blank, paste = (
            button(_("Type a new table"), documents.new_table),
            button(_("Paste from a spreadsheet"), documents.paste),
        )
        invitation = label(_("Drop a file here"), "heading")
        kinds = _("One row per patient, with the outcome in the last column. Text, CSV, Excel, SPSS, Stata or SAS.")
        formats = label(kinds, "muted", wrap=True)
        for line in (invitation, formats):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        drop = holding(
            column(invitation, formats, row(None, opener, blank, paste, None), spacing=12, margin=28), "drop"
        )

        examples = [button(_(each.title), partial(documents.open_example, each), "link") for each in EXAMPLES]
        recent: list[QWidget] = []
        for path in recent_files()[:MOST_RECENT_SHOWN]:
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 280)
            link: QPushButton = button(name, partial(documents.open, path), "link")
            link.setToolTip(tip(str(path)))
            recent.append(link)
        lists = row(spacing=24)
        for title, entries in (
            (_("Try an example"), examples),
            (_("Recent files"), recent or [label(_("None yet"), "muted")]),
        ):
            lists.addLayout(column(label(title, "heading"), *entries, None, spacing=4), 1)
        published = button(_("Enter a published model…"), lambda: documents.session.run("enter"), "link")
        privacy = label(_("LogitDesk works offline. Your data never leaves this computer."), "muted")
        card = holding(column(heading, drop, lists, row(privacy, None, published), spacing=20, margin=32), "card")
        card.setFixedWidth(720)
        self.setLayout(column(None, row(None, card, None), None, margin=12))
        self.setFocusProxy(opener)
