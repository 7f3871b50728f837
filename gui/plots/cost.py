"""The cost against the step, for this run and earlier ones."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.formatting import number
from engine.i18n import _
from gui.playback import Run
from gui.plots.items import DASHED, SOLID
from gui.plots.plot import Plot

MOST_POINTS = 150
LINEAR_UP_TO = 60  # steps; beyond it the axis is logarithmic, so that quick and slow solvers can share it
COST_CEILING = 3.0


def draw_costs(plot: Plot, runs: Sequence[Run], position: int | None) -> None:
    """The last run is the current one, and `position` its step on show."""
    curves = [_curve(run) for run in runs]
    longest = max(steps[-1] for steps, _costs in curves)

    def along(steps: Floats | float) -> Floats:
        return np.log10(1 + np.asarray(steps)) if longest > LINEAR_UP_TO else np.asarray(steps, dtype=float)

    for age, (run, (steps, costs)) in enumerate(reversed(list(zip(runs, curves, strict=True)))):
        colour, name = plot.theme.series[age % len(plot.theme.series)], _name(run, runs) if len(runs) > 1 else ""
        plot.line(along(steps), costs, colour, 1.3 if age else 2, DASHED if age else SOLID, name).setZValue(-age)
    step = runs[-1].trace.steps[-1 if position is None else position]
    plot.marks([along(step.iteration)], [min(step.cost, COST_CEILING)], plot.theme.accent)

    if longest > LINEAR_UP_TO:
        decades = int(np.log10(longest)) + 1
        ticks = [0, *(10**power for power in range(1, decades, 1 + decades // 6))]
    else:
        ticks = list(range(0, int(longest) + 1, 1 if longest <= 8 else 5 if longest <= 30 else 10))
    plot.x_axis.name_ticks([(float(along(tick)), f"{tick:,}") for tick in ticks])
    low, high = min(costs.min() for _steps, costs in curves), max(costs.max() for _steps, costs in curves)
    plot.set_axes("", _("Cost"), (0, float(along(max(longest, 1)))), (low, max(high, low + 1e-3)), padding=0.07)


def _curve(run: Run) -> tuple[Floats, Floats]:
    steps = run.trace.steps
    kept = [steps[int(at)] for at in np.unique(np.rint(np.geomspace(1, len(steps), MOST_POINTS) - 1))]
    return np.array([step.iteration for step in kept], float), np.minimum([step.cost for step in kept], COST_CEILING)


def _name(run: Run, runs: Sequence[Run]) -> str:
    """The solver, and whatever else differs between the runs."""
    recipe = run.recipe
    parts = [{"newton": _("Newton"), "gd": _("Descent"), "tnc": "TNC", "bfgs": "BFGS"}[recipe.solver]]
    details = {
        "alpha": f"α {number(recipe.alpha, 2)}" if recipe.alpha else "",
        "degree": _("degree {degree}").format(degree=recipe.degree),
        "strength": f"λ {number(recipe.strength, 2)}" if recipe.strength else "",
        "standardize": "" if recipe.standardize else _("raw"),
    }
    parts += [text for name, text in details.items() if len({getattr(each.recipe, name) for each in runs}) > 1]
    return " · ".join(filter(None, parts))
