"""The language and the theme: the user's choice, or else the system's."""

from PySide6.QtCore import QLibraryInfo, QLocale, QSettings, Qt, QTranslator
from PySide6.QtWidgets import QApplication

from engine.i18n import LANGUAGES, closest_language, set_language
from gui.theme import apply_theme


def apply_preferences(language: str | None = None) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    chosen = language or str(QSettings().value("language", ""))
    if chosen not in LANGUAGES:
        chosen = closest_language(QLocale.system().uiLanguages()[0])
    set_language(chosen)
    # Qt's own words: its file chooser, print dialog and text fields' menus.
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    if translator.load(f"qtbase_{chosen}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        application.installTranslator(translator)

    hints, theme = application.styleHints(), str(QSettings().value("theme", ""))
    hints.setColorScheme(
        {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}.get(theme, Qt.ColorScheme.Unknown)
    )
    apply_theme(application, dark=theme == "dark" or (not theme and hints.colorScheme() == Qt.ColorScheme.Dark))
