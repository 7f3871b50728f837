import json
import random
from dataclasses import replace

import numpy as np
import pytest

from engine.calculator import write_calculator
from engine.cohort.cohort import Variable
from engine.cohort.typed import parse_value
from engine.errors import Refusal
from engine.explain.about import about
from engine.explain.patient_text import call_text, interval_text, out_of_hundred
from engine.formatting import risk
from engine.model.fitting import fit
from engine.model.model import TrackRecord
from engine.model.prediction import disclaimer, predict, too_large
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.browser import chromium
from tests.engine.cohorts import clinic_cohort, cohort_of, draw, separated_clinic

PATIENT = ["60", "1.5", "1", "II"]
RECIPES = {
    "categorical": Recipe(),
    "polynomial": Recipe(degree=6, strength=1),
    "unstandardised": Recipe(degree=2, strength=1, standardize=False),
    "spline": Recipe(splines=("age", "marker")),
    "interaction": Recipe(splines=("age",), interactions=(("age", "stage"), ("age", "marker")), strength=0.5),
    "lasso": Recipe(penalty="lasso", strength=8),
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as page:
        yield page


@pytest.fixture
def show(page, tmp_path):
    def show(model):
        write_calculator(model, tmp_path / "page.html")
        page.open(tmp_path / "page.html")
        return model

    yield show
    assert not page.heard("Runtime.exceptionThrown") + page.heard("Log.entryAdded")
    assert [sent["request"]["url"][:5] for sent in page.heard("Network.requestWillBeSent")] == ["file:"]


@pytest.fixture(scope="module")
def plain():
    return fit(clinic_cohort(), Workflow(Recipe())).model


def assert_same_answers(page, model, patients):
    expected = [predict(model, patient) for patient in patients]
    for found, wanted in zip(page.run(f"{json.dumps(patients)}.map(predict)"), expected, strict=True):
        figures = [found[name] for name in ("probability", "low", "high")]
        assert figures == pytest.approx([wanted.probability, wanted.low, wanted.high], abs=1e-9)
        assert found["positive"] == wanted.positive
        assert found["cautions"] == [finding.message for finding in wanted.findings]
    return {finding.code for wanted in expected for finding in wanted.findings}


@pytest.mark.parametrize("kind", [*RECIPES, "firth"])
def test_answers_are_the_engines(page, show, kind):
    found = (
        fit(clinic_cohort(), Workflow(RECIPES[kind]))
        if kind in RECIPES
        else fit(separated_clinic(), Workflow(Recipe()))
    )
    model = show(replace(found.model, cutoff=0.3))
    patients = np.array(found.cohort.columns, dtype=float).T[:40]
    patients[20:, :3] *= [1.3, 1.5, 0.5]
    assert "out_of_range" in assert_same_answers(page, model, patients.tolist())

    page.calculate(PATIENT)
    wanted = predict(model, list(map(parse_value, model.variables, PATIENT)))
    shown = [risk(wanted.probability), interval_text(wanted), call_text(wanted), out_of_hundred(wanted.probability)]
    assert page.texts("#probability, #interval, #call, #frequency") == shown
    assert len(page.texts("#people path")) == 100
    assert len(page.texts("#people .diseased")) == round(100 * wanted.probability)


def test_unusual_combination_is_flagged(page, show):
    values, diseased = draw(300, 3)
    values[:, 1] += 100 * values[:, 0]
    model = show(fit(cohort_of(values, diseased), Workflow(Recipe())).model)
    shuffled = np.random.default_rng(0).permuted(values[:60], axis=0)
    assert assert_same_answers(page, model, shuffled.tolist()) == {"unusual_combination"}


def test_one_predictor(page, show):
    assert_same_answers(page, show(fit(clinic_cohort("age"), Workflow(Recipe())).model), [[50], [200]])


@pytest.mark.parametrize("censored", [None, "limit", "half"])
def test_text_is_read_as_the_engine_reads_it(page, show, plain, censored):
    variable = Variable("$& {text}", missing=("999", "0", "Not done", "<5"), censored=censored)
    show(replace(plain, variables=(variable, *plain.variables[1:])))
    listed = (
        "| |5,5|1,234|1.234|1,234.5|1.234,5|1 234,5|1’234|１２．５|12。5|１，２３４|−3|10²|1_0|0x10|1e3|1e999|"
        "Infinity|nan|٣|999.0|９９９|9,99e2|-0|not  DONE|<5|＜5|<0,01|≤ 4|>=100|<-2|<1,234|5 mg|😀|$&|{field}"
    )
    chance = random.Random(0)
    texts = listed.split("|") + [
        "".join(chance.choices("0011599９..,,， '-−+e<≥。\u3000", k=chance.randint(1, 7))) for _ in range(2000)
    ]

    def by_engine(text):
        try:
            return parse_value(variable, text)
        except Refusal as refusal:
            return str(refusal)

    reader = "(text) => { try { return parseValue(model.variables[0], text) } catch (error) { return error.message } }"
    assert page.run(f"{json.dumps(texts)}.map({reader})") == list(map(by_engine, texts))


def test_starts_empty_and_names_every_problem(page, show, plain):
    show(plain)
    assert not page.texts("#result")
    page.fill(0, "1,234")
    page.press("Enter", 13, "\r")
    assert page.texts(".problem") == [
        "age: “1,234” could mean 1234 or 1.234. Type the one you mean.",
        *(f"{name} is empty. Enter a value." for name in ("marker", "smoker", "stage")),
    ]
    assert not page.texts("#result")


def test_no_result_outlives_its_values(page, show, plain):
    show(plain)
    for change in (lambda: page.fill(0, "61"), lambda: page.fill(3, "I"), lambda: page.click("#next")):
        page.calculate(PATIENT)
        assert page.texts("#result")
        change()
        assert not page.texts("#result")
    assert page.run("fields.map((field) => field.value)") == [""] * 4
    assert page.run("localStorage.length + sessionStorage.length + document.cookie.length") == 0


def test_extreme_values_are_never_certain(page, show, plain):
    show(plain)
    for age, shown in (("9000", ">99.9%"), ("-9000", "<0.1%")):
        page.calculate([age, *PATIENT[1:]])
        assert page.texts("#probability") == [shown]
        assert "age is outside the training range" in page.texts("#cautions p")[0]
    page.calculate(["1e300", *PATIENT[1:]])
    assert page.texts("#refusal, #result") == [too_large()]


def test_names_stay_text_and_fit_a_phone(page, show, plain):
    names = ['Age<65 & "x"', "=1+1", "</script><!--{{ 7 * 7 }}", "分期" + "x" * 80]
    variables = tuple(replace(each, name=name) for each, name in zip(plain.variables, names, strict=True))
    model = show(replace(plain, variables=variables, note="<b>Adults</b> only"))
    page.calculate(PATIENT)
    assert page.texts("label") == names
    assert page.texts("dd") == [text for _heading, text in about(model)]
    assert page.texts(".disclaimer") == [disclaimer()]
    assert page.run("document.documentElement.scrollWidth") == 360


def test_policy_allows_only_the_pages_own_code(page, show, plain):
    show(plain)
    page.run("document.body.append(Object.assign(new Image(), {src: 'picture.png'}))")
    page.run("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
    while not page.heard("Network.loadingFailed"):
        page.run("0")
    assert page.heard("Network.loadingFailed")[0]["blockedReason"] == "csp"
    assert page.run("window.ran") is None
    show(plain)


def test_unconverged_model_is_refused(tmp_path):
    with pytest.raises(Refusal, match="not converged"):
        write_calculator(
            fit(clinic_cohort(), Workflow(Recipe(solver="gd", iterations=2))).model, tmp_path / "page.html"
        )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("auc", "slope", "words"), [(0.55, 1, "chance"), (0.9, 0.4, "far off")])
def test_a_model_that_failed_validation_says_so_beside_each_result(page, show, plain, auc, slope, words):
    model = show(replace(plain, track_record=TrackRecord("bootstrap", auc, None, None, slope, None, None, None)))
    page.calculate(PATIENT)
    (finding,) = predict(model, list(map(parse_value, model.variables, PATIENT))).findings
    assert words in finding.message and page.texts("#cautions p") == [finding.message]
