"""Bring the catalogues in step with the source, and compile them: python tools/translations.py

A new message arrives with an empty translation. Fill it in in each .po file, with the terms of
resources/glossary.csv, and run this again.
"""

import io
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).resolve().parents[1]
TRANSLATED = ("zh_CN", "zh_TW")
HEADER = "# LogitDesk's messages, model-translated. Corrections from native speakers are welcome."


def source_messages() -> Catalog:
    catalogue = Catalog()
    for path in sorted(path for package in ("engine", "gui", "cli") for path in (ROOT / package).rglob("*.py")):
        for _line, message, comments, _context in extract_from_file("python", path, comment_tags=["Translators:"]):
            catalogue.add(message, locations=[(path.relative_to(ROOT).as_posix(), 0)], auto_comments=comments)
    return catalogue


def catalogue_path(language: str) -> Path:
    return ROOT / "resources" / "locale" / language / "LC_MESSAGES" / "logitdesk.po"


def read_catalogue(language: str) -> Catalog:
    with catalogue_path(language).open("rb") as stream:
        return read_po(stream, language)


def compiled(catalogue: Catalog) -> bytes:
    stream = io.BytesIO()
    write_mo(stream, catalogue)
    return stream.getvalue()


def main() -> None:
    messages = source_messages()
    for language in TRANSLATED:
        path, catalogue = catalogue_path(language), read_catalogue(language)
        catalogue.update(messages, no_fuzzy_matching=True, update_creation_date=False)
        catalogue.header_comment, catalogue.fuzzy = HEADER, False
        with path.open("wb") as stream:
            write_po(stream, catalogue, width=0, ignore_obsolete=True, include_lineno=False)
        path.with_suffix(".mo").write_bytes(compiled(read_catalogue(language)))
        missing = sum(not all(message.string) if message.pluralizable else not message.string for message in catalogue)
        print(f"{language}: {len(catalogue)} messages, {missing} not translated")


if __name__ == "__main__":
    main()
