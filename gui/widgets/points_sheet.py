"""A points score as one printed page."""

from collections.abc import Sequence
from html import escape

from PySide6.QtGui import QPaintDevice, QTextDocument

from engine.explain.about import about, model_title
from engine.explain.points_tables import cutoff_note, group_rows, totals_text
from engine.formatting import risk
from engine.i18n import _
from engine.model.findings import doubts
from engine.model.prediction import disclaimer, span_text
from engine.points.score import Score
from gui.printing import paint_on_one_page
from gui.theme import font

TOTALS_PER_LINE = 11
BANDS_PER_LINE = 6
BLANK = "_" * 24
STYLE = (
    "h2 { margin: 0 } h3 { margin-top: 14px; margin-bottom: 4px } p { margin-top: 3px; margin-bottom: 3px }"
    "table { border-collapse: collapse; margin-bottom: 10px }"
    "td { border: 1px solid #999; padding: 4px; vertical-align: middle }"
)


def print_card(score: Score, device: QPaintDevice) -> None:
    document = QTextDocument()
    document.setDefaultFont(font(13))
    document.setDefaultStyleSheet(STYLE)
    document.setHtml(card_html(score))
    paint_on_one_page(document, device)


def card_html(score: Score) -> str:
    model = score.model
    groups = [
        f"{group.name} ({totals_text(group)})" + (f": {group.advice}" if group.advice else "")
        for group in group_rows(score)
    ]
    ranges = [f"{field.title}: {span_text(field, field.span)}" for field in model.inputs if field.span]
    facts = [f"{heading}: {text}" for heading, text in about(model) if heading != _("Risk groups")]
    patient = f"{_('Patient: {label}').format(label=BLANK)}    {_('Date: {date}').format(date=BLANK)}"
    return "".join(
        [
            f"<h2>{escape(model_title(model))}</h2><p></p>{_lines([patient])}",
            _section(_("Points"), _items(score) + _lines(score.definitions)),
            _section(_("From total to risk"), _totals(score) + _lines([cutoff_note(score)])),
            _section(_("Risk groups"), _lines(groups)),
            _section(_("Caution"), _lines([finding.message for finding in doubts(model)])),
            _section(_("Ranges that the score was made on"), _lines(["; ".join(ranges)] if ranges else [])),
            _section(_("About this model"), _lines([*facts, disclaimer()])),
        ]
    )


def _section(heading: str, content: str) -> str:
    return content and f"<h3>{escape(heading)}</h3>{content}"


def _lines(lines: Sequence[str]) -> str:
    return f"<p style='white-space: pre-wrap'>{'<br>'.join(map(escape, lines))}</p>" if lines else ""


def _items(score: Score) -> str:
    """A row for each item, with an empty box for the patient's points."""
    width = min(max(len(item.points) for item in score.card.items), BANDS_PER_LINE)
    rows = []
    for variable, item in zip(score.model.variables, score.card.items, strict=True):
        cells = [
            f"<td align='center'>{escape(band)}<br><b>{points}</b></td>"
            for band, points in zip(variable.levels, item.points, strict=True)
        ]
        lines = [cells[start : start + width] for start in range(0, len(cells), width)]
        for number, line in enumerate(lines):
            name = f"<td rowspan='{len(lines)}' width='24%'><b>{escape(variable.caption)}</b></td>"
            box = f"<td rowspan='{len(lines)}' width='9%'></td>"
            spare = f"<td colspan='{width - len(line)}' bgcolor='#f2f2f2'></td>" if len(line) < width else ""
            bands = "".join(line) + spare
            rows.append(bands if number else name + bands + box)
    return _table([*rows, f"<td colspan='{width + 1}' align='right'><b>{escape(_('Total points'))}</b></td><td></td>"])


def _totals(score: Score) -> str:
    pairs, rows = list(score.risks.items()), []
    for start in range(0, len(pairs), TOTALS_PER_LINE):
        line = pairs[start : start + TOTALS_PER_LINE]
        totals = "".join(f"<td align='center' bgcolor='#f2f2f2'><b>{total}</b></td>" for total, _risk in line)
        risks = "".join(f"<td align='center'>{escape(risk(probability))}</td>" for _total, probability in line)
        rows += [
            f"<td bgcolor='#f2f2f2'><b>{escape(_('Total points'))}</b></td>{totals}",
            f"<td>{escape(_('Risk'))}</td>{risks}",
        ]
    return _table(rows)


def _table(rows: Sequence[str]) -> str:
    return "<table width='100%'>" + "".join(f"<tr>{cells}</tr>" for cells in rows) + "</table>"
