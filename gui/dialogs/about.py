"""The About box."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QLabel, QPlainTextEdit, QWidget

from engine import ROOT, __version__
from engine.i18n import _
from gui.theme import ICONS
from gui.widgets.basics import button, column, label, row, with_name


class AboutDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("About LogitDesk"))
        logo = QLabel()
        logo.setPixmap(QIcon(str(ICONS / "logitdesk.svg")).pixmap(QSize(48, 48), self.devicePixelRatioF()))
        version = label(_("Version {version}").format(version=__version__), "muted")
        standing = _(
            "LogitDesk is a statistics program. It has no clinical or regulatory approval, and its estimates do not "
            "replace clinical judgement. It uses Qt under the GNU LGPL, version 3. Its Chinese is model-translated."
        )
        files = [path for path in (ROOT / "LICENSE", ROOT / "THIRD-PARTY-NOTICES.txt") if path.exists()]
        licences = with_name(QPlainTextEdit(readOnly=True, tabChangesFocus=True), _("Licences"))
        licences.setPlainText("\n\n".join(path.read_text(encoding="utf-8") for path in files))
        heading = row(logo, column(label("LogitDesk", "title"), version, spacing=0), None, spacing=12)
        close = row(None, button(_("Close"), self.accept, "primary"))
        self.setLayout(column(heading, label(standing, wrap=True), licences, close, spacing=12, margin=18))
        self.resize(660, 480)
