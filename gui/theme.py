"""Colours, fonts and icons, light and dark."""

from contextvars import ContextVar
from dataclasses import asdict, dataclass, replace
from string import Template

from PySide6.QtCore import QByteArray
from PySide6.QtGui import QColor, QFont, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from engine import RESOURCES
from engine.i18n import language

ICONS = RESOURCES / "icons"
TEXT_PIXELS = 13
LATIN = ["Segoe UI", "Helvetica Neue", "Noto Sans", "DejaVu Sans"]
# Left to itself, font fallback picks Japanese forms of Chinese characters.
SIMPLIFIED = ["Microsoft YaHei UI", "Microsoft YaHei", "PingFang SC", "Noto Sans CJK SC", "WenQuanYi Micro Hei"]
TRADITIONAL = ["Microsoft JhengHei UI", "Microsoft JhengHei", "PingFang TC", "Noto Sans CJK TC"]


@dataclass(frozen=True)
class Colours:
    """The two outcomes are orange and blue, which stay apart in every common kind of colour blindness."""

    window: str = "#f1f4f6"
    surface: str = "#ffffff"
    raised: str = "#f6f8f9"
    border: str = "#d5dce1"
    grid: str = "#eaeef1"
    text: str = "#1c2730"
    muted: str = "#5a6873"
    disabled: str = "#9aa5ad"
    accent: str = "#0f766e"
    on_accent: str = "#ffffff"
    accent_soft: str = "#dcf0ed"
    disease: str = "#cc5500"
    healthy: str = "#0b6fb0"
    caution: str = "#8a5a00"
    caution_soft: str = "#fdf3dc"
    poor: str = "#b3261e"
    poor_soft: str = "#fce9e7"
    series: tuple[str, ...] = ("#0f766e", "#cc5500", "#0b6fb0", "#a8518a", "#a67c00", "#5a6873")


LIGHT = Colours()
DARK = replace(
    LIGHT,
    window="#161c21",
    surface="#1f272e",
    raised="#27313a",
    border="#3a4650",
    grid="#2b353e",
    text="#e6ebef",
    muted="#a2afb9",
    disabled="#66737d",
    accent="#3fc1b0",
    on_accent="#06231f",
    accent_soft="#1c423f",
    disease="#f5954a",
    healthy="#5cb3ee",
    caution="#ecc063",
    caution_soft="#3d3420",
    poor="#f59189",
    poor_soft="#472a29",
    series=("#3fc1b0", "#f5954a", "#5cb3ee", "#dd94c3", "#e3cd55", "#a2afb9"),
)

_current = LIGHT
preferred_families: ContextVar[tuple[str, ...]] = ContextVar("preferred_families", default=())  # of an exported figure


def colours() -> Colours:
    return _current


def font(pixels: int = TEXT_PIXELS, bold: bool = False) -> QFont:
    chosen = QFont()
    chinese = TRADITIONAL + SIMPLIFIED if language() == "zh_TW" else SIMPLIFIED + TRADITIONAL
    chosen.setFamilies([*preferred_families.get(), *LATIN, *chinese])
    chosen.setPixelSize(pixels)
    chosen.setBold(bold)
    return chosen


def icon(name: str, colour: str = "", checked: str = "") -> QIcon:
    drawing = (ICONS / f"{name}.svg").read_bytes()
    result = QIcon()
    for mode, state, stroke in (
        (QIcon.Mode.Normal, QIcon.State.Off, colour or _current.text),
        (QIcon.Mode.Normal, QIcon.State.On, checked),
        (QIcon.Mode.Disabled, QIcon.State.Off, _current.disabled),
    ):
        if stroke:
            picture = QPixmap()
            picture.loadFromData(QByteArray(drawing.replace(b"currentColor", stroke.encode())))
            result.addPixmap(picture, mode, state)
    return result


def grade_icon(grade: str) -> QIcon:
    strokes = {"good": _current.accent, "caution": _current.caution, "poor": _current.poor, "advice": _current.muted}
    return icon(grade, strokes[grade])


def apply_theme(application: QApplication, dark: bool) -> None:
    """Widgets take their colours as they are made, so the window is rebuilt after this."""
    global _current
    _current = DARK if dark else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor(_current.raised), QColor(_current.window))
    for roles, colour in (
        ((role.Base, role.ToolTipBase), _current.surface),
        ((role.AlternateBase,), _current.raised),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText, role.HighlightedText), _current.text),
        ((role.Highlight,), _current.accent_soft),
        ((role.Accent, role.Link), _current.accent),
        ((role.PlaceholderText,), _current.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(_current.disabled))
    style = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(
        style.substitute(asdict(_current), icons=ICONS.as_posix(), tick="dark" if dark else "light")
    )
    application.setFont(font())  # last, since a new style brings back Windows' own fonts for tables and menus
