"""A workbook's rival sheets and hidden rows are never passed over, whichever command reads it."""

import pytest
import xlsxwriter

from engine.saving.model_file import save_model
from tests.cli.test_commands import logitdesk  # noqa: F401 (a fixture)
from tests.engine.study.test_externals import PUBLISHED, patients

FRAME = patients(-2, rows=200)[["a", "b", "y"]]


def write_workbook(path, frame, doubt):
    with xlsxwriter.Workbook(path) as book:
        for name in ("spring", "autumn")[: 1 + (doubt == "sheet")]:
            sheet = book.add_worksheet(name)
            for number, row in enumerate([list(frame), *frame.astype(float).to_numpy().tolist()]):
                sheet.write_row(number, 0, row)
        sheet.set_row(3, options={"hidden": doubt == "hidden"})
    return path


@pytest.mark.parametrize(("doubt", "answer"), [("sheet", "autumn"), ("hidden", "skip")])
def test_a_doubt_about_the_rows_stops_every_command(logitdesk, tmp_path, doubt, answer):  # noqa: F811
    main, model = tmp_path / "main.csv", tmp_path / "m.ldmodel"
    FRAME[:100].to_csv(main, index=False)
    save_model(PUBLISHED, model)
    book = write_workbook(tmp_path / "book.xlsx", FRAME[100:], doubt)
    scoring = ("predict", model, "--out", tmp_path / "out.csv", "--file")
    for command in (("evaluate", model), ("compare", model, model), scoring):
        assert f"--{doubt}" in logitdesk(*command, book, status=2)
        logitdesk(*command, book, f"--{doubt}", answer)
    refusal = logitdesk("train", main, "--as-is", "all", "--holdout-file", book, status=2)
    assert "book.xlsx has" in refusal and doubt in refusal and "--" not in refusal
