"""After changing a message, run tools/translations.py and fill in both catalogues by resources/glossary.csv."""

import ast
import csv
import re
from contextlib import suppress
from functools import cache
from string import Formatter

import pytest

from cli.app import run
from engine import RESOURCES, ROOT
from engine.i18n import closest_language
from tools.translations import TRANSLATED, catalogue_path, compiled, read_catalogue, source_messages

# Names and abbreviations that Chinese papers leave as they are.
KEPT_IN_ENGLISH = {"AIC", "ΔAIC", "AUC", "ΔAUC", "AUC {value}", "Nagelkerke R²", "SMD", "VIF", "{value} vs {reference}"}
# The term for each script, and the wordings that it replaces, with | between them.
GLOSSARY = list(csv.DictReader((RESOURCES / "glossary.csv").read_text("utf-8").splitlines()))
SPACE_AFTER_STOP = re.compile("[。？；，] +[^ ]")


def texts(value):
    return list(value) if isinstance(value, list | tuple) else [value]


def fields(text):
    return {(name, spec) for _literal, name, spec, _conversion in Formatter().parse(text) if name}


@cache
def translations(language):
    """Each English message, in its plural if it has one, with its translation."""
    settled = [message for message in read_catalogue(language) if message.id and not message.fuzzy]
    return {texts(message.id)[-1]: texts(message.string)[0] for message in settled}


@pytest.fixture(scope="module")
def wanted():
    return [texts(message.id)[-1] for message in source_messages() if message.id]


@pytest.mark.parametrize("language", TRANSLATED)
def test_every_message_is_translated_with_its_fields(wanted, language):
    known = translations(language)
    faults = [english for english in wanted if not known.get(english) or fields(known[english]) != fields(english)]
    assert len(wanted) > 500 and faults == []


@pytest.mark.parametrize("language", TRANSLATED)
def test_only_the_listed_names_stay_in_english(language):
    assert {english for english, text in translations(language).items() if text == english} == KEPT_IN_ENGLISH


@pytest.mark.parametrize("language", TRANSLATED)
def test_the_compiled_catalogue_is_current(language):
    assert catalogue_path(language).with_suffix(".mo").read_bytes() == compiled(read_catalogue(language))


@pytest.mark.parametrize(("language", "encoding"), [("zh_CN", "gb2312"), ("zh_TW", "big5")])
def test_each_catalogue_keeps_to_its_script(language, encoding):
    everything = "".join(translations(language).values())
    assert {han for han in re.findall("[\u4e00-\u9fff]", everything) if not han.encode(encoding, "ignore")} == set()


@pytest.mark.parametrize("language", TRANSLATED)
def test_the_glossary_terms_are_used(language):
    everything = "\n".join(translations(language).values())
    assert len(GLOSSARY) > 40 and [term[language] for term in GLOSSARY if term[language] not in everything] == []


@pytest.mark.parametrize("language", TRANSLATED)
def test_no_wording_that_the_glossary_forbids(language):
    forbidden = [wording for term in GLOSSARY for wording in term[f"not_{language}"].split("|") if wording]
    faults = [(wording, text) for text in translations(language).values() for wording in forbidden if wording in text]
    assert len(forbidden) > 40 and faults == []


@pytest.mark.parametrize("language", TRANSLATED)
def test_no_space_follows_chinese_punctuation(language):
    assert [text for text in translations(language).values() if SPACE_AFTER_STOP.search(text)] == []


@pytest.mark.parametrize(
    ("tag", "language"),
    [
        ("zh_HK.UTF-8", "zh_TW"),
        ("zh-Hant", "zh_TW"),
        ("zh-Hans-HK", "zh_CN"),
        ("zh_SG", "zh_CN"),
        ("de_DE", "en"),
        ("", "en"),
    ],
)
def test_the_closest_language(tag, language):
    assert closest_language(tag) == language


@pytest.mark.parametrize("language", TRANSLATED)
@pytest.mark.parametrize("command", ["train", "validate", "summary"])
def test_the_command_line_speaks_no_english(capsys, language, command):
    assert run([command, str(ROOT / "data" / "two-exams.txt"), "--language", language]) == 0
    output = capsys.readouterr().out.replace("two-exams.txt", "")
    assert set(re.findall(r"\b[a-z]{3,}\b", output, re.ASCII)) <= {"logit", "exp"}
    assert "。 " not in output


@pytest.mark.parametrize("language", TRANSLATED)
def test_the_usage_line_names_the_program(capsys, language):
    with suppress(SystemExit):
        run(["train", "--help", "--language", language])
    assert capsys.readouterr().out.startswith("用法：logitdesk train ")


def test_no_message_hides_from_extraction(wanted):
    """Babel does not look inside f-strings, and a message that it misses stays English unnoticed."""
    paths = [path for package in ("engine", "gui", "cli") for path in (ROOT / package).rglob("*.py")]
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    calls = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("_", "N_")]
    marked = {call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)}
    assert len(marked) > 500 and marked - set(wanted) == set()
