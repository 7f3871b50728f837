"""One gettext catalogue for the window, the command line, the report and the calculator."""

import gettext
import locale
import os
import re
import sys

from . import RESOURCES

LANGUAGES = {"en": "English", "zh_CN": "简体中文", "zh_TW": "繁體中文"}

_language = "en"
_catalogue = gettext.NullTranslations()


def set_language(code: str) -> None:
    global _language, _catalogue
    _language = code
    _catalogue = gettext.translation("logitdesk", RESOURCES / "locale", [code], fallback=True)


def closest_language(tag: str) -> str:
    """For a tag such as zh_HK.UTF-8 or zh-Hant-TW. The script decides, and failing that the region."""
    parts = re.split(r"[-_.@:]", tag.lower())
    if parts[0] != "zh":
        return "en"
    return "zh_TW" if "hans" not in parts and {"hant", "tw", "hk", "mo"}.intersection(parts[1:3]) else "zh_CN"


def system_language() -> str:
    if sys.platform == "win32":
        import ctypes

        return closest_language(locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), ""))
    tags = map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return closest_language(next(filter(None, tags), ""))


def language() -> str:
    return _language


def _(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a constant for translation; pass it through `_` where it is shown."""
    return message
