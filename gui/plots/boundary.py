"""The boundary plot: patients over a model's risk."""

from collections.abc import Sequence

from engine.explain.contributions import value_text
from engine.formatting import listed, threshold
from engine.i18n import _
from engine.model.fitting import Fit
from engine.study.strength import strongest_first
from engine.table.names import sentences
from gui.playback import Run
from gui.plots.frame import Frame, frame_of
from gui.plots.items import Range
from gui.plots.patients import PatientLayer, cloud_of
from gui.plots.plot import Plot
from gui.plots.risk import Fitted, RiskLayer
from gui.session import View


def lay_out(plot: Plot, frame: Frame, ranges: tuple[Range, Range]) -> tuple[RiskLayer, PatientLayer]:
    variables = frame.cohort.variables
    y_name = _("Predicted risk") if frame.y is None else variables[frame.y].caption
    plot.in_percent(y=frame.y is None)
    plot.x_axis.name_ticks(frame.ticks(frame.x))
    plot.y_axis.name_ticks(frame.ticks(frame.y))
    plot.set_axes(variables[frame.x].caption, y_name, *ranges, padding=0)
    return RiskLayer(plot), PatientLayer(plot, frame)


def draw_frame(
    plot: Plot, frame: Frame, fitted: Fitted | None, ranges: tuple[Range, Range], runs: Sequence[Run] = ()
) -> None:
    risk, patients = lay_out(plot, frame, ranges)
    patients.show(frame, cloud_of(frame, ranges, plot.theme))
    risk.show(frame, fitted, ranges)
    risk.overlay(frame, runs, ranges)


def draw_boundary(plot: Plot, fit: Fit, view: View) -> None:
    frame = frame_of(fit.cohort, fit.model.training_range, view, strongest_first(fit))
    draw_frame(plot, frame, Fitted.of(fit.model), frame.ranges)


def held_values(frame: Frame) -> tuple[str, ...]:
    variables = frame.cohort.variables
    return tuple(f"{variables[j].title} = {value_text(variables[j], frame.held[j])}" for j in frame.others)


def slice_caution(frame: Frame) -> str:
    if not frame.unlike_patients:
        return ""
    return _("With these values held, most of this plane is unlike any patient. Do not judge the model by the dots.")


def boundary_caption(fit: Fit, view: View) -> str:
    frame = frame_of(fit.cohort, fit.model.training_range, view, strongest_first(fit))
    if frame.y is None:
        return _("The predicted risk, with its 95% band. Patients with the outcome lie along the top.")
    caption = _("On the line the predicted risk is {cutoff}; on its orange side the call is positive.")
    caption = caption.format(cutoff=threshold(fit.model.cutoff))
    if frame.others:
        held = _("Other predictors are held at: {values}.").format(values=listed(held_values(frame)))
        caption = sentences(caption, held)
    return sentences(caption, slice_caution(frame), dots_note(frame))


def dots_note(frame: Frame) -> str:
    notes = [_("Hollow symbols are the validation set; a cross marks a wrong call.")] if frame.held_out else []
    if frame.cohort.incomplete is not None and frame.dots.lacking:
        notes.append(_("Not drawn, for lack of a value: {count:,}.").format(count=frame.dots.lacking))
    return sentences(*notes)
