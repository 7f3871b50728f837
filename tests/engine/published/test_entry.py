import math

import numpy as np
import pytest

from engine.errors import Refusal
from engine.model.findings import doubts
from engine.model.results import predict_typed
from engine.published.entry import entered_model, example_text
from engine.saving.model_file import load_model, save_model

SUM = "-4.2 + 0.05*age + 0.17*ldl"
LOGIT = -4.2 + 0.05 * 55 + 0.17 * 6
TABLE = "Variable\tB\tSE\tOR (95% CI)\nConstant\t−4.2\t0.5\t\n"
TABLE += "age\t0.05\t0.01\t1.05 (1.03–1.07)\nldl\t0.17\t0.05\t1.19 (1.07–1.31)"


def logit_for(model, *texts):
    risk = predict_typed(model, texts).probability
    return math.log(risk / (1 - risk))


@pytest.mark.parametrize(
    "printed",
    [
        SUM,
        "logit(P) = −4.2 + 0.05 × age + 0.17 × LDL-C",
        "Logit P＝－4．2＋0．05×年龄（岁）＋0．17×低密度脂蛋白（mmol/L）。",
        "ln[P/(1−P)] = –4·2 + 0·05 age + 0·17 LDL cholesterol",
        "logit(P) = ln(P/(1-P)) = -4.2 + 0.05X₁ + 0.17X₂",
        "log odds = (0.05 x age) + [0.17 x ldl] − 4.2",
        "LP = age × 5×10⁻² + ldl·0.17 - 4.2",
        "-4.2\n+ 0.05 * age\n+ 0.17 * [IL-6]",
        "-4.2 + 0.5 × age (per 10 years) + 0.17(max heart rate)",
        "-1.7 + 0.5 × (age − 50)/10 + 0.17 ldl",
        f"P = 1/(1 + exp(−({SUM})))",
        f"P = 1/{{1 + exp[−({SUM})]}}",
        "Risk = 1/(1+e^(4.2 - 0.05 age - 0.17 ldl))",
        f"1/(1+e^-({SUM}))",
        f"P = exp({SUM}) / (1 + exp({SUM}))",
        f"P=e^x/(1+e^x)，其中x={SUM}",
        f"P = ex/(1 + ex), x = {SUM}",
        "P = 1/(1 + e^z), where z = 4.2 - 0.05 age - 0.17 ldl",
        TABLE,
        TABLE.replace("\t", " | "),
        "变量\tβ\tOR值\n年龄（岁）\t0.050\t1.051\nIL-6\t0.170\t1.185\n常量\t-4.200\t0.015",
        "Variable B SE Wald P OR 95% CI\nAge 0.05 0.01 25.0 <0.001 1.05 1.03–1.07\n"
        "CA 0.17 0.05 11.6 0.001 1.19 1.07–1.31\nConstant −4.2 0.5 70.6 <0.001",
        "            Estimate Std. Error\n(Intercept) -4.20000    0.50000\nage          0.05  0.01\nldl 0.17 0.05",
        "term,estimate\n(Intercept),-4.2\nage,0.05\nldl,0.17",
        "Predictor    Coefficient\nAge, per 10 years    0.5\nLDL (mmol/L)    0.17\nIntercept    -4.2",
        f"Factor\tAdjusted OR (95% CI)\nage\t{math.exp(0.05)}\nldl\t{math.exp(0.17)}\nIntercept\t-4.2",
        f"\tOR\nage\t{math.exp(0.05)}\nldl\t{math.exp(0.17)}\nBaseline odds\t{math.exp(-4.2)}",
    ],
)
def test_every_way_of_printing_one_model_gives_its_risk(printed):
    model = entered_model(printed)
    assert logit_for(model, "55", "6") == pytest.approx(LOGIT)
    assert logit_for(entered_model(model.origin.equation), "55", "6") == pytest.approx(LOGIT)


@pytest.mark.parametrize(
    ("printed", "reason"),
    [
        (f"P = {SUM}", "log odds"),
        (f"Score = {SUM}", "log odds"),
        (f"logit(1 - P) = {SUM}", "log odds"),
        ("\tStep\tB\nIntercept\t\t-4.2\nage\tper 10 years\t0.5", "may change"),
        ("\tB\nIntercept\t-4.2\n50-59\t0.5", "Write a category"),
        (f"z = {SUM}", "log odds"),
        (f"P = 1 - 0.9^exp({SUM})", "log odds"),
        (f"1 - 0.9^exp({SUM})", "no coefficient"),
        ("0.05*age + 0.17*ldl", "intercept"),
        ("-4.2 + 0.5E2 + 0.1*age + 0.3", "multiply nothing"),
        ("-4.2 + 0.3 × IL-6", "subtraction"),
        ("-4.2 + 0.3 × ln(CA19-9)", "subtraction"),
        ("-4.2 + 0.3 × log(crp)", "log10"),
        ("-4.2 + 0.3 × lg crp", "log10"),
        ("-4.2 + 0,3 × age", "does not belong"),
        ("-4.2 + 0.3 × sex (male)", "not clear"),
        ("-4.2 + 0.3 × sex (M/F)", "not clear"),
        ("-4.2 + 0.3 × side (left/right)", "not clear"),
        ("-4.2 + 0.3 × age (per SD)", "not clear"),
        ("-4.2 + 0.3 × age ≥ 65 + 0.1 × ldl", "brackets"),
        ("-4.2 + 0.3 × age + ldl", "no coefficient"),
        ("-4.2 + 0.3 × age + 0.1 × age", "twice"),
        ("-4.2 + 0.3 × age + 0.1 × Age²", "one name"),
        ("-4.2 + 0.9 × (famhist = 'Presnt')", "all its categories"),
        ("-4.2 + 0.9 × (stage = 2) + 1.3 × (stage = 3) + 0.1 × age", "reference"),
        ("-4.2 + 0.9 × cut(age, 50)", "Give each band"),
        ("-4.2", "no predictor"),
        ("Intercept\t-4.2\nage\t1.05", "coefficients or odds ratios"),
        ("\tOR\nIntercept\t0.015\nage\t1.05", "two meanings"),
        ("\tOR\nIntercept\t-4.2\nage\t-0.05", "above zero"),
        ("\tHR\nIntercept\t-4.2\nage\t1.05", "Hazard"),
        ("\tOR\tp\tAdjusted OR\nIntercept\t\t\t-4.2\nage\t1.05\t0.1\t1.04", "more than one model"),
        ("\tB\nIntercept\t-4.2\nsmoker\t2.46 (1.58-3.83)", "odds ratio"),
        ("\tB\nage\t0.05\nldl\t0.17", "intercept"),
        (TABLE.replace("0.17", "-0.17"), "sign"),
        ("B\tSE\nIntercept\t-4.2\t0.5\nage\t0.05\t0.01", "coefficients or odds ratios"),
        ("\tB\nIntercept\t-4.2\nSmoking\t\nNever\tRef\nCurrent\t0.7\nage\t0.05", "indent"),
        ("Variable OR P OR P\nage 1.05 0.01 1.04 0.02\nIntercept -4.2", "more than one model"),
        ("Variable B SE\nage 0.05 0.01\ndose 2.5 0.3 0.1\nIntercept -4.2", "coefficients or odds ratios"),
        ("x" * 30_000, "at most"),
    ],
)
def test_an_ambiguous_entry_is_refused(printed, reason):
    with pytest.raises(Refusal, match=reason):
        entered_model(printed)


def test_a_table_without_headings_needs_to_be_told_and_a_heading_cannot_be_overruled():
    bare = "Intercept -4.2\nage 1.05"
    assert logit_for(entered_model(bare, figures="odds-ratios"), "55") == pytest.approx(-4.2 + 55 * math.log(1.05))
    with pytest.raises(Refusal, match="contradicts"):
        entered_model("\tOR\nIntercept\t-4.2\nage\t1.05", figures="coefficients")
    with pytest.raises(Refusal, match="no odds ratio stands for a coefficient"):
        entered_model(bare, figures="coefficients", values={"age": "20 to 80"})


def test_a_mistyped_category_is_never_scored_as_the_reference():
    model = entered_model("-1 + 0.9*(famhist = Present)")
    assert [logit_for(model, text) for text in ("absent", "Present")] == pytest.approx([-1, -0.1])
    with pytest.raises(Refusal, match="not one of the model's categories"):
        predict_typed(model, ["Presnt"])
    with pytest.raises(Refusal, match="“curent”"):
        entered_model("-1 + 0.9*(smoking = curent)", values={"smoking": "never, former, current"})


def test_categories_come_from_a_tables_rows_or_from_their_codes():
    table = entered_model("\tB\nConstant\t-1\nAge\t\n  <50\tRef\n  50–64\t0.4\n  ≥65\t0.9\nSex: male\t0.2")
    assert logit_for(table, "<50", "female") == pytest.approx(-1)
    assert logit_for(table, "≥65", "male") == pytest.approx(0.1)
    coded = entered_model("-1 + 0.5×性别（男=1，女=2）+ 0.01×性别×年龄")
    assert [logit_for(coded, sex, "50") for sex in "男女"] == pytest.approx([0, 1])
    staged = entered_model("-1 + 0.9*(stage = 2) + 1.3*(stage = 3)", values={"stage": "I=1, II=2, III=3"})
    assert [logit_for(staged, stage) for stage in ("I", "II", "III")] == pytest.approx([-1, -0.1, 0.3])


def test_curves_and_interactions_are_worked_out_and_survive_saving(tmp_path):
    printed = "-3 + 0.4 ln(crp) - 0.001 age² + 0.02 × age × (sex = male) + 0.7 (age ≥ 65 years) + 0.3 × (sex = male)"
    save_model(entered_model(printed, citation="A paper"), tmp_path / "m.ldmodel")
    model, random = load_model(tmp_path / "m.ldmodel"), np.random.default_rng(0)
    for crp, age, male in zip(random.uniform(1, 50, 9), random.uniform(40, 90, 9), [0, 1, 1] * 3, strict=True):
        expected = -3 + 0.4 * math.log(crp) - 0.001 * age**2 + 0.02 * age * male + 0.7 * (age >= 65) + 0.3 * male
        assert logit_for(model, str(crp), str(age), ("female", "male")[male]) == pytest.approx(expected)


def test_it_has_no_interval_is_untested_and_knows_its_ranges():
    model = entered_model(SUM, values={"age": "20–80", "LDL": "1 to 12"}, units={"ldl": "mmol/L"}, cutoff="20%")
    result = predict_typed(model, ["55", "6 mmol/L"])
    assert (result.low, result.high, result.cutoff) == (None, None, 0.2)
    assert [finding.code for finding in doubts(model)] == ["untested"]
    with pytest.raises(Refusal, match="far outside"):
        predict_typed(model, ["55", "160"])


def test_the_worked_example_must_agree():
    example = {"age": 55, "ldl": 6}  # 39.4%
    for stated in ("39%", "39.4%", 0.39, "40％"):
        assert "39.4% here" in example_text(entered_model(SUM, example=example, example_risk=stated))
    for stated, reason in (("43%", "39.4% here, but 43.0%"), ("39", "not a risk"), (None, "Give the risk")):
        with pytest.raises(Refusal, match=reason):
            entered_model(SUM, example=example, example_risk=stated)
