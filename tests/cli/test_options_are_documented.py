from engine import ROOT
from engine.options.declared import declared, flag


def test_the_scripting_page_lists_every_option():
    page = (ROOT / "docs" / "scripting.md").read_text("utf-8")
    assert [keyword for keyword in declared() if f"`{flag(keyword)}" not in page] == []
