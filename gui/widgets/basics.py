"""Labels, buttons and layouts. Qt reads `<` as HTML and `&` as a shortcut; what is made here does neither."""

import re
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QKeyEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gui.theme import colours, icon

LONGEST_WITH_UNIT = 26  # letters

Part = QWidget | QLayout | None  # None is a stretch


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Roles are styled in resources/style.qss: title, heading, strong, muted, figure, formula, error."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def pressed_by_enter(widget: QWidget | None, event: QKeyEvent) -> bool:
    """Left to itself, Qt gives Enter to a dialog's default button, or to nothing, and not to the one in focus."""
    if not (isinstance(widget, QAbstractButton) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
        return False
    if isinstance(widget, QToolButton) and widget.popupMode() == QToolButton.ToolButtonPopupMode.InstantPopup:
        widget.showMenu()
    else:
        widget.click()
    return True


class _PushButton(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not pressed_by_enter(self, event):
            super().keyPressEvent(event)


class _ToolButton(QToolButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not pressed_by_enter(self, event):
            super().keyPressEvent(event)


def button(text: str, clicked: Callable[[], object], role: str = "") -> QPushButton:
    """Roles: primary, link, chip, verdict."""
    made = _PushButton(literal(text), autoDefault=False)
    made.setProperty("role", role)
    made.clicked.connect(clicked)
    return made


def icon_button(name: str, purpose: str, clicked: Callable[[], object] | None = None) -> QToolButton:
    made = with_name(_ToolButton(), purpose)
    made.setToolTip(tip(purpose))
    made.setIconSize(QSize(16, 16))
    made.setIcon(icon(name, colours().muted))
    if clicked:
        made.clicked.connect(clicked)
    return made


def text_field(name: str, placeholder: str = "", text: str = "") -> QLineEdit:
    return with_name(QLineEdit(text, placeholderText=placeholder), name)


def with_name[Widget: QWidget](widget: Widget, name: str) -> Widget:
    """The name that a screen reader gives it."""
    widget.setAccessibleName(name)
    return widget


def literal(text: str) -> str:
    """For a menu, tab, button or check box."""
    return text.replace("&", "&&")


def compact(title: str) -> str:
    """For a narrow place. A name so long that it would be cut short needs the room more than its unit does."""
    return title if len(title) <= LONGEST_WITH_UNIT else re.sub(r"(?<=.)\s*[(（][^()（）]*[)）]$", "", title)


def tip(text: str) -> str:
    """For a tool tip."""
    return f"<qt>{escape(text)}</qt>" if text else ""


def row(*parts: Part, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def _filled[Box: QBoxLayout](box: Box, parts: Iterable[Part], spacing: int, margin: int) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def form(*rows: tuple[str, QWidget | QLayout]) -> QFormLayout:
    made = QFormLayout(horizontalSpacing=10, verticalSpacing=6)
    made.setContentsMargins(0, 0, 0, 0)
    made.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in rows:
        made.addRow(label(name), field)
    return made


def holding(layout: QLayout, role: str = "page") -> QFrame:
    """A widget around a layout. The role "card" gives it a surface and a border."""
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(holding(layout))
    return area


def empty(layout: QLayout) -> None:
    while layout.count() and (item := layout.takeAt(0)):  # a form warns if it is asked for what it lacks
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            empty(inner)
            inner.deleteLater()


def restyle(widget: QWidget, **properties: object) -> None:
    """Set properties that the style sheet selects on."""
    for name, value in properties.items():
        if widget.property(name) != value:
            widget.setProperty(name, value)
            widget.style().polish(widget)


class Elided(QLabel):
    """One line that ends in … where there is no room for all of it."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Choice(QComboBox):
    """A drop-down of values. Connect `activated`, which only the user's own choice emits."""

    def __init__(self, name: str, options: Iterable[tuple[Any, str]] = (), letters: int = 8) -> None:
        super().__init__(maxVisibleItems=16)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self._values: list[Any] = []
        self.offer(options)

    def offer(self, options: Iterable[tuple[Any, str]]) -> None:
        pairs = list(options)
        self._values, texts = [value for value, _text in pairs], [text for _value, text in pairs]
        if texts != [self.itemText(index) for index in range(self.count())]:
            self.clear()
            self.addItems(texts)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def show_value(self, value: object) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would clip a long name, and with it the end that tells it from the next."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        box, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room, metrics = self.style().subControlRect(box, option, field, self).width(), self.fontMetrics()
        if metrics.horizontalAdvance(self.currentText()) <= room:
            super().paintEvent(event)
            return
        option.currentText = metrics.elidedText(compact(self.currentText()), Qt.TextElideMode.ElideMiddle, room - 2)
        with QPainter(self) as painter:
            self.style().drawComplexControl(box, option, painter, self)
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling a page past a drop-down must not change a model or a patient.
        event.ignore()


class Slider(QSlider):
    """`moved` hears of the user's changes only."""

    def __init__(self, name: str, low: int, high: int, moved: Callable[[int], object]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setRange(low, high)
        self.setPageStep(10 if high - low > 20 else 1)
        self.valueChanged.connect(moved)

    def show_value(self, value: int, high: int | None = None) -> None:
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setMaximum(self.maximum() if high is None else high)
            self.setValue(value)
            self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def fold_toggle(title: str) -> QToolButton:
    toggle = _ToolButton()
    toggle.setText(literal(title))
    toggle.setCheckable(True)
    arrows = icon("folded", colours().muted)
    arrows.addPixmap(icon("unfolded", colours().accent).pixmap(72), QIcon.Mode.Normal, QIcon.State.On)
    toggle.setIcon(arrows)
    toggle.setIconSize(QSize(12, 12))
    toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    toggle.setProperty("role", "fold")
    return toggle


class Fold(QWidget):
    """Expert controls, one click away."""

    def __init__(self, title: str, content: QLayout) -> None:
        super().__init__()
        self.toggle, self.content = fold_toggle(title), holding(content)
        self.toggle.toggled.connect(self.content.setVisible)
        self.setLayout(column(self.toggle, self.content, spacing=4))
        self.content.hide()
