import sys
from pathlib import Path

import pyreadstat
import pytest
import python_calamine

from tools.release import notices


def notice_for(module):
    sections = [notices.section(*notice) for notice in notices.python_packages({Path(module.__file__)})]
    return "\n".join(sections)


def test_the_rust_libraries_inside_a_wheel_are_credited():
    text = notice_for(python_calamine)
    assert "quick-xml " in text and "Apache License" in text


@pytest.mark.parametrize("platform", ["win32", "linux"])
def test_libiconv_is_credited_where_it_is_linked_in(monkeypatch, platform):
    monkeypatch.setattr(sys, "platform", platform)
    assert ("GNU libiconv" in notice_for(pyreadstat)) == (platform == "win32")
