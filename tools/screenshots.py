"""Take the manual's pictures from the real window: xvfb-run python -m tools.screenshots"""

from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QDialog, QPushButton, QWidget

from benchmarks.driver import Driver
from engine import ROOT
from engine.i18n import LANGUAGES
from engine.reading.examples import EXAMPLES
from gui.theme import colours

EXAMS, CURVED, CLINIC = (example.path for example in EXAMPLES[:3])


def save(driver: Driver, name: str, widget: QWidget, beside: QWidget | None = None) -> None:
    driver.settle()
    driver.window.statusBar().summary.setText(driver.session.name)  # and not its folder
    picture = widget.grab().toImage()
    if beside:
        place = beside.rect().translated(picture.width() + 12, (picture.height() - beside.height()) // 2)
        picture = picture.copy(0, 0, place.right() + 12, picture.height())
        with QPainter(picture) as painter:
            painter.fillRect(widget.width(), 0, picture.width(), picture.height(), QColor(colours().border))
            painter.drawPixmap(place, beside.grab())
    picture.save(str(ROOT / "docs" / "images" / f"{name}.png"), quality=0)


def main(driver: Driver) -> None:
    window, session = driver.window, driver.session
    for language in reversed(LANGUAGES):
        window.prefer("language", language)
        session.close_document()
        driver.open(EXAMS)
        driver.train()
        window.new_patient()
        dialog = window.findChildren(QDialog)[-1]
        dialog.form.fields.show_texts(["62", "70"])
        dialog.form.calculate()
        save(driver, "main" if language == "en" else f"main.{language}", window, dialog)

    window.findChildren(QDialog)[-1].close()
    train = window.workspace.page("train")
    train.training.solver_toggle.click()
    for preset in ("80/20 test", "Plain descent", "TNC"):
        next(each for each in train.findChildren(QPushButton) if each.text() == preset).click()
        driver.settle()
    session.playback.seek(None)
    save(driver, "exercise", window)
    train.training.solver_toggle.click()
    session.close_document()

    driver.open(CURVED)
    driver.train()
    driver.change_recipe(degree=6)
    save(driver, "curved", train.plots)
    session.close_document()

    window.documents.open(CLINIC)
    driver.settle()
    preview = window.findChildren(QDialog, options=Qt.FindChildOption.FindDirectChildrenOnly)[-1]
    save(driver, "import", preview)
    preview.reject()
    window.documents.open_example(EXAMPLES[2])
    driver.settle()
    driver.train()
    for name, page, section in (
        ("performance", "check", ""),
        ("effects", "explain", ""),
        ("nomogram", "explain", "nomogram"),
    ):
        window.go_to(page, section)
        save(driver, name, window.workspace)

    session.change(note="Synthetic patients, for practice only.")
    session.open_model(session.analysis.model, CLINIC.with_suffix(".ldmodel"))
    form = window.workspace.page("patients").form
    form.fields.show_texts(["64", "4.1", "150", "28", "3", "Male", "Past", "No", "Typical angina"])
    form.calculate()
    save(driver, "bedside", window.pages)
    driver.close()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Driver(Path(folder)))
