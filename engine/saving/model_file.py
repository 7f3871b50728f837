"""The .ldmodel file: versioned, readable JSON with a checksum and no patient rows."""

from pathlib import Path

import numpy as np

from ..design.terms import Factor
from ..errors import Refusal, unreadable
from ..files import replacing
from ..i18n import _
from ..limits import MAX_DEGREE, MAX_TERMS
from ..model.model import Model, Training
from ..model.origin import PointsScore
from ..model.risk_groups import checked_groups
from . import migrations
from .envelope import MOST_BYTES, damaged, seal, unseal
from .schema import from_plain, to_plain

SUFFIX = ".ldmodel"
FORMAT = "logitdesk-model"
VERSION = len(migrations.MODEL) + 1


def save_model(model: Model, path: Path) -> None:
    model.require_converged()
    content = seal(FORMAT, VERSION, to_plain(Model, model))
    with replacing(path) as stream:
        stream.write(content)


def load_model(path: Path) -> Model:
    try:
        with path.open("rb") as stream:
            content = stream.read(MOST_BYTES)
        return checked(from_plain(Model, unseal(content, FORMAT, migrations.MODEL, path.name)[0]))
    except OSError as error:
        raise unreadable(path, error) from error
    except Refusal:
        raise
    except (ValueError, RecursionError) as error:
        raise damaged(path.name, error) from error


def checked(model: Model) -> Model:
    """The model, if its parts agree with one another."""
    if not (
        _design_fits(model)
        and _ranges_fit(model)
        and _origin_fits(model)
        and _inputs_fit(model)
        and (model.joint is None or model.joint.suits(model.variables))
        and 0 < model.cutoff < 1
        and all(0 < adjustment.prevalence < 1 for adjustment in model.adjustments)
    ):
        raise ValueError(_("its parts do not agree with one another"))
    return model


def _design_fits(model: Model) -> bool:
    design, covariance = model.design, model.covariance
    terms, count = len(design.terms), len(model.variables)

    def fits(factor: Factor) -> bool:
        if not 0 <= factor.variable < count:
            return False
        levels, knots = model.variables[factor.variable].levels, design.knots[factor.variable]
        if factor.kind == "level":
            return 0 < factor.index < len(levels)
        if factor.kind == "spline":
            return not levels and 0 <= factor.index < len(knots) - 2 and bool((np.diff(knots) > 0).all())
        return not levels and 0 < factor.index <= MAX_DEGREE

    return bool(
        0 < count == len(design.knots) == len(design.centre) == len(design.scale)
        and 0 < terms == len(model.theta) == len(design.term_centre) == len(design.term_scale) <= MAX_TERMS + 1
        and not design.terms[0]
        and all(0 < len(term) <= MAX_DEGREE and all(map(fits, term)) for term in design.terms[1:])
        and min(design.scale.min(), design.term_scale.min()) > 0
        and (covariance is None or (covariance.shape == (terms, terms) and covariance.diagonal().min() >= 0))
    )


def _ranges_fit(model: Model) -> bool:
    if (ranges := model.ranges) is None:
        return model.fitted is None
    count, continuous = len(model.variables), len(ranges.continuous)
    per_variable = ranges.low, ranges.lower_quartile, ranges.typical, ranges.upper_quartile, ranges.high
    return (
        all(len(part) == count for part in (*per_variable, ranges.two_valued))
        and all(0 <= position < count for position in ranges.continuous)
        and len(ranges.mean) == continuous
        and ranges.whitening.shape == ((continuous, continuous) if continuous else (0,))
        and bool((ranges.low < ranges.high).all())
    )


def _origin_fits(model: Model) -> bool:
    origin = model.origin
    if isinstance(origin, PointsScore):
        return [len(row) for row in origin.points] == [len(variable.levels) or -1 for variable in model.variables]
    return not isinstance(origin, Training) or (
        model.covariance is not None
        and bool(model.covariance.diagonal().min() > 0)
        and len(origin.profiles) in (0, len(model.design.to_own_units()[0]))
        and 0 < origin.events < origin.rows
        and (
            not origin.pooling
            or (origin.pooling.imputations > 1 and origin.pooling.between.shape == model.covariance.shape)
        )
        and all(profile is None or (profile.deviance or 0) >= 0 for profile in origin.profiles)
    )


def _inputs_fit(model: Model) -> bool:
    try:
        inputs = {each.name: each for each in model.inputs_with_idle}
        groups = checked_groups(model.risk_groups)
    except KeyError, Refusal:
        return False
    plain = [each for each in model.variables if not model.is_derived(each)]
    return (
        groups == model.risk_groups
        and all(0 < unit.factor < np.inf for unit in model.second_units)
        and all(each.span is None or each.span.low < each.span.high for each in inputs.values())
        and all(len(each.codes) in (0, len(each.levels)) for each in inputs.values())
        and all(inputs[each.name].levels == each.levels for each in plain)
        and all(inputs[each.name].kind == ("category" if each.levels else "number") for each in plain)
    )
