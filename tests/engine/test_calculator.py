import json
import random
import subprocess
from contextlib import ExitStack
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from engine.calculator import write_calculator
from engine.cohort.cohort import Variable
from engine.cohort.inputs import SecondUnit
from engine.cohort.typed import parse_entry
from engine.errors import Refusal
from engine.explain.about import about
from engine.explain.contributions import influences
from engine.explain.patient_text import call_text, interval_text, out_of_hundred
from engine.formatting import risk
from engine.model.findings import doubts
from engine.model.fitting import fit
from engine.model.model import TrackRecord
from engine.model.prediction import disclaimer, too_large
from engine.model.results import RefusedPatient, predict_typed
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.browser import BROWSERS, WIDTH
from tests.engine.cohorts import clinic_cohort, cohort_of, draw, separated_clinic
from tests.kinds_of_model import KINDS, model_of_kind

PATIENT = ["60", "1.5", "1", "II"]
in_both = pytest.mark.parametrize("page", BROWSERS, indirect=True)
RECIPES = {
    "categorical": Recipe(),
    "polynomial": Recipe(degree=6, strength=1),
    "unstandardised": Recipe(degree=2, strength=1, standardize=False),
    "spline": Recipe(splines=("age", "marker")),
    "interaction": Recipe(splines=("age",), interactions=(("age", "stage"), ("age", "marker")), strength=0.5),
    "lasso": Recipe(penalty="lasso", strength=8),
}


@pytest.fixture(scope="module")
def browsers(tmp_path_factory):
    with ExitStack() as stack:
        yield cache(lambda name: stack.enter_context(BROWSERS[name](tmp_path_factory.mktemp(name))))


@pytest.fixture
def page(request, browsers):
    return browsers(getattr(request, "param", "chromium"))


@pytest.fixture
def show(page, tmp_path):
    def show(model):
        write_calculator(model, tmp_path / "page.html")
        page.open(tmp_path / "page.html")
        return model

    yield show
    if hasattr(page, "heard"):
        assert not page.heard("Runtime.exceptionThrown") + page.heard("Log.entryAdded")
        requests = [sent["request"]["url"][:5] for sent in page.heard("Network.requestWillBeSent")]
        assert [each for each in requests if each != "data:"] == ["file:"]  # the date field's own icon is data


@pytest.fixture(scope="module")
def plain():
    return fit(clinic_cohort(), Workflow(Recipe())).model


def assert_same_answers(page, model, patients, extrapolate=True):
    """Returns the codes of the findings, and "refused" if any patient was."""
    call = f"predictTyped(texts, {json.dumps(extrapolate)})"
    attempt = f"(texts) => {{ try {{ return {call} }} catch (error) {{ return error.message }} }}"
    codes = set()
    for texts, answer in zip(patients, page.run(f"{json.dumps(patients)}.map({attempt})"), strict=True):
        try:
            wanted = predict_typed(model, texts, extrapolate)
        except RefusedPatient as refusal:
            assert answer == str(refusal)
            codes.add("refused")
            continue
        names = ("probability", "low", "high", "points", "positive")
        assert [answer[name] for name in names] == pytest.approx([getattr(wanted, name) for name in names], abs=1e-9)
        assert [caution["message"] for caution in answer["cautions"]] == [each.message for each in wanted.findings]
        codes |= {finding.code for finding in wanted.findings}
    return codes


def as_texts(model, rows):
    return [
        [field.text(value) for field, value in zip(model.inputs_with_idle, row, strict=True) if field in model.inputs]
        for row in rows
    ]


@pytest.mark.parametrize("kind", [*RECIPES, "firth"])
def test_answers_are_the_engines(page, show, kind):
    fitted = fit(clinic_cohort() if kind in RECIPES else separated_clinic(), Workflow(RECIPES.get(kind, Recipe())))
    model = show(replace(fitted.model, cutoff=0.3))
    patients = np.array(fitted.cohort.columns, dtype=float).T[:40]
    patients[20:, :3] *= [1.3, 1.5, 0.5]
    assert {"out_of_range", "close_call"} <= assert_same_answers(page, model, as_texts(model, patients))

    (patient,) = as_texts(model, [[60, 1.5, 1, 1]])
    page.calculate(patient)
    wanted = predict_typed(model, patient)
    frequency = out_of_hundred(wanted.probability, model.outcome.event)
    shown = [risk(wanted.probability), interval_text(wanted), call_text(wanted), frequency]
    assert page.texts("#probability, #interval, #call, #frequency") == shown
    assert page.texts("#reasons-list p") == [
        f"{each.text}: {each.direction}" for each in influences(model, wanted.values)
    ]
    assert len(page.texts("#people path")) == 100
    assert len(page.texts("#people .affected")) == round(100 * wanted.probability)


@pytest.mark.parametrize("kind", KINDS)
def test_random_patients_of_every_kind_of_model(page, show, kind):
    model, chance = show(model_of_kind(kind)), random.Random(0)

    def value(field):
        if chance.random() < 0.1:
            return "?"
        if field.kind == "date":
            return f"{chance.randint(1900, 1990) if field.name == 'born' else 2021}-0{chance.randint(1, 9)}-28"
        if field.name == "bp":
            return chance.choice(["120/80", "150 / 90 mmHg", "1200/80", "high"])
        if field.levels or field.is_yes_or_no:
            return chance.choice([*field.levels, *["other", "IV"] * (field.kind == "text")] or "01")
        low, high = (field.span.low, field.span.high) if field.span else (1, 12)
        return f"{chance.uniform(low, high) * chance.choice([1, 1, 1, 1, 1.4, 18, 1 / 18, 0]):.4g}"

    patients = [list(map(value, model.inputs)) for _ in range(80)]
    assert {"refused", "out_of_range"} <= assert_same_answers(page, model, patients, extrapolate=False)


def test_unusual_combination_is_flagged(page, show):
    values, diseased = draw(300, 3)
    values[:, 1] += 100 * values[:, 0]
    model = show(fit(cohort_of(values, diseased), Workflow(Recipe())).model)
    shuffled = np.random.default_rng(0).permuted(values[:60], axis=0)
    assert assert_same_answers(page, model, as_texts(model, shuffled)) >= {"unusual_combination"}


def test_one_predictor(page, show):
    assert_same_answers(page, show(fit(clinic_cohort("age"), Workflow(Recipe())).model), [["50"], ["200"]])


@pytest.mark.parametrize("censored", [None, "limit", "half"])
def test_text_is_read_as_the_engine_reads_it(page, show, plain, censored):
    variable = Variable(
        "$& {text}", unit="µg/L", missing=("999", "0", "99.9", "900 thru 910", "lo thru -50"), censored=censored
    )
    units = (SecondUnit(variable.name, "g/L", 1e-6),)
    model = show(replace(plain, variables=(variable, *plain.variables[1:]), second_units=units))
    listed = (
        "| |5,5|1,234|1.234|1,234.5|1.234,5|1 234,5|1’234|１２．５|12。5|１，２３４|−3|10²|1_0|0x10|1e3|1e999|"
        "Infinity|nan|٣|999.0|９９９|9,99e2|-0|not  DONE|<5|＜5|<0,01|≤ 4|>=100|<-2|<1,234|5 mg|😀|$&|{field}|"
        "6.5↑|↓ 3|6↑5|905|-60|99.90000153|5 μg/l|5µG/L|5 g/L|<5 µg/L|6.5↑ g/L|999 µg/L|g/L|1,234 g/L"
    )
    chance = random.Random(0)
    texts = listed.split("|") + [
        "".join(chance.choices("0011599９..,,， '-−+e<≥↑。\u3000", k=chance.randint(1, 7))) for _ in range(2000)
    ]

    def by_engine(text):
        try:
            return parse_entry(model.inputs[0], text)
        except Refusal as refusal:
            return str(refusal)

    reader = "(text) => { try { return parseEntry(model.inputs[0], text) } catch (error) { return error.message } }"
    assert page.run(f"{json.dumps(texts)}.map({reader})") == list(map(by_engine, texts))


@in_both
def test_starts_empty_and_names_every_problem(page, show, plain):
    show(plain)
    assert not page.texts("#result")
    page.fill(0, "1,234")
    page.press_enter()
    assert page.texts(".problem") == [
        "age: “1,234” could mean 1234 or 1.234. Type the one you mean.",
        *(f"{name} is empty. Enter a value." for name in ("marker", "smoker", "stage")),
    ]
    assert not page.texts("#result")


@in_both
def test_no_result_outlives_its_values(page, show, plain):
    show(plain)
    for change in (lambda: page.fill(0, "61"), lambda: page.fill(3, "I"), lambda: page.click("#next")):
        page.calculate(PATIENT)
        assert page.texts("#result")
        change()
        assert not page.texts("#result")
    assert page.run("[...new FormData(document.forms[0]).values()]") == ["", ""]
    assert page.run("localStorage.length + sessionStorage.length + document.cookie.length") == 0


@in_both
def test_a_slip_gets_no_number_until_it_is_confirmed(page, show, plain):
    show(plain)
    for age, shown in (("9000", ">99.9%"), ("-9000", "<0.1%")):
        page.calculate([age, *PATIENT[1:]])
        assert not page.texts("#result") and "age is far outside" in page.texts(".invalid .problem")[0]
        page.click("#confirm")
        assert page.texts("#probability") == [shown]
        assert "age is outside the training range" in "".join(page.texts("#cautions p"))
    page.calculate(["1e300", *PATIENT[1:]])
    page.click("#confirm")
    assert page.texts("#refusal, #result") == [too_large()]


@in_both
def test_a_second_unit_is_chosen_beside_the_field_and_stays(page, show):
    model = show(model_of_kind("points"))
    page.run("document.querySelector('.unit').selectedIndex = 1")
    for _patient in range(2):
        page.calculate(["60", "27", "II"])
        assert page.texts("#points") == [f"Total points: {predict_typed(model, ['60', '1.5', 'II']).points}"]
        page.click("#next")


@in_both
def test_names_stay_text_and_fit_a_phone(page, show, plain):
    names = ['Age<65 & "x"', "=1+1", "</script><!--{{ 7 * 7 }}", "分期" + "x" * 80]
    levels = ("I", "II", "Spread to the lymph nodes on both sides of the diaphragm, with or without the spleen")
    variables = [replace(each, name=name) for each, name in zip(plain.variables, names, strict=True)]
    variables[-1] = replace(variables[-1], levels=levels)
    model = show(replace(plain, variables=tuple(variables), note="<b>Adults</b> only"))
    page.calculate(PATIENT)
    assert page.texts("legend") == names and page.texts("#field-3 .choice") == list(levels)
    assert page.texts("dd") == [text for _heading, text in about(model)]
    assert page.texts(".disclaimer") == [disclaimer()]
    assert page.run("document.body.scrollWidth") == WIDTH


@in_both
@pytest.mark.parametrize("note", ["", "A long note on whom the model is for. " * 80], ids=["short", "long"])
def test_a_result_prints_on_one_page(page, show, tmp_path, note):
    show(replace(model_of_kind("fitted"), note=note))
    page.click("#patient")
    page.type("Bed 12")
    page.calculate(["104", "?", "1", "?"])
    (figure,) = page.texts("#probability")
    (tmp_path / "page.pdf").write_bytes(page.pdf())
    printed = subprocess.run(["pdftotext", tmp_path / "page.pdf", "-"], capture_output=True, text=True).stdout
    assert printed.count("\f") == 1
    assert all(text in printed for text in (figure, "The fitted model", "Patient: Bed 12", "Date: 20", "age = 104"))


def test_print_opens_the_browsers_dialog(page, show, plain):
    show(plain)
    page.calculate(PATIENT)
    page.run("window.print = () => (document.title = 'printing'), 0")
    page.click("#print")
    assert page.run("document.title") == "printing"


@in_both
def test_copy_holds_the_result_and_its_cautions(page, show):
    model = show(model_of_kind("published"))
    page.calculate(["60", "1.5", "III"])
    page.run("addEventListener('copy', (event) => (document.body.title = event.clipboardData.getData('text/plain')))")
    page.click("#copy")
    copied = page.run("document.body.title")
    assert page.texts("#copy") == ["Copied"]
    assert all(text in copied for text in (*page.texts("#probability"), doubts(model)[0].message, "1.5 mmol/L"))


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
    warnings = [doubt.message for doubt in doubts(model)]
    assert words in page.texts("#cautions .grave")[0]
    assert page.texts("#doubts p") == warnings == page.texts("#cautions p")[: len(warnings)]


def test_a_category_with_a_carriage_return_is_not_taken_for_the_reference(page, show, plain):
    *numbers, stage = plain.variables
    show(replace(plain, variables=(*numbers, replace(stage, levels=("I", "II\r\nlate", "III")))))
    offered = "[...document.querySelectorAll('#field-3 [type=radio]')].map((each) => each.value)"
    assert page.run(f"{offered}.map((text) => parseEntry(model.inputs[3], text))") == [0, 1, 2]
