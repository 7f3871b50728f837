"""The cost against the step, for this run and earlier ones; and the sigmoid."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.formatting import number, threshold
from engine.i18n import _
from engine.solvers.objective import logit, sigmoid
from gui.playback import Run
from gui.plots.items import DASHED
from gui.plots.plot import Plot
from gui.plots.series import look

MOST_POINTS = 300
LINEAR_UP_TO = 60  # steps; beyond it the axis is logarithmic, so that quick and slow solvers can share it
LINEAR_COSTS_UP_TO = 3.0  # likewise, so that a cost that runs away is seen to


def draw_costs(plot: Plot, runs: Sequence[Run], marked: tuple[int, float] | None) -> None:
    """`marked` is the step on show, and its cost."""
    curves = [_curve(run) for run in runs]
    longest = max(steps[-1] for steps, _costs in curves)
    low, high = min(costs.min() for _steps, costs in curves), max(costs.max() for _steps, costs in curves)
    log_steps, log_costs = longest > LINEAR_UP_TO, high > LINEAR_COSTS_UP_TO

    def along(steps: Floats | float) -> Floats:
        return np.log10(1 + np.asarray(steps)) if log_steps else np.asarray(steps, dtype=float)

    def up(costs: Floats | float) -> Floats:
        return np.log10(np.maximum(costs, 1e-3)) if log_costs else np.asarray(costs, dtype=float)

    for run, (steps, costs) in zip(runs, curves, strict=True):
        plot.line(along(steps), up(costs), *look(plot, run.number - 1, 1.8), run_name(run) if len(runs) > 1 else "")
    for run, (steps, costs) in zip(runs, curves, strict=True):
        if run.diverged:
            end = float(along(steps[-1])), float(up(costs.max())), _("Diverged")
            plot.words([end], plot.theme.poor, (1, 0), bold=True, backed=True)
    if marked:
        plot.marks([along(marked[0])], [up(marked[1])], plot.theme.text)

    if log_steps:
        decades = int(np.log10(longest)) + 1
        ticks = [0, *(10**power for power in range(1, decades, 1 + decades // 6))]
    else:
        ticks = list(range(0, int(longest) + 1, 1 if longest <= 8 else 5 if longest <= 30 else 10))
    plot.x_axis.name_ticks([(float(along(tick)), f"{tick:,}") for tick in ticks])
    bottom, top = float(up(low)), float(up(max(high, low + 1e-3)))
    if log_costs:
        bottom, top = np.floor(bottom), np.ceil(top)
        powers = np.arange(bottom, top + 1, 1 + (top - bottom) // 6)
        plot.y_axis.name_ticks([(power, number(10**power)) for power in powers])
    x_name = _("Steps (log scale)") if log_steps else _("Steps")
    y_name = _("Cost (log scale)") if log_costs else _("Cost")
    plot.set_axes(x_name, y_name, (0, float(along(max(longest, 1)))), (bottom, top), padding=0.07)


def run_name(run: Run) -> str:
    solver = {"newton": _("Newton"), "gd": _("Descent"), "tnc": "TNC", "bfgs": "BFGS"}[run.recipe.solver]
    return f"{run.number} {solver}"


def draw_sigmoid(plot: Plot, cutoff: float) -> None:
    reach = max(8.0, abs(float(logit(cutoff))) + 1)
    logits, crossing = np.linspace(-reach, reach, 200), float(logit(cutoff))
    plot.line(logits, sigmoid(logits), plot.theme.accent, name="h = 1 / (1 + exp(−z))")
    name = _("Cut-off {cutoff}").format(cutoff=threshold(cutoff))
    plot.line([-reach, crossing, crossing], [cutoff, cutoff, 0], plot.theme.muted, 1.2, DASHED, name)
    plot.in_percent(y=True)
    plot.set_axes("z = θᵀx (logit)", _("Predicted risk"), (-reach, reach), (0, 1))


def _curve(run: Run) -> tuple[Floats, Floats]:
    steps = run.trace.steps
    drawn = [steps[int(at)] for at in np.unique(np.rint(np.geomspace(1, len(steps), MOST_POINTS) - 1))]
    return np.array([step.iteration for step in drawn], float), np.array([step.cost for step in drawn])
