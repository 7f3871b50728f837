"""A model as one web page that works offline. Its script repeats the engine's parsing and arithmetic."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

from . import RESOURCES, __version__
from .calculator_data import calculator_data
from .cohort.inputs import Input
from .explain.about import about, model_title
from .explain.patient_text import choices_for, hint, risk_heading
from .files import replacing
from .formatting import threshold
from .i18n import _, language
from .model.findings import doubts
from .model.model import Model
from .model.prediction import GRAVE, disclaimer

TEMPLATES = RESOURCES / "templates"
PAGE_LANGUAGES = {"en": "en", "zh_CN": "zh-Hans", "zh_TW": "zh-Hant"}
SCRIPTS = ("parsing.js", "formulas.js", "scoring.js", "gaps.js", "results.js", "showing.js", "calculator.js")
MOST_BUTTONS = 6
LONGEST_IN_A_LIST = 24  # a phone's drop-down cuts longer categories short


def write_calculator(model: Model, path: Path) -> None:
    from jinja2 import Environment, StrictUndefined

    model.require_converged()
    template, style, *scripts = (
        (TEMPLATES / name).read_text(encoding="utf-8") for name in ("calculator.html", "calculator.css", *SCRIPTS)
    )
    script = "\n".join(scripts)
    page = (
        Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        .from_string(template)
        .render(
            language=PAGE_LANGUAGES[language()],
            policy=_policy(style, script),
            style=style,
            script=script,
            title=model_title(model),
            doubts=[(doubt.code == GRAVE, doubt.message) for doubt in doubts(model)],
            about=about(model),
            fields=list(map(_field, model.inputs)),
            labels=_labels(model),
            data=calculator_data(model),
        )
    )
    with replacing(path) as stream:
        # A browser drops a bare carriage return, and a category that had one would then match no level.
        stream.write(page.replace("\r", "&#13;").encode(errors="replace"))


def _policy(style: str, script: str) -> str:
    """The browser runs the page's own style and script, and may fetch or send nothing."""
    style_hash, script_hash = (b64encode(sha256(text.encode()).digest()).decode() for text in (style, script))
    return (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; "
        "form-action 'none'; base-uri 'none'"
    )


def _field(field: Input) -> dict[str, Any]:
    choices, second = choices_for(field), field.second_unit
    short = all(len(shown) <= LONGEST_IN_A_LIST for _text, shown in choices)
    return {
        "caption": field.bare_title if second else field.caption,
        "choices": choices,
        "listed": short and len(choices) > MOST_BUTTONS,
        "type": "date" if field.kind == "date" else "text",
        "hint": hint(field) if field.kind == "number" else "",
        "units": [(field.own_unit or _("usual unit"), hint(field)), (second.unit, hint(field, True))] if second else [],
        "unit_of": _("Unit of {field}").format(field=field.title),
        "unavailable": _("{field} is not available").format(field=field.title),
        # A phone's number pad has neither a minus sign nor "<".
        "keyboard": "decimal" if field.span and field.span.low >= 0 and not field.censored else "text",
    }


def _labels(model: Model) -> dict[str, str]:
    return {
        "title": _("Risk calculator"),
        "choose": _("Choose…"),
        "patient": _("Bed or label (optional)"),
        "unavailable": _("Not available"),
        "calculate": _("Calculate"),
        "confirm": _("The values are right: calculate"),
        "next": _("Next patient"),
        "copy": _("Copy"),
        "print": _("Print…"),
        "probability": risk_heading(model),
        "cutoff": _("Cut-off {cutoff}").format(cutoff=threshold(model.cutoff)),
        "values": _("Values"),
        "about": _("About this model"),
        "disclaimer": disclaimer(),
        "privacy": _("This page works offline. What you type is not stored or sent anywhere."),
        "no_script": _("This calculator needs JavaScript. Open the file in a web browser, not in a preview."),
        "maker": _("Made with LogitDesk {version}.").format(version=__version__),
    }
