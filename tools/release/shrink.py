"""Smaller copies of a Linux bundle's libraries."""

import re
import struct
import subprocess
from collections import namedtuple
from itertools import accumulate
from pathlib import Path

# Qt asks ICU how to sort text. The rest of its 32 MB is 800 locales' names for things, dictionaries and code pages.
ICU_KEPT = re.compile(rb"\w+/(coll/)?(root|pool|res_index|ucadata|cnvalias|likelySubtags|en|en_US|zh\w*)\.\w+")

Segment = namedtuple("Segment", "kind flags offset address physical_address size memory_size alignment")
SEGMENT = struct.Struct("<2I6Q")
LOAD = 1


def icu_subset(package: bytes) -> bytes:
    """An ICU data package with only the kept items.

    After a header that starts with its own length come a count, (name, data) offsets from that count, the names, and
    the items, each aligned to 16 bytes.
    """
    (start,) = struct.unpack_from("<H", package)
    body = package[start:]
    (count,) = struct.unpack_from("<I", body)
    offsets = list(struct.iter_unpack("<II", body[4 : 4 + 8 * count]))
    ends = [data for _name, data in offsets[1:]] + [len(body)]
    items = {body[name : body.index(0, name)]: body[data:end] for (name, data), end in zip(offsets, ends, strict=True)}
    kept = {name + b"\0": item for name, item in items.items() if ICU_KEPT.fullmatch(name)}

    name_offsets = list(accumulate(map(len, kept), initial=4 + 8 * len(kept)))
    padding = -name_offsets[-1] % 16
    data_offsets = accumulate(map(len, kept.values()), initial=name_offsets[-1] + padding)
    table = [struct.pack("<II", *pair) for pair in zip(name_offsets[:-1], data_offsets, strict=False)]
    return b"".join([package[:start], struct.pack("<I", len(kept)), *table, *kept, bytes(padding), *kept.values()])


def relink_icu(source: Path, copy: Path) -> None:
    """The library is one symbol that holds the whole package."""
    symbol = f"icudt{source.suffix[1:]}_dat"
    package, code = copy.with_name("icu.dat"), copy.with_name("icu.o")
    subprocess.run(["objcopy", "-O", "binary", "--only-section=.rodata", source, package], check=True)
    package.write_bytes(icu_subset(package.read_bytes()))
    assembly = f'.section .rodata\n.balign 16\n.globl {symbol}\n.type {symbol}, %object\n{symbol}: .incbin "icu.dat"\n'
    subprocess.run(["as", "--noexecstack", "-o", code], input=assembly.encode(), cwd=copy.parent, check=True)
    subprocess.run(["ld", "-shared", "-soname", source.name, "-o", copy, code], check=True)


def loaded_part(library: bytes) -> bytes:
    """A 64-bit ELF library without what the loader never reads: symbol tables, debugging data, gaps.

    Both GNU's and LLVM's `strip` corrupt the libraries in numpy's and scipy's wheels.
    """
    (table,), (count,) = struct.unpack_from("<Q", library, 32), struct.unpack_from("<H", library, 56)
    segments = [Segment._make(SEGMENT.unpack_from(library, table + index * SEGMENT.size)) for index in range(count)]
    result, moves = bytearray(), []
    for segment in segments:
        if segment.kind == LOAD:
            result += bytes((segment.offset - len(result)) % segment.alignment)
            moves.append((range(segment.offset, segment.offset + segment.size), len(result) - segment.offset))
            result += library[segment.offset : segment.offset + segment.size]

    def moved(offset: int) -> int:
        return offset + next((shift for span, shift in moves if offset in span), 0)

    for index, segment in enumerate(segments):
        SEGMENT.pack_into(result, moved(table) + index * SEGMENT.size, *segment._replace(offset=moved(segment.offset)))
    struct.pack_into("<QQ", result, 32, moved(table), 0)  # where segments and sections are listed
    struct.pack_into("<HH", result, 60, 0, 0)  # there are no sections
    return bytes(result)


def smaller(source: Path, copy: Path) -> Path:
    copy.parent.mkdir(parents=True, exist_ok=True)
    if source.name.startswith("libicudata"):
        relink_icu(source, copy)
    else:
        copy.write_bytes(loaded_part(source.read_bytes()))
    return copy
