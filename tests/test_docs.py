import csv
import re
from functools import cache

import pytest

from engine import RESOURCES, ROOT
from engine.formulas.columns import derive
from engine.formulas.rules import passing, with_rule
from engine.i18n import LANGUAGES, set_language
from tests.engine.cohorts import chest_pain
from tools.translations import TRANSLATED, read_catalogue, source_messages

DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.rglob("*.md")])
FOR_MAINTAINERS = {"architecture.md", "building.md", "index.md", "performance.md"}


def manual(language):
    return {page.name: page.read_text("utf-8") for page in sorted((DOCS / "manual" / language).glob("*.md"))}


def linked(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    return {(page.parent / target).resolve() for target in targets}


def bold(text):
    return set(re.findall(r"\*\*(.+?)\*\*", text, re.DOTALL))


def as_named(label):
    """Without a menu's shortcut letter or the dots that announce a dialog."""
    return re.sub(r"\(&.\)|&|…$", "", label)


def outline(text):
    """What starts each heading, step, bullet and table row, and where each link leads."""
    return re.findall(r"^(?:#+|\d\.|-|\|) ", text, re.MULTILINE), re.findall(r"\]\((.*?\.md)\)", text)


@cache
def translations(language):
    names = {}
    for message in read_catalogue(language):
        if message.id and not message.pluralizable:
            names.setdefault(as_named(message.id), set()).add(as_named(message.string))
    return names


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_and_pictures_exist(page):
    assert [target for target in linked(page) if not target.exists()] == []


def test_the_index_lists_every_page():
    assert {*DOCS.glob("*.md"), *DOCS.glob("manual/*/*.md")} - linked(DOCS / "index.md") == {DOCS / "index.md"}


def test_no_link_leads_from_the_manual_to_a_page_for_maintainers():
    reached, frontier = set(), set(DOCS.glob("manual/*/*.md"))
    while frontier:
        reached |= frontier
        frontier = {target for page in frontier for target in linked(page) if target.suffix == ".md"} - reached
    assert DOCS / "methods.md" in reached
    assert not {page.name for page in reached} & FOR_MAINTAINERS


def test_what_the_manual_puts_in_bold_is_a_message_of_the_program():
    messages = {as_named(message.id) for message in source_messages() if not message.pluralizable}
    names = bold("".join(manual("en").values()))
    assert "New patient" in names
    assert names - messages == set()


@pytest.mark.parametrize("language", TRANSLATED)
def test_a_translated_manual_has_the_same_pages_headings_and_steps(language):
    english, translated = ({name: outline(text) for name, text in manual(each).items()} for each in ("en", language))
    assert translated == english


@pytest.mark.parametrize("language", TRANSLATED)
@pytest.mark.parametrize("page", manual("en"))
def test_a_translated_page_names_the_same_controls_as_its_catalogue_does(language, page):
    wanted = {name: translations(language).get(name, set()) for name in bold(manual("en")[page])}
    names = bold(manual(language)[page])
    assert {name: labels for name, labels in wanted.items() if not labels & names} == {}
    assert names.difference(*wanted.values()) == set()


@pytest.mark.parametrize("language", TRANSLATED)
def test_a_translated_manual_avoids_the_terms_that_the_glossary_rejects(language):
    with (RESOURCES / "glossary.csv").open(encoding="utf-8") as stream:
        rejected = [term for row in csv.DictReader(stream) for term in row[f"not_{language}"].split("|") if term]
    text = "".join(manual(language).values())
    assert [term for term in rejected if term in text] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_formulas_of_the_paper_chapter_work_on_its_example(language):
    set_language(language)
    columns, rules = manual(language)["3-paper.md"].split("\n## ")[2:4]
    table, formulas = chest_pain(), re.findall(r"`(.+)` \|$", columns, re.MULTILINE)
    assert len(formulas) > 2
    for formula in formulas:
        assert derive(table, "new", formula).text(0, -1)
    (condition,) = re.findall(r"`(.+?)`", rules)
    ((_rule, kept),) = passing(with_rule(table, condition))
    assert 0.9 < kept.mean() < 1


def test_the_python_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "scripting.md").read_text("utf-8"), re.DOTALL)
    names = {}
    exec(example, names)
    assert 0.5 < names["result"].validated.auc < names["result"].apparent.auc
