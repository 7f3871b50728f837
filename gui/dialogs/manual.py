"""The manual, read from the Markdown pages that ship with the program."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QImage, QKeySequence, QShortcut, QTextBlock, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QTextEdit, QWidget

from engine import ROOT
from engine.i18n import _, language
from gui.theme import colours, font
from gui.widgets.basics import button, column, holding, label, row, with_name

MANUAL = ROOT / "docs" / "manual"
PICTURE_WIDTH = 680
SIDE_WIDTH = 240


@dataclass(frozen=True)
class Topic:
    """A heading and the text under it."""

    page: Path
    title: str  # of the page
    place: int  # among the headings of its page; the title is 0
    heading: str
    text: str  # case-folded, without markup

    @property
    def name(self) -> str:
        return f"{self.title} › {self.heading}" if self.place else self.title


def topics_of(page: Path) -> list[Topic]:
    plain = re.sub(r"\]\([^)]*\)|[*`\[]", "", page.read_text("utf-8"))
    passages = re.split(r"^#+ ", plain, flags=re.MULTILINE)[1:]
    headings = [text.partition("\n")[0] for text in passages]
    return [Topic(page, headings[0], place, headings[place], text.casefold()) for place, text in enumerate(passages)]


def matching(topics: list[Topic], words: list[str]) -> list[Topic]:
    """Those that hold every word, the ones headed by them first. Any substring counts, as Chinese has no spaces."""
    matches = [topic for topic in topics if all(word in topic.text for word in words)]
    return sorted(matches, key=lambda topic: -sum(word in topic.heading.casefold() for word in words))


class ManualDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Manual"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._topics = [topic for page in sorted((MANUAL / language()).glob("*.md")) for topic in topics_of(page)]
        self._listed: list[Topic] = []
        self.search = with_name(QLineEdit(placeholderText=_("Search"), clearButtonEnabled=True), _("Search"))
        self.contents = with_name(QListWidget(), _("Contents"))
        self.contents.setWordWrap(True)
        self.contents.setSpacing(4)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._no_match = label(_("Nothing matches. Try fewer or other words."), "muted", wrap=True)
        self.pages = _Pages()
        side = holding(column(self.search, self._no_match, self.contents))
        side.setFixedWidth(SIDE_WIDTH)
        back = button(_("Back"), self.pages.backward)
        back.setEnabled(False)
        self.setLayout(column(row(side, self.pages), row(back, None, button(_("Close"), self.close)), margin=12))
        self.resize(SIDE_WIDTH + PICTURE_WIDTH + 100, 640)

        self.search.textChanged.connect(self._list)
        self.search.returnPressed.connect(self._next_match)
        self.contents.currentRowChanged.connect(self._open_current)
        self.contents.itemClicked.connect(self._open_current)
        self.pages.backwardAvailable.connect(back.setEnabled)
        self.pages.historyChanged.connect(self._mark_page)  # at sourceChanged, source() is still the old page
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search.setFocus)
        self._list()
        self.contents.setCurrentRow(0)
        self.search.setFocus()

    @property
    def _words(self) -> list[str]:
        return self.search.text().casefold().split()

    def _list(self) -> None:
        """The matches of the search or, without one, the pages."""
        words = self._words
        self.contents.setCurrentRow(-1)
        self.contents.clear()
        self._listed = matching(self._topics, words) if words else [each for each in self._topics if not each.place]
        self.contents.addItems([topic.name for topic in self._listed])
        self._no_match.setVisible(not self._listed)
        if words:
            self.contents.setCurrentRow(0)
        self._mark_page()

    def _next_match(self) -> None:
        if self._listed:
            self.contents.setCurrentRow((self.contents.currentRow() + 1) % len(self._listed))

    def _open_current(self) -> None:
        if (position := self.contents.currentRow()) >= 0:
            self.pages.show_topic(self._listed[position])

    def _mark_page(self) -> None:
        self.pages.highlight(self._words)
        if not self._words:
            shown, pages = Path(self.pages.source().toLocalFile()), [topic.page for topic in self._listed]
            self.contents.blockSignals(True)
            self.contents.setCurrentRow(pages.index(shown) if shown in pages else -1)
            self.contents.blockSignals(False)


class _Pages(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(_("Manual"))
        self.setFont(font(14))
        self.document().setDocumentMargin(18)
        self.anchorClicked.connect(self.follow)
        self.sourceChanged.connect(self._restyle)

    def follow(self, link: QUrl) -> None:
        """Only to other pages: the program never opens an address on a network."""
        target = self.source().resolved(link)
        if target.isLocalFile() and target.path().endswith(".md"):
            self.setSource(target)

    def show_topic(self, topic: Topic) -> None:
        self.setSource(QUrl.fromLocalFile(topic.page))
        heading = [block for block in self._blocks() if block.blockFormat().headingLevel()][topic.place]
        self.document().size()  # finishes the layout, which sets the scroll bar's range
        top = self.document().documentLayout().blockBoundingRect(heading).top()
        self.verticalScrollBar().setValue(round(top - self.document().documentMargin()))

    def highlight(self, words: list[str]) -> None:
        marks = []
        for word in words:
            cursor = QTextCursor(self.document())
            while not (cursor := self.document().find(word, cursor)).isNull():
                mark: Any = QTextEdit.ExtraSelection()  # the stubs lack its fields
                mark.cursor = cursor
                mark.format.setBackground(QColor(colours().caution_soft))
                mark.format.setForeground(QColor(colours().caution))
                marks.append(mark)
        self.setExtraSelections(marks)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture, ratio = QImage(self.source().resolved(QUrl(name)).toLocalFile()), self.devicePixelRatioF()
        width = round(min(picture.width(), PICTURE_WIDTH) * ratio)
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation) if width else picture
        picture.setDevicePixelRatio(ratio)
        return picture

    def _blocks(self) -> list[QTextBlock]:
        return [self.document().findBlockByNumber(number) for number in range(self.document().blockCount())]

    def _restyle(self) -> None:
        for block in self._blocks():
            cursor, style = QTextCursor(block), block.blockFormat()
            if not cursor.currentTable():
                style.setTopMargin(22 if style.headingLevel() > 1 else 4 if block.textList() else 10)
                cursor.setBlockFormat(style)
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                layout = table.format()
                layout.setCellPadding(5)
                layout.setTopMargin(8)
                layout.setBorderCollapse(True)
                layout.setBorder(1)
                layout.setBorderStyle(layout.BorderStyle.BorderStyle_Solid)
                layout.setBorderBrush(QColor(colours().border))
                table.setFormat(layout)
