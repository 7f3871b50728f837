"""Messages, questions and file choosers. None of them blocks: the answer comes to a callback."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QToolButton, QWidget

from engine.errors import Refusal
from engine.i18n import _
from gui.theme import icon
from gui.widgets.basics import button, column, label, literal, row, text_field

CHOOSER_ICONS = {
    "backButton": "back",
    "forwardButton": "forward",
    "toParentButton": "up",
    "newFolderButton": "new-folder",
    "listModeButton": "list",
    "detailModeButton": "data",
}
WARNING = QMessageBox.Icon.Warning
Answer = tuple[str, Callable[[], object] | None]  # a button's text and what it does; None backs out


def present(dialog: QDialog) -> None:
    """Show a dialog over its window, and delete it once it closes."""
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def tell(parent: QWidget, message: object, icon: QMessageBox.Icon = WARNING) -> None:
    ask(parent, str(message), (_("OK"), None), icon=icon)


def ask(parent: QWidget, message: str, *answers: Answer, icon: QMessageBox.Icon = QMessageBox.Icon.Question) -> None:
    """The first answer is the default."""
    box = QMessageBox(icon, "LogitDesk", message, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    for position, (text, action) in enumerate(answers):
        role = QMessageBox.ButtonRole.AcceptRole if action else QMessageBox.ButtonRole.RejectRole
        made = box.addButton(literal(text), role)
        if action:
            made.clicked.connect(lambda _checked=False, action=action: action())
        if not position:
            made.setProperty("role", "primary")
            box.style().polish(made)
            box.setDefaultButton(made)
    present(box)


def ask_for_text(parent: QWidget, title: str, question: str, text: str, entered: Callable[[str], object]) -> None:
    """If `entered` raises Refusal, the dialog stays open and says why."""

    def enter() -> None:
        try:
            entered(field.text().strip())
        except Refusal as refusal:
            problem.setText(str(refusal))
        else:
            dialog.accept()

    dialog, field = QDialog(parent), text_field(title, text=text)
    problem, done = label(role="error", wrap=True), button(_("OK"), enter, "primary")
    buttons = row(None, done, button(_("Cancel"), dialog.reject))
    dialog.setLayout(column(label(question, wrap=True), field, problem, buttons, margin=16))
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(420)
    done.setDefault(True)
    field.selectAll()
    present(dialog)


def choose_file(parent: QWidget, title: str, kinds: Mapping[str, str], chosen: Callable[[Path], object]) -> None:
    """`kinds` maps a description to its patterns, such as "*.csv *.txt"."""
    dialog = _file_dialog(parent, title, [f"{name} ({patterns})" for name, patterns in kinds.items()])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(lambda name: chosen(_remembered(Path(name))))
    present(dialog)


def choose_target(
    parent: QWidget, title: str, stem: str, kinds: Mapping[str, str], chosen: Callable[[Path, str], object]
) -> None:
    """`kinds` maps a description to its suffix, such as ".csv". `chosen` gets the path and the description."""
    filters = {f"{name} (*{suffix})": name for name, suffix in kinds.items()}
    dialog = _file_dialog(parent, title, list(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds.values())))
    dialog.selectFile(re.sub(r'[\\/:*?"<>|]', " ", stem) + next(iter(kinds.values())))  # it may be a model's title
    dialog.filterSelected.connect(lambda selected: dialog.setDefaultSuffix(kinds[filters[selected]]))

    def picked(name: str) -> None:
        path, kind = _remembered(Path(name)), filters[dialog.selectedNameFilter()]
        whole = path.with_name(path.name + kinds[kind])
        if path.suffix.lower() in kinds.values():
            chosen(path, kind)
        elif not whole.exists():
            chosen(whole, kind)
        else:
            question = _("{name} already exists. Replace it?").format(name=whole.name)
            ask(parent, question, (_("Cancel"), None), (_("Replace"), lambda: chosen(whole, kind)))

    dialog.fileSelected.connect(picked)
    present(dialog)


def choose_folder(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, [])
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.fileSelected.connect(lambda name: chosen(Path(name)))
    present(dialog)


def _file_dialog(parent: QWidget, title: str, filters: list[str]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(QSettings().value("folder", str(Path.home()))))
    dialog.setNameFilters(filters)
    # Where the system has no chooser, Qt's own stands in. It leaves these labels in English, and its arrows black.
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, _("Look in:"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, _("Kind of file:"))
    for name, picture in CHOOSER_ICONS.items():
        if tool := dialog.findChild(QToolButton, name):
            tool.setIcon(icon(picture))
    dialog.resize(760, 460)
    return dialog


def _remembered(path: Path) -> Path:
    QSettings().setValue("folder", str(path.parent))
    return path
