"""The one way for a page to offer several sections: a row of tabs, each built when it is first looked at."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QTabBar, QTabWidget, QWidget

from engine.i18n import _
from gui.widgets.basics import column, literal

Section = tuple[str, str, Callable[[], QWidget]]  # an id, a title, and what makes its content


class Lazy(QWidget):
    """Its content is built on first use, which keeps opening a file quick. In the Tab key's order it follows `lead`."""

    def __init__(self, make: Callable[[], QWidget], lead: QWidget) -> None:
        super().__init__()
        self._make, self._lead, self._holder = make, lead, column()
        self._content: QWidget | None = None
        self.setLayout(self._holder)

    @property
    def content(self) -> QWidget:
        if self._content is None:
            self._content = self._make()
            self._holder.addWidget(self._content)
            self._content.show()
            self._order_tab_stops()
        return self._content

    def showEvent(self, event: QShowEvent) -> None:
        self.content.show()

    def _order_tab_stops(self) -> None:
        """Qt puts widgets that are made late at the very end of the Tab key's order."""
        inside = _in_reading_order(self)
        stops = [each for each in inside if each.focusPolicy() & Qt.FocusPolicy.TabFocus and not each.focusProxy()]
        for first, second in pairwise([self._lead, *stops]):
            self.setTabOrder(first, second)


def _in_reading_order(widget: QWidget) -> Iterator[QWidget]:
    """Everything inside it, apart from windows such as drop-down lists."""
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    if isinstance(widget, QSplitter):
        children.sort(key=widget.indexOf)
    elif isinstance(widget, QTabWidget):
        children.sort(key=lambda child: not isinstance(child, QTabBar))
    for child in children:
        if not child.isWindow():
            yield child
            yield from _in_reading_order(child)


class Sections(QTabWidget):
    def __init__(self, *sections: Section) -> None:
        super().__init__()
        self.tabBar().setAccessibleName(_("Sections"))
        self._holders: dict[str, Lazy] = {}
        for section in sections:
            self.add(*section)

    def add(self, section: str, title: str, make: Callable[[], QWidget]) -> None:
        self._holders[section] = Lazy(make, self.tabBar())
        self.addTab(self._holders[section], literal(title))

    @property
    def ids(self) -> list[str]:
        return list(self._holders)

    @property
    def current(self) -> str:
        return self.ids[self.currentIndex()]

    def content(self, section: str) -> QWidget:
        return self._holders[section].content

    def show_section(self, section: str) -> QWidget:
        self.setCurrentWidget(self._holders[section])
        return self.content(section)

    def offer(self, section: str, offered: bool) -> None:
        """A section that has nothing to say takes no room."""
        self.setTabVisible(self.ids.index(section), offered)
