from gui.report.pdf import TEXT_HEIGHT, Strip, paginate


def strip(height, leads=False, **more):
    return Strip(height, lambda painter, top: None, leads, **more)


def dealt(*strips):
    return [[each for _top, each in page] for page in paginate(list(strips))]


def test_heading_and_caption_move_with_their_figure():
    text, heading, caption, figure = strip(TEXT_HEIGHT - 100), strip(20, True), strip(20, True), strip(70)
    assert dealt(text, heading, caption, figure) == [[text], [heading, caption, figure]]


def test_long_table_repeats_its_header():
    header = strip(20, True)
    rows = [strip(20, header=header) for _row in range(120)]
    pages = dealt(header, *rows)
    assert len(pages) == 3 and all(page[0] is header for page in pages)
    assert [row for page in pages for row in page[1:]] == rows


def test_a_run_taller_than_a_page_is_still_cut():
    pages = paginate([strip(300, True, before=10) for _figure in range(7)])
    assert sum(map(len, pages)) == 7
    assert all(top + each.height <= TEXT_HEIGHT for page in pages for top, each in page)
