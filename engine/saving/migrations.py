"""From each released format to the next, on the plain JSON. A file keeps the choices that it was made with."""

from collections.abc import Callable
from typing import Any

Plain = dict[str, Any]
Migration = Callable[[Plain], Plain]


def _workflow_from_1(recipe: Plain, cutoff: Plain) -> Plain:
    return {
        "recipe": recipe | {"knots": 4},
        "cutoff": cutoff,
        "selection": {"chain": [], "p": None, "forced": []},
        "gaps": {"policy": "drop", "imputations": None},
    }


def _model_from_1(old: Plain) -> Plain:
    model = {key: value for key, value in old.items() if key not in ("recipe", "training", "domain")}
    origin = old["training"] | {
        "workflow": _workflow_from_1(old["recipe"], old["cutoff_rule"]),
        "patients": old["training"]["rows"],
        "candidate_terms": len(old["theta"]) - 1,
    }
    return model | {"origin": origin, "ranges": old["domain"], "asks_for_idle": True}


def _project_from_1(old: Plain) -> Plain:
    settings, name = old["settings"], "Model 1"
    spec = {key: settings[key] for key in ("scheme", "r_squared", "steps", "note")}
    spec["workflow"] = _workflow_from_1(settings["recipe"], settings["cutoff_rule"])
    return {
        "models": [{"name": name, "spec": spec, "roles": None}],
        "trained": old["model"] is not None,
        "saved_models": {name: _model_from_1(old["model"])} if old["model"] else {},
    }


# The first of each list takes version 1 to version 2.
MODEL: list[Migration] = [_model_from_1]
PROJECT: list[Migration] = [_project_from_1]
