"""A table inside a zip archive: its settings as JSON, its cells as .npy arrays and lines of JSON."""

import json
import os
import zlib
from dataclasses import fields, replace
from itertools import compress
from tokenize import TokenError
from typing import Annotated, Any, Literal
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from pydantic import BaseModel, Field, TypeAdapter

from ..arrays import Indices
from ..errors import Refusal
from ..i18n import _
from ..limits import MAX_TERMS
from ..progress import checkpoint
from .cells import Cells, Coded, Numbers
from .choices import with_positive
from .column import Aside, Column, Kind, Role
from .numbers import Censoring, Convention
from .ordering import in_sorted_order
from .table import Rule, Source, Table, check_size
from .vocabulary import plain_meanings

_SETTINGS = "table/table.json"
_TEXTS_PER_LINE = 5000
_BYTES_PER_STEP = 1 << 22
_TEXTS = TypeAdapter(list[str])


class _StoredColumn(BaseModel):
    name: str
    kind: Kind
    role: Role
    label: str
    unit: str
    reference: str | None
    missing: tuple[str, ...]
    censored: Censoring | None
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    value_labels: tuple[tuple[str, str], ...]
    aside: Aside | None
    formula: str
    merged: tuple[tuple[str, str], ...]
    level_order: tuple[str, ...]
    accepted: tuple[str, ...]
    stored_as: Literal["numbers", "text"]
    decimal: Convention | None


class _StoredTable(BaseModel):
    rows: Annotated[int, Field(ge=0)]
    columns: Annotated[list[_StoredColumn], Field(min_length=1)]
    source: Source
    order: tuple[str, ...]
    rules: tuple[Rule, ...]
    one_row: Literal["first", "last"] | None
    accepted: tuple[str, ...]


_SHARED = [field.name for field in fields(Column) if field.name != "cells"]


def write_into(archive: ZipFile, table: Table) -> None:
    check_size(len(table), len(table.columns))
    stored = []
    for index, column in enumerate(table.columns):
        checkpoint(index / len(table.columns))
        cells, folder = column.cells, f"table/{index}"
        if isinstance(cells, Numbers):
            _write_array(archive, f"{folder}/values.npy", cells.values, "<f8")
            _write_array(archive, f"{folder}/rows.npy", cells.word_rows, "<i4")
        words = cells.words if isinstance(cells, Numbers) else cells
        _write_words(archive, folder, words.compact())  # what was deleted or overwritten must not be saved
        settings = {name: getattr(column, name) for name in _SHARED}
        stored.append(
            _StoredColumn(**settings, stored_as="text" if words is cells else "numbers", decimal=words.decimal)
        )
    _write_array(archive, "table/excluded.npy", table.excluded, "<i4")
    document = _StoredTable(
        rows=len(table),
        columns=stored,
        source=table.source,
        order=table.order,
        rules=table.rules,
        one_row=table.one_row,
        accepted=table.accepted,
    )
    archive.writestr(_SETTINGS, json.dumps(document.model_dump(), indent=1))
    _check_unpacked_size(archive)


def _check_unpacked_size(archive: ZipFile) -> None:
    """The limit guards against a small file that unpacks to a huge one. A table stored as it is may be any size."""
    unpacked = sum(member.file_size for member in archive.infolist())
    assert archive.fp
    if unpacked > archive.fp.seek(0, os.SEEK_END):
        check_size(size=unpacked)


def _write_array(archive: ZipFile, name: str, array: NDArray[Any], dtype: str) -> None:
    with archive.open(name, "w") as stream:
        npy.write_array_header_1_0(stream, {"descr": dtype, "fortran_order": False, "shape": array.shape})
        step = _BYTES_PER_STEP // 32
        for start in range(0, len(array), step):
            checkpoint()
            stream.write(array[start : start + step].astype(dtype, copy=False).tobytes())


def _write_words(archive: ZipFile, folder: str, words: Coded) -> None:
    _write_array(archive, f"{folder}/codes.npy", words.codes, "<i4")
    with archive.open(f"{folder}/texts.jsonl", "w", force_zip64=True) as stream:
        for start in range(0, len(words.texts), _TEXTS_PER_LINE):
            checkpoint()
            stream.write(json.dumps(words.texts[start : start + _TEXTS_PER_LINE]).encode() + b"\n")


def read_from(archive: ZipFile, version: int = 2) -> Table:
    """`version` is that of the project's format."""
    _check_unpacked_size(archive)
    try:
        settings = json.loads(archive.read(_SETTINGS))
        stored = _StoredTable.model_validate(_from_version_1(settings) if version == 1 else settings)
        check_size(stored.rows, len(stored.columns))
        _require(len({column.name for column in stored.columns}) == len(stored.columns))
        _require(sum(column.role == "outcome" for column in stored.columns) <= 1)
        columns = []
        for index, column in enumerate(stored.columns):
            checkpoint(index / len(stored.columns))
            cells = _read_cells(archive, f"table/{index}", column, stored.rows)
            columns.append(Column(cells=cells, **{name: getattr(column, name) for name in _SHARED}))
        excluded = _read_rows(archive, "table/excluded.npy", stored.rows)
    except Refusal:
        raise
    except (
        ValueError,
        KeyError,
        TypeError,
        EOFError,
        OSError,
        RuntimeError,
        SyntaxError,
        TokenError,
        BadZipFile,
        zlib.error,
    ) as error:
        raise Refusal(_("The table in this file is damaged and cannot be opened.")) from error
    if version == 1:
        columns = list(map(_as_understood_by_version_1, columns))
    return Table(tuple(columns), stored.source, excluded, stored.order, stored.rules, stored.one_row, stored.accepted)


def _from_version_1(table: dict[str, Any]) -> dict[str, Any]:
    added = {"formula": "", "merged": [], "level_order": [], "accepted": ["all"]}
    columns = [
        {**added, **column, "role": "unused" if column["role"] == "kept" else column["role"]}
        for column in table["columns"]
    ]
    return {"rules": [], "one_row": None, "accepted": ["rows"], **table, "columns": columns}


def _as_understood_by_version_1(column: Column) -> Column:
    """Its levels were in sorted order, and 1 meant disease whatever the header said."""
    if (column.kind != "category" and column.role != "outcome") or not column.has_at_most(MAX_TERMS):
        return column
    levels = column.levels
    plain = plain_meanings(levels.names) or plain_meanings(levels.keys)
    if column.role == "outcome" and not column.positive and plain and None in column.meanings:
        column = with_positive(column, list(compress(levels.names, plain)))
    names = dict(zip(levels.keys, levels.names, strict=True))
    return replace(column, level_order=tuple(names[key] for key in in_sorted_order(list(names))))


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("inconsistent table")


def _read_array(archive: ZipFile, name: str, dtype: str) -> NDArray[Any]:
    """Only a flat array of `dtype`, so never a pickle, and no larger than the archive says it is."""
    with archive.open(name) as stream:
        npy.read_magic(stream)
        shape, _order, found = npy.read_array_header_1_0(stream)
        length, rest = divmod(archive.getinfo(name).file_size - stream.tell(), np.dtype(dtype).itemsize)
        _require(not rest and found == dtype and shape == (length,))
        array = np.empty(length, dtype)
        octets = array.view(np.uint8)
        for start in range(0, len(octets), _BYTES_PER_STEP):
            checkpoint()
            octets[start : start + _BYTES_PER_STEP] = np.frombuffer(stream.read(_BYTES_PER_STEP), np.uint8)
    return array


def _read_rows(archive: ZipFile, name: str, size: int) -> Indices:
    rows = _read_array(archive, name, "<i4").astype(np.intp)
    _require((np.diff(rows, prepend=-1, append=size) > 0).all())
    return rows


def _read_cells(archive: ZipFile, folder: str, column: _StoredColumn, size: int) -> Cells:
    codes = _read_array(archive, f"{folder}/codes.npy", "<i4")
    texts: list[str] = []
    with archive.open(f"{folder}/texts.jsonl") as stream:
        for line in stream:
            checkpoint()
            texts += _TEXTS.validate_python(json.loads(line))  # only json reads back a lone surrogate
            _require(len(texts) <= min(size, len(codes)))
    words = Coded(codes, tuple(texts), column.decimal)
    lowest = -1 if column.stored_as == "text" else 0
    _require(((codes >= lowest) & (codes < len(texts))).all())
    if column.stored_as == "text":
        _require(len(words) == size)
        return words
    values, rows = _read_array(archive, f"{folder}/values.npy", "<f8"), _read_rows(archive, f"{folder}/rows.npy", size)
    _require(len(values) == size and len(rows) == len(words) and not np.isinf(values).any())
    return Numbers(values, rows, words)
