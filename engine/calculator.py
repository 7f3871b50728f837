"""A model as one web page that works offline. Its script repeats the engine's parsing and arithmetic."""

from base64 import b64encode
from dataclasses import astuple
from hashlib import sha256
from pathlib import Path
from typing import Any

from . import RESOURCES, __version__
from .explain.about import about, what_it_predicts
from .explain.patient_text import call_text, out_of_hundred
from .files import replacing
from .formatting import number, span
from .i18n import _, language
from .model import prediction
from .model.findings import doubts
from .model.inference import Z
from .model.model import Model
from .table.numbers import NARROW
from .table.vocabulary import fold

TEMPLATES = RESOURCES / "templates"
PAGE_LANGUAGES = {"en": "en", "zh_CN": "zh-Hans", "zh_TW": "zh-Hant"}


def write_calculator(model: Model, path: Path) -> None:
    from jinja2 import Environment, StrictUndefined

    model.require_converged()
    template, style, *scripts = (
        (TEMPLATES / name).read_text(encoding="utf-8")
        for name in ("calculator.html", "calculator.css", "parsing.js", "scoring.js", "calculator.js")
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
            predicts=what_it_predicts(model),
            about=about(model),
            fields=[_field(model, position) for position in range(len(model.variables))],
            labels=_labels(),
            data={"model": _numbers(model), "words": _words(model), "narrow": NARROW},
        )
    )
    with replacing(path) as stream:
        stream.write(page.encode(errors="replace"))


def _policy(style: str, script: str) -> str:
    """The browser runs the page's own style and script, and may fetch or send nothing."""
    style_hash, script_hash = (b64encode(sha256(text.encode()).digest()).decode() for text in (style, script))
    return (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; "
        "form-action 'none'; base-uri 'none'"
    )


def _field(model: Model, position: int) -> dict[str, Any]:
    variable, training_range = model.variables[position], model.training_range
    low, high = float(training_range.low[position]), float(training_range.high[position])
    if training_range.two_valued[position]:
        hint = _("{first} or {second}").format(first=number(low, 5), second=number(high, 5))
    else:
        hint = span(low, high, lambda edge: number(edge, 5))
    return {
        "caption": variable.caption,
        "levels": variable.levels,
        "hint": _("Training range: {span}").format(span=hint),
        # A phone's number pad has neither a minus sign nor "<".
        "keyboard": "decimal" if low >= 0 and not variable.censored else "text",
    }


def _numbers(model: Model) -> dict[str, Any]:
    design, training_range = model.design, model.training_range
    return {
        "variables": [
            {
                "title": variable.title,
                "category": bool(variable.levels),
                "missing": [fold(text) for text in variable.missing],
                "censored": variable.censored,
                "centre": float(design.centre[position]),
                "scale": float(design.scale[position]),
                "knots": design.knots[position],
                "low": float(training_range.low[position]),
                "high": float(training_range.high[position]),
                "twoValued": training_range.two_valued[position],
                "outOfRange": prediction.out_of_range(variable, each).message if (each := model.span(position)) else "",
            }
            for position, variable in enumerate(model.variables)
        ],
        "terms": [[astuple(factor) for factor in term] for term in design.terms],
        "products": design.products,
        "termCentre": design.term_centre.tolist(),
        "termScale": design.term_scale.tolist(),
        "theta": model.theta.tolist(),
        "covariance": model.require_covariance().tolist(),
        "z": Z,
        "cutoff": model.cutoff,
        "continuous": training_range.continuous,
        "mean": training_range.mean.tolist(),
        "whitening": training_range.whitening.tolist(),
        "distanceLimit": training_range.distance_limit,
        "doubts": [doubt.message for doubt in doubts(model)],
    }


def _labels() -> dict[str, str]:
    return {
        "title": _("Risk calculator"),
        "choose": _("Choose…"),
        "calculate": _("Calculate"),
        "next": _("Next patient"),
        "probability": _("Probability of disease"),
        "about": _("About this model"),
        "disclaimer": prediction.disclaimer(),
        "privacy": _("This page works offline. What you type is not stored or sent anywhere."),
        "no_script": _("This calculator needs JavaScript. Open the file in a web browser, not in a preview."),
        "maker": _("Made with LogitDesk {version}.").format(version=__version__),
    }


def _words(model: Model) -> dict[str, str]:
    """The script fills their {fields}."""
    positive, negative = (call_text(prediction.Prediction(risk, risk, risk, model.cutoff, ())) for risk in (1, -1))
    return {
        "empty": _("{field} is empty. Enter a value."),
        "missing": _("{field}: “{text}” stands for “not measured” in this model. Enter a measured value."),
        "problem": _("{field}: {problem}"),
        "ambiguous": _("“{text}” could mean {whole} or {fraction}. Type the one you mean."),
        "notNumber": _("“{text}” is not a number."),
        "tooLarge": prediction.too_large(),
        "unusual": prediction.unusual_combination(),
        "interval": _("95% interval: {span}"),
        "span": _("{low} to {high}"),
        "positive": positive,
        "negative": negative,
        "few": out_of_hundred(0),
        "some": _("About {count} in 100 patients like this would have the disease."),
        "most": out_of_hundred(1),
    }
