"""One gettext catalogue for the window, the command line, the report and the calculator."""

import gettext

from . import RESOURCES

LANGUAGES = {"en": "English", "zh_CN": "简体中文", "zh_TW": "繁體中文"}

_language = "en"
_catalogue = gettext.NullTranslations()


def set_language(code: str) -> None:
    global _language, _catalogue
    _language = code
    _catalogue = gettext.translation("logitdesk", RESOURCES / "locale", [code], fallback=True)


def language() -> str:
    return _language


def _(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a constant for translation; pass it through `_` where it is shown."""
    return message
