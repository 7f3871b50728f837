"""The manual, read from the Markdown pages that ship with the program."""

from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QImage, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from engine import ROOT
from engine.i18n import _, language
from gui.theme import colours, font
from gui.widgets.basics import button, column, row

PAGES = ROOT / "docs"
PICTURE_WIDTH = 780


class ManualDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Manual"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.pages = _Pages()
        contents = PAGES / f"index.{language()}.md"
        self.pages.follow(QUrl.fromLocalFile(contents if contents.exists() else PAGES / "index.md"))
        buttons = row(button(_("Back"), self.pages.backward), button(_("Contents"), self.pages.home), None)
        buttons.addWidget(button(_("Close"), self.close))
        self.setLayout(column(self.pages, buttons, margin=12))
        self.resize(PICTURE_WIDTH + 100, 640)


class _Pages(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(_("Manual"))
        self.setFont(font(14))
        self.document().setDocumentMargin(18)
        self.anchorClicked.connect(self.follow)
        self.sourceChanged.connect(self._space_out)

    def follow(self, link: QUrl) -> None:
        """Only to other pages: the program never opens an address on a network."""
        target = self.source().resolved(link)
        if target.isLocalFile() and target.path().endswith(".md"):
            self.setSource(target)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture, ratio = QImage(self.source().resolved(QUrl(name)).toLocalFile()), self.devicePixelRatioF()
        width = round(min(picture.width(), PICTURE_WIDTH) * ratio)
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation) if width else picture
        picture.setDevicePixelRatio(ratio)
        return picture

    def _space_out(self) -> None:
        block = self.document().begin()
        while block.isValid():
            if (style := block.blockFormat()).headingLevel() > 1:
                style.setTopMargin(20)
                QTextCursor(block).setBlockFormat(style)
            block = block.next()
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                layout = table.format()
                layout.setCellPadding(5)
                layout.setBorderBrush(QColor(colours().border))
                table.setFormat(layout)
