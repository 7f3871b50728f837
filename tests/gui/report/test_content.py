from hashlib import sha256

import numpy as np
import pandas as pd
import pytest

from gui.report.blocks import TALLEST_FIGURE, TEXT_WIDTH, Grid, Paragraph
from gui.report.content import compose
from gui.report.methods import limitations, methods
from gui.session import View
from tests.engine.cohorts import clinic, draw, logit_fit


def rows_of(report):
    return [row for block in report.blocks if isinstance(block, Grid) for row in block.rows]


def text_of(report):
    return "\n".join(block.lead + block.text for block in report.blocks if isinstance(block, Paragraph))


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        (
            {"reference": {"stage": "III"}},
            ["maximum likelihood", "stage = III.", "10 resamples", "fixed at 50%"],
            ["λ", "spline", "Firth", "afresh"],
        ),
        (
            {"degree": 3},
            ["degree 3, with cross terms, was used for age, marker.", "ridge", "λ was chosen afresh"],
            ["Wald"],
        ),
        ({"penalty": "lasso", "lambda_": 1000}, ["λ = 1000", "by the analyst", "kept 0 of 5"], ["ridge", "afresh"]),
        ({"penalty": "firth", "holdout": 0.25}, ["FLIC", "profile", "hold-out of 25%"], ["separated", "bootstrap"]),
        ({"spline": "age", "interaction": "age:stage"}, ["age entered as a restricted", "age × stage"], ["polynomial"]),
        ({"cutoff": "youden", "folds": 3}, ["Youden", "cut-off was chosen afresh", "3-fold"], ["fixed at"]),
    ],
)
def test_methods_say_what_was_done(analysed, options, said, unsaid):
    text = " ".join(methods(analysed(**options)))
    assert [phrase for phrase in said if phrase not in text] == []
    assert [phrase for phrase in unsaid if phrase in text] == []


def test_separation_is_a_method_and_a_limitation(analysed):
    frame = clinic().head(40)
    analysis = analysed(frame.assign(y=(frame.y | (frame.stage == "III")).astype(int)))
    assert "The data were separated" in methods(analysis)[1]
    assert any("separation" in text and "stage: III" in text for text in limitations(analysis))


def test_counts_odds_ratio_and_checksums(analysed, tmp_path):
    frame = clinic()[["age", "smoker", "y"]]
    frame.loc[:6, "age"] = np.nan
    rows, kept = rows_of(compose(analysed(frame), View())), frame.dropna()
    counts = dict(row for row in rows if len(row) == 2)
    assert [counts[name] for name in ("Rows in the table", "Left out for a missing value", "Patients analysed")] == [
        "300",
        "7",
        "293",
    ]
    assert counts["Without the disease"] == str((kept.y == 0).sum())
    odds = np.exp(logit_fit(kept[["age", "smoker"]], kept.y).params[2])
    assert next(row for row in rows if row[:2] == ("smoker", "1 vs 0"))[4].startswith(f"{odds:.2f}")
    assert counts["SHA-256 of the data as opened"] == sha256((tmp_path / "clinic.csv").read_bytes()).hexdigest()
    assert counts["SHA-256 of the values analysed"] == sha256(kept.to_numpy("<f8").T.tobytes()).hexdigest()


def test_cross_terms_explain_the_missing_nomogram(analysed):
    report = compose(analysed(degree=2, lambda_=1), View())
    assert "Nomogram" not in [picture.name for picture in report.pictures]
    assert "no nomogram can show it" in text_of(report)


@pytest.mark.parametrize(("width", "has_nomogram"), [(30, True), (50, False)])
def test_many_predictors_fit_the_page(analysed, width, has_nomogram):
    values, diseased = draw(400, width)
    frame = pd.DataFrame(values).add_prefix("a rather long name for measurement ").assign(y=diseased)
    report = compose(analysed(frame, lambda_=5), View())
    forests = [picture.drawing.keywords["effects"] for picture in report.pictures if picture.name == "Forest plot"]
    assert len(forests) > 1 and sum(map(len, forests)) == width
    assert all(each.on_page[0] < TEXT_WIDTH + 1 and each.on_page[1] < TALLEST_FIGURE + 1 for each in report.pictures)
    assert all(sum(block.widths) == pytest.approx(TEXT_WIDTH) for block in report.blocks if isinstance(block, Grid))
    assert ("Nomogram: too large" in text_of(report)) != has_nomogram
