"""After changing a message, run tools/translations.py and fill in both catalogues."""

import re
from string import Formatter

import pytest

from cli.app import run
from engine import ROOT
from engine.i18n import closest_language
from tools.translations import TRANSLATED, catalogue_path, compiled, read_catalogue, source_messages

# Names and abbreviations that Chinese papers leave as they are.
KEPT_IN_ENGLISH = {"p", "SMD", "VIF", "AIC", "AUC {value}", "Nagelkerke R²", "Brier", "Lasso"}


def texts(value):
    return list(value) if isinstance(value, list | tuple) else [value]


def fields(text):
    return {(name, spec) for _literal, name, spec, _conversion in Formatter().parse(text) if name}


@pytest.fixture(scope="module")
def wanted():
    return [message for message in source_messages() if message.id]


@pytest.mark.parametrize("language", TRANSLATED)
def test_every_message_is_translated_with_its_fields(wanted, language):
    catalogue, faults = read_catalogue(language), []
    for message in wanted:
        english, found = texts(message.id)[-1], catalogue.get(message.id)
        translation = texts(found.string)[0] if found and not found.fuzzy else ""
        copied = translation == english and english not in KEPT_IN_ENGLISH
        if not translation or copied or fields(translation) != fields(english):
            faults.append(english)
    assert len(wanted) > 500 and faults == []


@pytest.mark.parametrize("language", TRANSLATED)
def test_the_compiled_catalogue_is_current(language):
    assert catalogue_path(language).with_suffix(".mo").read_bytes() == compiled(read_catalogue(language))


@pytest.mark.parametrize(("language", "encoding"), [("zh_CN", "gb2312"), ("zh_TW", "big5")])
def test_each_catalogue_keeps_to_its_script(language, encoding):
    everything = "".join(text for message in read_catalogue(language) for text in texts(message.string))
    assert {han for han in re.findall("[\u4e00-\u9fff]", everything) if not han.encode(encoding, "ignore")} == set()


def test_taiwan_has_its_own_terms():
    everything = catalogue_path("zh_TW").read_text("utf-8")
    assert all(term in everything for term in ("機率", "勝算比", "信賴區間", "檔案", "盛行率"))
    assert not [term for term in ("概率", "比值比", "置信", "軟件", "默認", "窗口", "打印") if term in everything]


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
