"""The stated limits on input."""

MAX_BYTES = 2 * 1024**3
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_TERMS = 1_000
MAX_DEGREE = 6
SHEET_ROWS = 1_048_576  # of a workbook, with its header
