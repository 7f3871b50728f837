"""Setting the current model aside for comparison, under a name that says what is special about it."""

from collections.abc import Collection
from itertools import count

from PySide6.QtWidgets import QPushButton

from engine.formatting import listed, number
from engine.i18n import _, ngettext
from engine.model.model import Model
from engine.model.recipe import METHOD_NAMES
from gui.session import Kept, Session

MOST_LISTED = 2


class KeepButton(QPushButton):
    def __init__(self, session: Session) -> None:
        super().__init__(autoDefault=False)
        self._session = session
        self.clicked.connect(self._keep)

    def refresh(self) -> None:
        """A model waits for its validation, which is what a comparison rests on."""
        session, kept = self._session, already_kept(self._session)
        self.setText(_("Kept for comparison") if kept else _("Keep this model"))
        self.setEnabled(not kept and bool(session.assessment and (session.validation or session.validation_problem)))

    def _keep(self) -> None:
        session = self._session
        first = session.kept[0].fit.model if session.kept else None
        if session.fit:
            session.keep(with_current(session, describe(session.fit.model, first)))


def with_current(session: Session, name: str) -> tuple[Kept, ...]:
    """The kept models, and after them the current one if it is assessed and not among them."""
    if not (session.table and session.fit and session.assessment) or already_kept(session):
        return session.kept
    name = unique(name, [kept.name for kept in session.kept])
    return (*session.kept, Kept(name, session.fit, session.assessment, session.validation, session.table))


def already_kept(session: Session) -> bool:
    """With another cut-off it is still the same model; validated in another way it has other figures."""
    scheme = session.validation and session.validation.scheme
    return any(
        kept.assessment is session.assessment and (kept.validation and kept.validation.scheme) == scheme
        for kept in session.kept
    )


def unique(name: str, taken: Collection[str]) -> str:
    return next(free for copy in count(1) if (free := name if copy == 1 else f"{name} ({copy})") not in taken)


def describe(model: Model, first: Model | None) -> str:
    """Its predictors, as they differ from those of the `first` model kept, and whatever else is not the default."""
    recipe, training = model.recipe, model.training
    titles = {variable.name: variable.title for variable in model.variables}
    parts = _predictors(list(titles.values()), [variable.title for variable in first.variables] if first else [])
    if recipe.degree > 1:
        parts.append(_("degree {degree}").format(degree=recipe.degree))
    if curved := [titles[name] for name in recipe.splines if name in titles]:
        parts.append(_("splines for {names}").format(names=_briefly(curved)))
    parts += [f"{titles[one]} × {titles[other]}" for one, other in recipe.interactions if {one, other} <= set(titles)]
    if training.method != "maximum-likelihood":
        parts.append(_(METHOD_NAMES[training.method]) + f" λ = {number(training.strength, 3)}" * recipe.penalised)
    if first and first.outcome != model.outcome:
        parts.append(f"{model.outcome.title} = {listed(model.outcome.positive)}")
    return listed(parts) or _briefly(list(titles.values()))


def _predictors(titles: list[str], others: list[str]) -> list[str]:
    added, dropped = [name for name in titles if name not in others], [name for name in others if name not in titles]
    if not others or len(added) + len(dropped) > min(MOST_LISTED, len(titles) - 1):
        return [_briefly(titles)]
    changes = ((_("with {names}"), added), (_("without {names}"), dropped))
    return [text.format(names=listed(names)) for text, names in changes if names]


def _briefly(titles: list[str]) -> str:
    if len(titles) <= MOST_LISTED:
        return listed(titles)
    return ngettext("{count} predictor", "{count} predictors", len(titles)).format(count=len(titles))
