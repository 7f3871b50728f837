"""The .ldmodel file: versioned, readable JSON with a checksum and no patient rows."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .. import __version__
from ..design.terms import Factor
from ..errors import Refusal
from ..files import replacing
from ..i18n import _
from ..limits import MAX_DEGREE, MAX_TERMS
from .model import Model

SUFFIX = ".ldmodel"
FORMAT = "logitdesk-model"
VERSION = 1
MOST_BYTES = 200 * 1024**2  # well above a model at the limit on terms


def save_model(model: Model, path: Path) -> None:
    model.require_converged()
    content = seal(FORMAT, VERSION, to_plain(Model, model))
    with replacing(path) as stream:
        stream.write(content)


def load_model(path: Path) -> Model:
    try:
        with path.open("rb") as stream:
            content = stream.read(MOST_BYTES)
        return checked(from_plain(Model, unseal(content, FORMAT, VERSION, path.name)))
    except OSError as error:
        raise unreadable(path, error) from error
    except Refusal:
        raise
    except (ValueError, RecursionError) as error:
        raise damaged(path.name, error) from error


def seal(kind: str, version: int, content: object) -> bytes:
    document = {"format": kind, "version": version, "written_by": f"LogitDesk {__version__}"}
    document |= {"sha256": _checksum(content), "content": content}
    return json.dumps(document, ensure_ascii=False, indent=1, allow_nan=False).encode()


def unseal(sealed: bytes, kind: str, version: int, name: str) -> Any:
    """The content. One changed digit would be a wrong risk, so a checksum that does not match is damage."""
    document = json.loads(sealed)
    if not isinstance(document, dict) or document.get("format") != kind or type(document.get("version")) is not int:
        raise ValueError(_("LogitDesk did not write it, or it is another kind of file"))
    if document["version"] > version:
        raise Refusal(
            _("{name} was saved by a newer version of LogitDesk. Update LogitDesk to open it.").format(name=name)
        )
    if document.get("sha256") != _checksum(document.get("content")):
        raise ValueError(_("its contents have changed since it was saved"))
    return document.get("content")


def to_plain(kind: type, value: object) -> Any:
    return _adapter(kind).dump_python(value, mode="json")


def from_plain(kind: type, plain: object) -> Any:
    from pydantic import ValidationError

    try:
        return _adapter(kind).validate_python(plain)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise ValueError(_("the entry “{place}” is missing or invalid").format(place=place)) from error


def unreadable(path: Path, error: OSError) -> Refusal:
    return Refusal(_("Could not read {path}: {reason}.").format(path=path, reason=error.strerror or error))


def damaged(name: str, error: Exception) -> Refusal:
    reason = str(error)
    if isinstance(error, json.JSONDecodeError):
        reason = _("it breaks off or is garbled at line {line}").format(line=error.lineno)
    elif isinstance(error, UnicodeError):
        reason = _("it is not text")
    return Refusal(_("{name} is damaged and cannot be opened: {reason}.").format(name=name, reason=reason))


def checked(model: Model) -> Model:
    """The model, if its parts agree with one another."""
    design, domain, training = model.design, model.domain, model.training
    terms, count, continuous = len(design.terms), len(model.variables), len(domain.continuous)
    per_variable = (design.knots, design.centre, design.scale, domain.low, domain.lower_quartile, domain.typical)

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
        and all(len(part) == count for part in (*per_variable, domain.upper_quartile, domain.high, domain.two_valued))
        and 0 < terms == len(model.theta) == len(design.term_centre) == len(design.term_scale) <= MAX_TERMS + 1
        and model.covariance.shape == (terms, terms)
        and not design.terms[0]
        and all(0 < len(term) <= MAX_DEGREE and all(map(fits, term)) for term in design.terms[1:])
        and min(design.scale.min(), design.term_scale.min(), model.covariance.diagonal().min()) > 0
        and all(0 <= position < count for position in domain.continuous)
        and len(domain.mean) == continuous
        and domain.whitening.shape == ((continuous, continuous) if continuous else (0,))
        and len(training.profiles) in (0, len(design.to_own_units()[0]))
        and 0 < training.events < training.rows
        and 0 < model.cutoff < 1
        and all(0 < adjustment.prevalence < 1 for adjustment in model.adjustments)
        and all(profile is None or (profile.deviance or 0) >= 0 for profile in training.profiles)
        and bool((domain.low < domain.high).all())
    ):
        raise ValueError(_("its parts do not agree with one another"))
    return model


@cache
def _adapter(kind: type) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def _checksum(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
