"""What a report is of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from engine.analysis import Analysis
from engine.project import Project
from gui.session import Session, View


@dataclass(frozen=True, eq=False)
class Subject:
    """One model of a project, with the project's other models and external validations."""

    project: Project
    name: str
    analyses: Mapping[str, Analysis]  # of every model, by name
    view: View = field(default_factory=View)

    @classmethod
    def of(cls, project: Project) -> Self:
        return cls(project, project.current.name, {name: project.analysis(name) for name in project.names})

    @classmethod
    def in_window(cls, session: Session, name: str = "") -> Self:
        """It shares the window's results, so nothing is worked out twice. The default is the current model."""
        project = session.project
        assert project
        analyses = {each: session.analysis_of(each) for each in project.names}
        name = name if name in analyses else project.current.name
        return cls(project, name, analyses, session.view if name == project.current.name else View())

    @property
    def analysis(self) -> Analysis:
        return self.analyses[self.name]
