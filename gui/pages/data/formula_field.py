"""Where a formula is typed. It completes names, functions and categories, and underlines a fault."""

import re

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QStandardItem, QStandardItemModel, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCompleter, QMenu, QPlainTextEdit, QTextEdit

from engine.formulas.functions import FUNCTIONS
from engine.formulas.naming import to_type
from engine.formulas.syntax import KEYWORDS, Span, quote_text
from engine.i18n import _
from engine.table.table import Table
from gui.theme import colours
from gui.widgets.basics import literal

Key = Qt.Key
INSERTED = Qt.ItemDataRole.UserRole
MOST_CHOICES = 60
_CLOSED = re.compile(r"""\[[^\]]*\]|'[^']*'|"[^"]*"|“[^”]*”|‘[^’]*’|【[^】]*】""")
_BEGUN = re.compile(r"""(?:[\[【'"“‘].*|(?<![\w.])[^\W\d][\w.]*)?$""")
_COMPARED = re.compile(r"(?:\[([^\]]*)\]|([\w.]+))\s*(?:[=＝]=?|!=|<>)\s*$")


def completions(table: Table, before: str) -> tuple[int, list[tuple[str, str]]]:
    """Where the word that is being typed starts, and for each way to finish it, what to show and what to insert."""
    begun = _BEGUN.search(_CLOSED.sub(lambda closed: " " * len(closed[0]), before))
    start = begun.start() if begun else len(before)
    word = before[start:].casefold()
    stem = word.lstrip("[【'\"“‘")
    choices = [(level, quote_text(level)) for level in _levels_compared(table, before[:start])]
    if word[:1] in ("[", "【") or (word and word == stem and word not in KEYWORDS):
        choices += [(each.title, to_type(table, index)) for index, each in enumerate(table.columns)]
    choices = [choice for choice in choices if stem in choice[0].casefold()]
    if word:
        functions = [(name, each) for name, each in FUNCTIONS.items() if name.startswith(word)]
        choices += [(f"{each.example}   {_(each.description)}", f"{name}(") for name, each in functions]
    choices.sort(key=lambda choice: (choice[0].casefold() != stem, not choice[0].casefold().startswith(stem)))
    is_finished = bool(choices) and choices[0][1].casefold() == word and len(choices) == 1
    return start, [] if is_finished else choices[:MOST_CHOICES]


def _levels_compared(table: Table, before: str) -> tuple[str, ...]:
    compared = _COMPARED.search(before)
    position = table.named(compared[1] or compared[2] or "") if compared else None
    if position is None:
        return ()
    column = table.columns[position]
    return column.levels.names if column.kind == "category" and column.has_at_most(MOST_CHOICES) else ()


def _units(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class FormulaField(QPlainTextEdit):
    submitted = Signal()
    declined = Signal()  # Esc has closed the completions

    def __init__(self, name: str, example: str) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=example)
        self.table: Table | None = None
        self.setAccessibleName(name)
        self.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 18)
        self._choices = QStandardItemModel(self)
        self.completer = QCompleter(self._choices, self)
        self.completer.setWidget(self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.activated[QModelIndex].connect(self._complete)  # type: ignore[index]
        self._word_start = 0
        self.textChanged.connect(self._offer)

    @property
    def text(self) -> str:
        return self.toPlainText()

    @property
    def is_completing(self) -> bool:
        popup = self.completer.popup()
        return popup is not None and popup.isVisible()

    def show_text(self, text: str) -> None:
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)
        self._popup_away()

    def mark(self, span: Span | None) -> None:
        """A fault at the very end is shown on the last character."""
        if span is None:
            self.setExtraSelections([])
            return
        text, cursor, look = self.text, self.textCursor(), QTextCharFormat()
        end = min(span[1], len(text))
        cursor.setPosition(_units(text[: max(min(span[0], len(text.rstrip()) - 1), 0)]))
        cursor.setPosition(_units(text[:end]), QTextCursor.MoveMode.KeepAnchor)
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        look.setUnderlineColor(QColor(colours().poor))
        look.setBackground(QColor(colours().poor_soft))
        fault = QTextEdit.ExtraSelection()
        fault.cursor, fault.format = cursor, look
        self.setExtraSelections([fault])

    def function_menu(self) -> QMenu:
        menu = QMenu(self)
        for name, function in FUNCTIONS.items():
            action = menu.addAction(literal(f"{function.example}\t{_(function.description)}"))
            action.triggered.connect(lambda _checked=False, name=name: self._wrap_in(name))
        return menu

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Key.Key_Return, Key.Key_Enter)
        if self.is_completing and (is_enter or event.key() in (Key.Key_Tab, Key.Key_Escape)):
            event.ignore()  # the completer takes it
            if event.key() == Key.Key_Escape:
                self.declined.emit()
        elif is_enter:
            self.submitted.emit()
        else:
            super().keyPressEvent(event)

    def _wrap_in(self, function: str) -> None:
        self.insertPlainText(f"{function}({self.textCursor().selectedText()})")
        self.moveCursor(QTextCursor.MoveOperation.Left)
        self.setFocus()

    def _offer(self) -> None:
        popup, cursor = self.completer.popup(), self.textCursor()
        if self.table is None or popup is None or not self.hasFocus():
            return
        cursor.setPosition(0, QTextCursor.MoveMode.KeepAnchor)
        before = cursor.selectedText()
        start, choices = completions(self.table, before)
        self._word_start = _units(before[:start])
        self._choices.clear()
        for shown, inserted in choices:
            item = QStandardItem(shown)
            item.setData(inserted, INSERTED)
            self._choices.appendRow(item)
        if not choices:
            self._popup_away()
            return
        place = self.cursorRect()
        place.setWidth(max(popup.sizeHintForColumn(0) + 30, 160))
        self.completer.complete(place.translated(0, 6))
        popup.setCurrentIndex(self.completer.completionModel().index(0, 0))

    def _complete(self, index: QModelIndex) -> None:
        cursor = self.textCursor()
        cursor.setPosition(self._word_start, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(index.data(INSERTED))
        self._popup_away()

    def _popup_away(self) -> None:
        if popup := self.completer.popup():
            popup.hide()
