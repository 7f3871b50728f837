"""A model and its messages, as the calculator's script reads them."""

from collections.abc import Sequence
from dataclasses import astuple
from math import isinf
from typing import Any

from .cohort.cohort import Variable
from .cohort.inputs import Input, Span, is_stock_gap
from .cohort.typed import GAP_MARKS, YES_OR_NO, unit_factors
from .explain import patient_text
from .explain.contributions import MOST_SHOWN, NO_CHANGE, Influence, typical_patient_text
from .formulas.dates import format_date, readings
from .formulas.parsing import parse
from .formulas.syntax import as_json
from .i18n import _
from .model import prediction, results
from .model.derived import formula_uses
from .model.findings import doubts
from .model.inference import Z
from .model.lacking import for_calculator
from .model.model import Model
from .model.origin import PointsScore
from .model.unranged import guard_for_calculator
from .table.missing import missing_ranges, numeric_codes
from .table.numbers import NARROW, read_censored, read_number
from .table.vocabulary import tidy

Data = dict[str, Any]


def calculator_data(model: Model) -> Data:
    return {"model": _model(model), "guard": guard_for_calculator(model), "words": _words(model), "narrow": NARROW}


def _model(model: Model) -> Data:
    design, ranges = model.design, model.ranges and model.ranges.ignoring(model.idle)
    spans = {at: span for at, _variable, span in results.derived_spans(model)}
    return {
        "inputs": [_input(model, field) for field in model.inputs],
        "variables": [_variable(model, position, spans.get(position)) for position in range(len(model.variables))],
        "terms": [[astuple(factor) for factor in term] for term in design.terms],
        "products": design.products,
        "termCentre": design.term_centre.tolist(),
        "termScale": design.term_scale.tolist(),
        "theta": model.theta.tolist(),
        "covariance": None if model.covariance is None else model.covariance.tolist(),
        "joint": for_calculator(model),
        "z": Z,
        "cutoff": model.cutoff,
        "combination": {
            "continuous": ranges.continuous if ranges else [],
            "mean": ranges.mean.tolist() if ranges else [],
            "whitening": ranges.whitening.tolist() if ranges else [],
            "limit": ranges.distance_limit if ranges else 0,
        },
        "points": model.origin.points if isinstance(model.origin, PointsScore) else None,
        "groups": [
            {"start": group.start, "name": patient_text.group_text(group), "advice": group.advice}
            for group in model.risk_groups
        ],
        "doubts": [{"grave": doubt.code == prediction.GRAVE, "message": doubt.message} for doubt in doubts(model)],
        "matters": results.MATTERS,
        "noChange": NO_CHANGE,
        "mostInfluences": MOST_SHOWN,
        "barEnds": patient_text.BAR_ENDS,
    }


def _input(model: Model, field: Input) -> Data:
    sought = field.kind == "text" and field.levels
    return {
        "name": field.name,
        "title": field.title,
        "kind": field.kind,
        "unit": field.unit,
        "levels": field.levels,
        "codes": field.codes,
        "choices": patient_text.choices_for(field),
        "missing": _missing(field.missing),
        "gapTexts": _gap_texts(field),
        "censored": field.censored,
        "answers": list(YES_OR_NO.items()) if field.is_yes_or_no else [],
        "units": list(unit_factors(field).items()),
        "secondUnit": field.second_unit and field.second_unit.unit,
        "span": _span(field, field.span),
        "needed": results.missing_text(model, field),
        "imputed": results.imputed_text(field),
        "otherText": results.other_text(field) if sought else None,
    }


def _variable(model: Model, position: int, span: Span | None) -> Data:
    design, variable = model.design, model.variables[position]
    data = {
        "title": variable.title,
        "unit": variable.unit,
        "levels": variable.levels,
        "centre": float(design.centre[position]),
        "scale": float(design.scale[position]),
        "knots": design.knots[position],
        "idle": position in model.idle,
        "typical": float(model.ranges.typical[position]) if model.ranges else 0,
        "inputs": results.positions_of_inputs(model, variable),
        "span": _span(variable, span),
        "mostUseful": results.most_useful_text(variable),
    }
    if position in model.idle or not model.is_derived(variable):
        return data
    formula = parse(variable.formula)
    uses = formula_uses(formula, model.inputs)
    return data | {
        "formula": as_json(formula.tree),
        "readsAsNumber": [name for name, use in uses.items() if use == "number"],
        "spellings": [(text, variable.position(text)) for text in (*variable.levels, *dict(variable.aliases)) if text],
        "missing": _missing(variable.missing),
        "undefined": results.undefined_text(model, variable),
        "unseen": results.unseen_text(model, variable),
    }


def _span(variable: Variable, span: Span | None) -> Data | None:
    if span is None:
        return None
    return {
        "low": span.low,
        "high": span.high,
        "twoValued": span.two_valued,
        "plausible": span.plausible,
        "outside": prediction.out_of_range(variable, span).message,
        "far": results.far_out(variable, span).message,
    }


def _missing(missing: Sequence[str]) -> Data:
    """Numbers alone: an older model may hold stray text from a cell, which no field would read as a number anyway."""
    return {
        "codes": [code for text in numeric_codes(missing) if (code := read_number(text)) is not None],
        "ranges": [[None if isinf(end) else end for end in ends] for ends in missing_ranges(missing)],
    }


def _gap_texts(field: Input) -> list[str]:
    """What else the field refuses as a code for missing, picked so as to leave out any stray text."""
    if field.kind == "date":
        return [text for text in field.missing if text == format_date(readings(text)[0])]
    declared = {tidy(text) for text in field.missing if is_stock_gap(text) or read_censored(text, "limit") is not None}
    return sorted(declared | GAP_MARKS if field.kind == "text" else declared)


def _words(model: Model) -> Data:
    """The script fills their {fields}."""
    calls = [prediction.Prediction(risk, None, None, model.cutoff, ()) for risk in (1, -1)]
    event = model.outcome.event
    return {
        "empty": _("{field} is empty. Enter a value."),
        "missing": _("{field}: “{text}” is a code for a missing value in this model. Enter a measured value."),
        "code": _("“{text}” is a code for a missing value."),
        "problem": _("{field}: {problem}"),
        "ambiguous": _("“{text}” could mean {whole} or {fraction}. Type the one you mean."),
        "notNumber": _("“{text}” is not a number."),
        "notDate": _("“{text}” is not a date such as 2020-01-31."),
        "tooLarge": prediction.too_large(),
        "unusual": prediction.unusual_combination(),
        "closeCall": prediction.close_call(),
        "other": results.other(),
        "unconfirmed": _("No probability is given until you correct the marked values or confirm them."),
        "interval": _("95% interval: {span}"),
        "noInterval": patient_text.interval_text(calls[0]),
        "span": _("{low} to {high}"),
        "total": _("Total points: {points}"),
        "points": _("Points"),
        "pointsItem": patient_text.POINTS_ITEM,
        "positive": patient_text.call_text(calls[0]),
        "negative": patient_text.call_text(calls[1]),
        "event": event,
        "few": _("{event}: fewer than 1 in 100 patients like this."),
        "some": _("{event}: about {count} in 100 patients like this."),
        "most": _("{event}: more than 99 in 100 patients like this."),
        "typical": typical_patient_text(model) if model.fitted else "",
        "directions": [Influence("", change).direction for change in (-1, 0, 1)],
        "unavailable": _("Not available"),
        "date": _("Date: {date}"),
        "patient": _("Patient: {label}"),
        "copied": _("Copied"),
    }
