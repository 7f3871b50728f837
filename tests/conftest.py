import os

import pytest

from engine.i18n import set_language

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def english():
    set_language("en")
    yield
    set_language("en")
