"""The .ldmodel file: versioned, readable JSON with a checksum and no patient rows."""

from pathlib import Path

import numpy as np

from ..design.terms import Factor
from ..errors import Refusal
from ..files import replacing
from ..i18n import _
from ..limits import MAX_DEGREE, MAX_TERMS
from ..model.model import Model
from . import migrations
from .envelope import MOST_BYTES, damaged, from_plain, seal, to_plain, unreadable, unseal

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
    design, training_range, training = model.design, model.training_range, model.training
    terms, count, continuous = len(design.terms), len(model.variables), len(training_range.continuous)
    per_variable = (
        design.knots,
        design.centre,
        design.scale,
        training_range.low,
        training_range.lower_quartile,
        training_range.typical,
    )

    def fits(factor: Factor) -> bool:
        if not 0 <= factor.variable < count:
            return False
        levels, knots = model.variables[factor.variable].levels, design.knots[factor.variable]
        if factor.kind == "level":
            return 0 < factor.index < len(levels)
        if factor.kind == "spline":
            return not levels and 0 <= factor.index < len(knots) - 2 and bool((np.diff(knots) > 0).all())
        return not levels and 0 < factor.index <= MAX_DEGREE

    if not (
        count > 0
        and all(
            len(part) == count
            for part in (*per_variable, training_range.upper_quartile, training_range.high, training_range.two_valued)
        )
        and 0 < terms == len(model.theta) == len(design.term_centre) == len(design.term_scale) <= MAX_TERMS + 1
        and model.covariance.shape == (terms, terms)
        and not design.terms[0]
        and all(0 < len(term) <= MAX_DEGREE and all(map(fits, term)) for term in design.terms[1:])
        and min(design.scale.min(), design.term_scale.min(), model.covariance.diagonal().min()) > 0
        and all(0 <= position < count for position in training_range.continuous)
        and len(training_range.mean) == continuous
        and training_range.whitening.shape == ((continuous, continuous) if continuous else (0,))
        and len(training.profiles) in (0, len(design.to_own_units()[0]))
        and 0 < training.events < training.rows
        and 0 < model.cutoff < 1
        and all(0 < adjustment.prevalence < 1 for adjustment in model.adjustments)
        and all(profile is None or (profile.deviance or 0) >= 0 for profile in training.profiles)
        and bool((training_range.low < training_range.high).all())
    ):
        raise ValueError(_("its parts do not agree with one another"))
    return model
