"""Every piece of text that leaves with a model, for its author to read before handing it on."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any, Literal, get_args, get_origin

from ..cohort.cohort import Outcome, Variable
from ..formatting import listed
from ..i18n import _
from ..model.model import AUTHORS_WORDS, Model


def disclosure(model: Model) -> list[tuple[str, str]]:
    """Each column with its texts, then whatever other text the model holds. The author's own words are left out."""
    columns: dict[str, list[str]] = {}
    described: list[Outcome | Variable] = [model.outcome, *model.variables, *model.raw_inputs]
    for part in described:
        columns.setdefault(part.name or part.title, []).extend(_texts(part))
    shown = {text for texts in columns.values() for text in texts}
    parts = [getattr(model, field.name) for field in fields(model) if field.name not in AUTHORS_WORDS]
    columns[_("Other text")] = [text for part in parts for text in _texts(part) if text not in shown]
    quoted = {name: [f"“{text}”" for text in dict.fromkeys(texts) if text != name] for name, texts in columns.items()}
    entries = [(name, listed(texts)) for name, texts in quoted.items() if texts or name in shown]
    return sorted(entries, key=lambda entry: not entry[1])  # bare names last, as the least likely to need a look


def disclosure_heading() -> str:
    return _("The file holds no patient rows. This text from your data goes with it:")


def disclosure_lines(model: Model) -> list[str]:
    return [f"{name}: {texts}" if texts else name for name, texts in disclosure(model)]


def disclosure_text(model: Model) -> str:
    return "\n  ".join([disclosure_heading(), *disclosure_lines(model)])


def _texts(value: Any) -> Iterator[str]:
    """Found by walking the model, so that a field added later cannot leave unseen."""
    if isinstance(value, str):
        yield from filter(None, [value])
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _texts(item)
    elif is_dataclass(value):
        for field in fields(value):
            item = getattr(value, field.name)
            if not (isinstance(item, str | tuple) and _is_fixed_word(field.type)):
                yield from _texts(item)


def _is_fixed_word(kind: Any) -> bool:
    """Whether the type is made of Literals, whose words are the program's own."""
    return get_origin(kind) is Literal or any(map(_is_fixed_word, get_args(kind)))
