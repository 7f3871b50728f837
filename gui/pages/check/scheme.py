"""The choice of how a model is validated."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.evaluation.scheme import Scheme, scheme_for
from engine.i18n import _
from engine.model.fitting import Fit
from gui.session import Session
from gui.widgets.basics import Choice, column, form, label
from gui.widgets.number_field import NumberField, whole
from gui.widgets.percent import share_of

KIND_OF_FIELD = {"resamples": "bootstrap", "folds": "folds", "repeats": "folds", "share": "holdout"}


class SchemeForm(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        kinds = [
            (None, _("Automatic")),
            ("bootstrap", _("Optimism bootstrap")),
            ("folds", _("Repeated k-fold")),
            ("holdout", _("Single split")),
        ]
        self._kind = Choice(_("Validation scheme"), kinds)
        self._kind.activated.connect(self._kind_chosen)
        names = {
            "resamples": _("Resamples"),
            "folds": _("Folds"),
            "repeats": _("Repeats"),
            "share": _("Held out (%)"),
            "seed": _("Seed"),
        }
        self._fields = {key: NumberField(name, partial(self._entered, key)) for key, name in names.items()}
        self._form = form((_("Scheme"), self._kind), *((names[key], field) for key, field in self._fields.items()))
        self._meaning = label(role="muted", wrap=True)
        for field in (self._kind, *self._fields.values()):
            field.setFixedWidth(190)
        self.setLayout(column(self._form, self._meaning))

    def show_scheme(self, fit: Fit) -> None:
        chosen = self._session.spec.scheme
        scheme = scheme_for(fit, chosen)
        self._kind.show_value(chosen and chosen.kind)
        for key, field in self._fields.items():
            self._form.setRowVisible(field, chosen is not None and KIND_OF_FIELD.get(key, scheme.kind) == scheme.kind)
            field.show_value(100 * scheme.share if key == "share" else getattr(scheme, key), 15)
        meanings = {
            "bootstrap": _("The model is rebuilt on resamples of the cohort, to measure how much it flatters itself."),
            "folds": _("Each part of the cohort is scored in turn by a model built on the other parts."),
            "holdout": _(
                "A model built on the rest scores the held-out patients, and the final model learns from everybody. "
                "With few patients this is imprecise."
            ),
        }
        self._meaning.setText(meanings[scheme.kind])

    def _kind_chosen(self) -> None:
        kind, model, scheme = self._kind.value, self._session.model, self._session.spec.scheme
        if kind is None:
            self._session.change(scheme=None)
        elif model:
            scheme = scheme or Scheme(seed=model.recipe.seed)
            self._session.change(scheme=replace(scheme, kind=kind))

    def _entered(self, key: str, value: float | None) -> None:
        if scheme := self._session.spec.scheme:
            changes: dict[str, Any] = {key: share_of(value) if key == "share" else whole(value)}
            self._session.change(scheme=replace(scheme, **changes))
