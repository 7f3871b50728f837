"""One model of every kind, each as a colleague receives it, with patients that exercise it. The data is synthetic."""

from dataclasses import replace
from datetime import date, timedelta
from functools import cache

import numpy as np
import pandas as pd

from engine import api
from engine.cohort.cohort import Outcome, Variable
from engine.cohort.inputs import Input, SecondUnit, Span
from engine.model.assembly import points_model, published_model
from engine.model.origin import PointsScore, Publication
from engine.model.risk_groups import RiskGroup
from tests.engine.cohorts import RECORDED

GROUPS = (RiskGroup(0, "Low", "Go home."), RiskGroup(0.3, "High", "Admit <today>."))
EQUATION = "-4.2 + 0.05*age + 0.7*ln(marker) + 0.9*(stage = 'III')"
DEATH = Outcome("y", ("1",), ("0",), event_name="Death in hospital")
AGE, MARKER = Input("age", span=Span(30, 90)), Input("marker", unit="mmol/L", span=Span(0.2, 9))
MG_DL = (SecondUnit("marker", "mg/dL", 18),)

NAMES = ("age", "marker", "smoker", "stage", "born", "seen", "bp")
USUAL = dict(zip(NAMES, ("61.5", "2.25", "1", "II", "1960-02-29", "2021-03-01", "140/90"), strict=True))
PATIENTS = [
    USUAL | changes
    for changes in (
        {},
        {"age": "45", "marker": "0.8↑", "smoker": "0", "stage": "I", "bp": "118/70"},
        {"age": "50", "marker": "36 mg/dL", "stage": "III"},
        {"age": "104", "born": "1917-05-05"},
        {"marker": "?"},
        {"age": "?", "stage": "?", "born": "?"},
        {"marker": "160"},
        {"marker": "0", "born": "2020-12-01"},
        {"marker": "7O"},
    )
]


def clinic():
    frame = pd.read_csv(RECORDED / "clinic.csv")
    chance = np.random.default_rng(1)
    seen = [date(2020, 1, 1) + timedelta(int(days)) for days in chance.integers(0, 700, len(frame))]
    born = [day - timedelta(round(365.25 * age)) for day, age in zip(seen, frame.age, strict=True)]
    pressures = [f"{high}/{high - 45}" for high in chance.integers(100, 180, len(frame))]
    return frame.assign(born=list(map(str, born)), seen=list(map(str, seen)), bp=pressures)


def trained(frame=None, predictors="age,marker,smoker,stage", **options):
    frame = clinic() if frame is None else frame
    analysis = api.train(frame, outcome="y", predictors=predictors, as_is="all", folds=3, repeats=1, **options).analysis
    return analysis.model


def imputed():
    frame = clinic()
    frame.loc[::5, "marker"] = np.nan
    return trained(frame, imputations=5)


def derived():
    formulas = {
        "years": "years(born, seen)",
        "log marker": "ln(marker)",
        "systolic": "part(bp, 1)",
        "late": "stage = 'III' and smoker = 1",
        "band": "cut(age, 50, 65)",
    }
    return trained(predictors=list(formulas), derive=formulas)


def published():
    summands = [
        (Variable("age"), 0.05),
        (Variable("ln(marker)", formula="ln(marker)"), 0.7),
        (Variable("stage = 'III'", formula="stage = 'III'"), 0.9),
    ]
    stage = Input("stage", ("III",), kind="text")
    return published_model(DEATH, [AGE, MARKER, stage], -4.2, summands, Publication(EQUATION, "A made-up paper"))


def points():
    stage = Variable("stage", ("I", "II", "III"))
    items = [
        Variable("age band", ("<50", "50–<65", "≥65"), formula="cut(age, 50, 65)"),
        Variable("marker band", ("<2", "≥2"), formula="cut(marker, 2)"),
        stage,
    ]
    score = PointsScore(((0, 2, 3), (-1, 1), (0, 1, 4)), -2.5, 0.4)
    return points_model(DEATH, [AGE, MARKER, Input.of(stage)], items, score)


KINDS = {
    "fitted": lambda: trained(spline="age", interaction="age:stage", lambda_=0.1),
    "lasso": lambda: trained(penalty="lasso", lambda_=24),
    "imputed": imputed,
    "derived": derived,
    "published": published,
    "points": points,
    "entered": lambda: api.enter(EQUATION, values={"age": "30 to 90", "marker": "0.2 to 9", "stage": "I,II,III"}).model,
    "unranged": lambda: (
        api.enter(EQUATION.replace("ln(marker)", "marker"), values={"age": "30 to 90", "stage": "I,II,III"}).model
    ),
    "card": lambda: (
        api.points(clinic(), outcome="y", predictors=NAMES[:4], as_is="all", folds=3, repeats=1).model.model
    ),
}


@cache
def model_of_kind(kind):
    return replace(KINDS[kind](), title=f"The {kind} model", risk_groups=GROUPS, second_units=MG_DL)
