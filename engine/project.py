"""A study: one table, the named models that are built from it, and their external validations."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import compress, count
from typing import Self

from .analysis import Analysis
from .errors import Refusal
from .evaluation.external_set import ExternalSet
from .formulas.columns import standalone
from .i18n import _
from .limits import MAX_TERMS
from .model.model import Model
from .spec import Spec
from .table.choices import with_outcome, with_predictors
from .table.names import distinct_names
from .table.table import Table


@dataclass(frozen=True)
class Roles:
    """The columns of a model that is not the current one. The current model's are marked in the table."""

    outcome: str | None
    predictors: tuple[str, ...]


@dataclass(frozen=True)
class NamedModel:
    name: str
    spec: Spec = field(default_factory=Spec)
    roles: Roles | None = None  # None for the current model


@dataclass(frozen=True, eq=False)
class Project:
    table: Table
    models: tuple[NamedModel, ...]  # exactly one of them is current
    trained: bool = False  # from the first Train on, every change refits
    saved_models: Mapping[str, Model] = field(default_factory=dict)  # by name, as the project's file holds them
    externals: tuple[ExternalSet, ...] = ()

    @classmethod
    def of(cls, table: Table, spec: Spec | None = None, trained: bool = False) -> Self:
        return cls(table, (NamedModel(_numbered(1), spec or Spec()),), trained)

    @property
    def current(self) -> NamedModel:
        return next(model for model in self.models if model.roles is None)

    @property
    def spec(self) -> Spec:
        return self.current.spec

    @property
    def names(self) -> list[str]:
        return [model.name for model in self.models]

    def analysis(self, name: str | None = None, earlier: Analysis | None = None) -> Analysis:
        """Of the model with this name, or else of the current one."""
        project = self if name is None else self.switched_to(name)
        analysis = Analysis(project.table, project.spec, earlier)
        if saved := self.saved_models.get(project.current.name):
            analysis.restore(saved)
        return analysis

    def model(self, name: str | None = None) -> Model:
        """Ready for patients. If it was saved before its validation had ended, that is done now."""
        if not self.trained:
            raise Refusal(_("This project holds no trained model."))
        analysis = self.analysis(name)
        saved = analysis.saved_model
        if saved and saved.track_record:
            return analysis.spec.signed(saved)
        return analysis.model

    def with_table(self, table: Table) -> Self:
        """A model loses the name that the user gave its event when its column, formula or value changes."""
        if table is self.table:
            return self
        models = tuple(
            replace(model, spec=replace(model.spec, event_name=""))
            if model.spec.event_name and _is_another_event(model.roles, self.table, table)
            else model
            for model in self.models
        )
        return replace(self, table=table, models=models, saved_models={})

    def with_spec(self, spec: Spec) -> Self:
        current, saved = self.current, dict(self.saved_models)
        if spec == current.spec:
            return self
        if not Analysis(self.table, spec, before := self.analysis()).shares(before, Analysis.validation):
            saved.pop(current.name, None)
        return replace(self._with_model(current.name, replace(current, spec=spec)), saved_models=saved)

    def switched_to(self, name: str) -> Self:
        """A column that has been deleted since drops out of the model."""
        wanted, table = self._named(name), self.table
        if wanted.roles is None:
            return self
        if wanted.roles != self._roles():
            position_of = {column.name: position for position, column in enumerate(table.columns)}
            if wanted.roles.outcome in position_of:
                table = with_outcome(table, position_of[wanted.roles.outcome])
            table = with_predictors(
                table, [position_of[name] for name in wanted.roles.predictors if name in position_of]
            )
        return replace(self._parked()._with_model(name, replace(wanted, roles=None)), table=table)

    def with_copy(self, name: str = "") -> Self:
        """A new current model that starts as a copy of this one."""
        free = next(each for each in map(_numbered, count(len(self.models) + 1)) if each not in self.names)
        copy = NamedModel(self._vacant(name or free), self.spec)
        return replace(self, models=(*self._parked().models, copy))

    def renamed(self, name: str, new_name: str) -> Self:
        if (new_name := new_name.strip()) == name:
            return self
        project = self._with_model(name, replace(self._named(name), name=self._vacant(new_name)))
        saved = {new_name if key == name else key: model for key, model in self.saved_models.items()}
        return replace(project, saved_models=saved)

    def without(self, name: str) -> Self:
        others = [other for other in self.names if other != self._named(name).name]
        if not others:
            raise Refusal(_("A project needs at least one model."))
        project = self.switched_to(others[-1]) if name == self.current.name else self
        saved = {key: model for key, model in self.saved_models.items() if key != name}
        return replace(project, models=tuple(each for each in project.models if each.name != name), saved_models=saved)

    def with_external(self, external: ExternalSet) -> Self:
        """It comes last, under a name of its own."""
        name = distinct_names([*(each.name for each in self.externals), external.name])[-1]
        return replace(self, externals=(*self.externals, replace(external, name=name)))

    def without_external(self, name: str) -> Self:
        return replace(self, externals=tuple(each for each in self.externals if each.name != name))

    def _roles(self) -> Roles:
        columns, outcome = self.table.columns, self.table.outcome
        predictors = tuple(columns[position].name for position in self.table.predictors)
        return Roles(None if outcome is None else columns[outcome].name, predictors)

    def _parked(self) -> Self:
        """With no current model."""
        return self._with_model(self.current.name, replace(self.current, roles=self._roles()))

    def _with_model(self, name: str, changed: NamedModel) -> Self:
        return replace(self, models=tuple(changed if model.name == name else model for model in self.models))

    def _named(self, name: str) -> NamedModel:
        if name not in self.names:
            message = _("There is no model “{name}”. The project's models are: {names}.")
            raise Refusal(message.format(name=name, names=", ".join(self.names)))
        return self.models[self.names.index(name)]

    def _vacant(self, name: str) -> str:
        if not name or name in self.names:
            raise Refusal(_("Each model needs a name of its own."))
        return name


def _is_another_event(roles: Roles | None, before: Table, after: Table) -> bool:
    was, now = (table.named(roles.outcome or "") if roles else table.outcome for table in (before, after))
    if was is None:
        return False
    if now is None or (was != now and before.columns[was].name != after.columns[now].name):
        return True
    old, new = before.columns[was], after.columns[now]
    if old.formula and new.formula and standalone(before, was) != standalone(after, now):
        return True
    if not (old.has_at_most(MAX_TERMS) and new.has_at_most(MAX_TERMS)):
        return False
    meanings = dict(zip(new.levels.keys, new.meanings, strict=True))
    return any(meanings.get(key) is False for key in compress(old.levels.keys, old.meanings))


def _numbered(number: int) -> str:
    return _("Model {number}").format(number=number)
