import gzip

import pytest
from simon.errors import InputError
from simon.tables.reading import check_rows_intact, describe, list_read_warnings
from simon.tables.sources import TableStream, read_table

HEADER = "shop,city,sales\n"
DATA = "Zoë's Café,Köln,120\nOak,Lyon,80\nElm,Málaga,45\n"
CLEAN = HEADER + DATA
ROWS = [line.split(",") for line in CLEAN.splitlines()]

VARIANTS = {
    "clean": (CLEAN, None),
    "semicolons": (CLEAN.replace(",", ";"), "semicolons"),
    "tabs": (CLEAN.replace(",", "\t"), "tabs"),
    "pipes": (CLEAN.replace(",", "|"), "pipes"),
    "declared separator": ("sep=:\n" + CLEAN.replace(",", ":"), "':'"),
    "spaces after commas": (CLEAN.replace(",", ", "), "space after"),
    "spaces before quotes": (CLEAN.replace(",", ", ").replace("Lyon", '"Lyon"'), "space after"),
    "all quoted": ("".join('"' + '","'.join(row) + '"\n' for row in ROWS), None),
    "byte-order mark": (CLEAN.encode("utf-8-sig"), None),
    "utf-16": (CLEAN.encode("utf-16"), "utf-16"),
    "utf-16, big end first": (("\ufeff" + CLEAN).encode("utf-16-be"), "utf-16"),
    "utf-32": (CLEAN.encode("utf-32"), "utf-32"),
    "single quotes": (
        "".join("'" + "','".join(row).replace("ë's", "ë''s") + "'\n" for row in ROWS),
        "single quotes",
    ),
    "escaped single quotes": (
        "".join("'" + "','".join(row).replace("ë's", "ë\\'s") + "'\n" for row in ROWS),
        "escape",
    ),
    "padded pipes": (CLEAN.replace(",", " | "), "pipes"),
    "aligned left": ("".join("{:<14}{:<9}{}\n".format(*row) for row in ROWS), "aligned"),
    "aligned right": ("".join("{:>14}{:>9}{:>7}\n".format(*row) for row in ROWS), "aligned"),
    "aligned below a title": (
        "Sales of all shops in the year 2024\n\n"
        + "".join("{:<12}{:<8}{:>6}\n".format(*row) for row in ROWS),
        "aligned",
    ),
    "excel text formulas": (CLEAN.replace("80", '="80"').replace("45", '"=""45"""'), None),
    "comment between rows": (CLEAN.replace("Oak", "# till 2\nOak"), "1 comment (line 3)"),
    "comment with the table's width": (
        CLEAN.replace("Oak", "# new till, cable, fuse\nOak"),
        "1 comment",
    ),
    "comment with many separators": (
        CLEAN.replace("Oak", "# a" + ", b" * 40 + "\nOak"),
        "1 comment",
    ),
    "repeated header": (CLEAN.replace("Oak", HEADER + "Oak"), "1 repeated header row (line 3)"),
    "concatenated with byte-order marks": (
        CLEAN.replace("Elm", "\ufeff" + HEADER + "Elm"),
        "repeated",
    ),
    "repeated title and header": (
        "Sales\n" + CLEAN.replace("Elm", "Sales\n" + HEADER + "Elm"),
        "2 repeated",
    ),
    "key-value rows without a blank one": (
        "Report,Sales\nAuthor,Tills\n" + CLEAN,
        "Skipped 2 rows",
    ),
    "long key-value preamble": (
        "".join(f"Setting {n},on\n" for n in range(60)) + "\n" + CLEAN,
        "Skipped 61 rows",
    ),
    "rule below the header": (HEADER + "----,----,-----\n" + DATA, "1 row of units"),
    "gzipped": (gzip.compress(CLEAN.encode()), None),
    "crlf": (CLEAN.replace("\n", "\r\n"), None),
    "cr": (CLEAN.replace("\n", "\r"), None),
    "mixed line ends": (CLEAN.replace("\n", "\r\n", 2), None),
    "no last line end": (CLEAN.rstrip(), None),
    "blank lines at the end": (CLEAN + "\n  \n\n", None),
    "nul padding": (CLEAN + "\0", None),
    "trailing separators": (CLEAN.replace("\n", ",\n"), "1 column with no name"),
    "trailing separators below the header": (HEADER + DATA.replace("\n", ",\n"), "1 column"),
    "empty rows": (CLEAN.replace("Oak", "\n,,\n   \nOak"), "3 blank rows"),
    "padded names": (" shop,city  ,sales \n" + DATA, None),
    "title": ("Sales in 2024\n" + CLEAN, "'Sales in 2024'"),
    "title from a spreadsheet": ("Sales,,\n,,\n" + CLEAN, "Skipped 2 rows"),
    "details above": ("Report,Sales\nYear,2024\n\n" + CLEAN, "Skipped 3 rows"),
    "many details above": (
        "Till,Oslo\nNorth,59.9\nEast,10.7\nHeight,94\nFrom,2020\nTo,2021\n\n" + CLEAN,
        "Skipped 7 rows",
    ),
    "comments": ("# made by a till, version 2\n# in euros\n" + CLEAN, "Skipped 2 rows"),
    "two-row header": ("Place,,Figures\n" + CLEAN, "header has 2 rows"),
    "units": (HEADER + ",,EUR\n" + DATA, "units: 'EUR'"),
    "total": (CLEAN + "Total,,245\n", "'Total, 245'"),
    "a pivot table's total": (CLEAN + "Gesamtergebnis,,245\n", "1 row below"),
    "a total without a name": (CLEAN + ",,245\n", "1 row below"),
    "a rule and notes": (CLEAN + "____\n© The tills\nStand: 1.2.2024\n", "3 rows below"),
    "total and source": (CLEAN + "Total,,245\n\nSource: the tills\n", "2 rows below"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_read_table_normalizes_variant_and_describes_it(read_content, list_rows, variant):
    content, notice = VARIANTS[variant]
    table = read_content(content)
    assert list_rows(table) == ROWS
    check_rows_intact(table)
    sentences = " ".join(describe(table.reading))
    assert notice in sentences if notice else not sentences


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n",
        "a,b\n1,2\n",
        "colour,count\n#ff0000,1\n#00ff00,2\nred,3\n",
        "rank,name\n1,Ann\n#N/A,Bo\n3,Cy\n",
        "metric,value\nsales,4\n# of shops,2\nstaff,9\n",
        "tag\n#news\nsport\n# tips\n",
        "path,size\nC:\\temp\\,1\nD:\\,2\n",
        "name,code\nO'Neil,'01\nd'Arcy,'02\n",
        "word,count\n'tis,1\ngoin',2\n'n',3\nrock,4\nroll,5\n",
        "full name\nAnn Lee\nBo Ek\nCy Ray\n",
        "phone number\n555 1234\n555 9876\n555 1000\n",
        "date and time\n2024-01-15 09:00 AM\n2024-01-16 10:00 PM\n2024-01-17 11:00 AM\n",
        "note\nGood.  Very good.\nBad.  Sad.\nFine.  Okay then.\n",
        "name,score\nAnn,absent\nBo,3\nCy,4\nDi,5\n",
        "country,2020\nFiji,1500\nPeru,3000\nChad,900\n",
        "a,a,\n1,2,3\n",
        "a,b\nx,\ny,\n",
        "name,25,50,75,90\na,30,62,55,80\nb,40,52,73,92\nc,25,49,82,71\n",
        "0\n1\n0\n1\n3\n",
        "option,votes\n(a) agree,4\n(b) neutral,5\n(c) disagree,\n",
        "team,goals\nA,1\nB,0\nC,1\n,2\n",
        "lead,zinc\n<0.5,<2\n1.2,4\n2.2,5\n3.1,9\n",
        "zip,id\n01234,+0049\nNA,null\n",
        "# of items,price\na;b,2\n",
        "a,b,c,d\n|89|,é|NA|,é||NA,é|\n",
        "day,kind\n2016-03-11,x\n2015-01-01,y\n4031-04-12,sum\n",
        "#,name\n1,Ann\n2,Bo\n",
        ",name\n0,Ann\n1,Bo\n",
        "0,1,2\n5,3,1\n0,2,2\n",
        "2021,2022,2023\n2020,1999,2001\n1950,2030,2000\n",
        "firm,staff\nShell,80\nBP,70\nTotal,100\n",
        "part,count\nx,1\nTotal,1\ny,2\nTotal,4\n",
        "name,age\nAnn,unknown\nBo,31\nCy,40\n",
        "name,age\nAnn,thirty\nBo,31\nCy,40\n",
        'size,part\n5" pipe,a\n7" pipe,b\n',
        "cat,dog\ncat,\n,dog\ncat,dog\ncat,dog\n",
    ],
)
def test_read_table_keeps_unusual_plain_table(read_content, list_rows, content):
    table = read_content(content)
    assert list_rows(table) == [line.split(",") for line in content.splitlines()]
    check_rows_intact(table)


def test_quoted_cells_keep_separators_quotes_and_line_breaks(read_content, list_rows):
    table = read_content('"long\nname",b\n"x,\r\n\r\ny","say ""hi"""\n')
    assert list_rows(table) == [["long\nname", "b"], ["x,\r\n\r\ny", 'say "hi"']]


def test_decimal_commas_are_not_separators(read_content, list_rows):
    assert list_rows(read_content("a;b\n1,5;2,5\n3,5;4,5\n"))[1] == ["1,5", "2,5"]
    assert list_rows(read_content("price\n1,5\n3,25\n")) == [["price"], ["1,5"], ["3,25"]]


def test_stray_quotes_in_tsv_are_text(read_content, list_rows):
    table = read_content('id\tline\n1\t"Go," he said\n2\t"Stop\n')
    assert list_rows(table)[1:] == [["1", '"Go," he said'], ["2", '"Stop']]


def test_blank_line_in_one_column_is_missing_cell(read_content, list_rows):
    assert list_rows(read_content('age\n1\n\n3\n""\n\n')) == [["age"], ["1"], [""], ["3"], [""]]


def test_title_is_skipped_above_one_column(read_content, list_rows):
    assert list_rows(read_content("River Boise\n\nflow\n1\n3\n")) == [["flow"], ["1"], ["3"]]


@pytest.mark.parametrize("data", [DATA.replace("120", "60"), "A,x,p\nB,y,q\nA,x,r\nA,x,s\n"])
def test_first_row_like_others_is_data(read_content, list_rows, data):
    table = read_content(data)
    assert not any(table.names)
    assert list_rows(table)[1:] == [line.split(",") for line in data.splitlines()]


@pytest.mark.parametrize(
    "data",
    [
        "01/02/2024,-2500.00,RENT\n02/02/2024,-4.00,TEA\n03/02/2024,-8.10,BUS\n",
        "a dull film,0\na fine film,1\nso long,0\n",
        "1,Ann,2\n2,Bo,5\n3,Cy,1\n",
    ],
)
def test_first_row_of_values_is_not_header(read_content, data):
    assert (
        read_content(data).rows
        == read_content(f"Export from a till\n\n{data}", skip_rows=2).rows
        == 3
    )


def test_title_is_skipped_above_headerless_table(read_content):
    table = read_content("Meter 7\n\n2024-01-01,63,0.5\n2024-01-02,28,1.5\n2024-01-03,16,2.5\n")
    assert (table.rows, len(table.columns)) == (3, 3)


def test_header_with_numbers_is_described(read_content):
    assert "read as the header" in describe(read_content("Ann,1850\nBo,920\nCy,310\n").reading)[0]


def test_table_above_wider_table_is_not_title(read_content):
    narrow = "name,count\n" + "".join(f"n{n},{n}\n" for n in range(9))
    assert read_content(narrow + "\na,b,c,d,e\n1,2,3,4,5\n").names[:2] == ["name", "count"]


def test_cell_after_trailing_separator_does_not_shift_names(read_content):
    assert read_content("id,name\n1,a,\n2,b,\n3,c,late\n").names == ["id", "name", ""]


def test_stray_quotes_are_detected_below_first_rows(read_content, list_rows):
    table = read_content("id\tline\n" + "1\tplain\n" * 99 + '2\t"Go," he said\n')
    assert list_rows(table)[-1] == ["2", '"Go," he said']


@pytest.mark.parametrize(
    ("encoding", "line"),
    [("cp1252", "Cantù,più"), ("cp1254", "Muğla,Türkiye"), ("cp932", "東京,日本")],
)
def test_code_page_is_never_guessed(read_content, list_rows, encoding, line):
    content = f"city,land\nOslo,Norge\n{line}\n".encode(encoding)
    with pytest.raises(InputError, match=r"line 3 is not utf-8.*encoding='cp1252'"):
        read_content(content)
    assert list_rows(read_content(content, encoding=encoding))[2] == line.split(",")


def test_byte_order_mark_overrides_encoding_option(read_content, list_rows):
    assert list_rows(read_content(CLEAN.encode("utf-8-sig"), encoding="cp1252")) == ROWS


def test_single_word_above_text_table_is_title(read_content):
    assert read_content("People,,\nname,city,job\nAnn,Oslo,cook\n").names == ["name", "city", "job"]
    assert read_content(",,job\nAnn,Oslo,cook\nBo,Rome,vet\n").names == ["", "", "job"]


def test_group_row_disambiguates_repeated_names(read_content):
    table = read_content(",Men,,Women,\ncity,age,pay,age,pay\nOslo,1,2,3,4\nRome,5,6,7,9\n")
    assert table.names == ["city", "Men age", "Men pay", "Women age", "Women pay"]


def test_r_row_names_become_unnamed_column(read_content, list_rows):
    assert list_rows(read_content('"a","b"\n"1",5,6\n"2",7,8\n'))[:2] == [
        ["", "a", "b"],
        ["1", "5", "6"],
    ]


def test_ragged_rows_keep_order_and_cells(read_content, list_rows):
    table = read_content("a,b\nx,1\ny\nz,3,extra\nw,4\n")
    assert list_rows(table)[1:] == [
        ["x", "1", ""],
        ["y", "", ""],
        ["z", "3", "extra"],
        ["w", "4", ""],
    ]
    assert describe(table.reading) == [
        "Padded 1 short row (line 3) with blank cells.",
        "Kept the extra cells of 1 long row (line 4) in columns without a name.",
    ]


def test_total_of_long_table_must_equal_sum(read_content):
    content = "firm,staff\n" + "Oak,2\n" * 3000
    assert read_content(content + "Total,6000\n").rows == 3000
    assert read_content(content + "Total,7\n").rows == 3001
    assert read_content(content + "Total,9000\n").rows == 3001


@pytest.mark.parametrize(("total", "row_count"), [(6000, 3000), (9000, 3001)])
def test_total_of_streamed_table_is_verified_on_all_rows(write_file, total, row_count):
    path = write_file("firm,staff\n" + "Oak,2\n" * 3000 + f"Total,{total}\n")
    assert sum(batch.rows for batch in TableStream(path, batch_bytes=2000)) == row_count


def test_options_override_each_guess(read_content, list_rows):
    content = 'x\nа:б\nед:ед\n"1:2\nTotal:9\n'.encode("cp1251")
    table = read_content(
        content,
        encoding="windows-1251",
        separator=":",
        quoting=False,
        skip_rows=1,
        header_rows=1,
        units_rows=1,
        footer_rows=1,
    )
    assert list_rows(table) == [["а", "б"], ['"1', "2"]]
    assert read_content(CLEAN + "Total,,245\n", footer_rows=0).rows == 4
    assert read_content(CLEAN, header_rows=0).rows == 4
    assert read_content(CLEAN, separator="none").names == [HEADER.strip()]


def test_utf_16_without_bom_requires_encoding(read_content, list_rows):
    content = CLEAN.encode("utf-16-le")
    assert list_rows(read_content(content, encoding="utf-16-le")) == ROWS
    with pytest.raises(InputError, match="encoding"):
        read_content(content, encoding="utf-16")


def test_long_cell_is_not_truncated(read_content, list_rows):
    cell = "word " * 1_000_000
    assert list_rows(read_content(f'a,b\n1,"{cell}"\n2,x\n'))[1:] == [["1", cell], ["2", "x"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_head_may_end_inside_character(read_content, monkeypatch, encoding):
    content = ("\ufeff" * (encoding == "utf-16-be") + "é,ü\n" + "ééé,üüü\n" * 50).encode(encoding)
    for size in range(100, 112):
        monkeypatch.setattr("simon.tables.opening._HEAD_BYTES", size)
        assert read_content(content).names == ["é", "ü"]


def test_decode_error_gives_line_number(read_content, monkeypatch):
    monkeypatch.setattr("simon.tables.opening._HEAD_BYTES", 1000)
    with pytest.raises(InputError, match=r"line 9002 .*0xe9"):
        read_content(b"a,b\n" + b"x,1\n" * 9000 + b"caf\xe9,2\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n\n", "empty"),
        (bytes(range(256)) * 4, "binary"),
        (b"\0" * 500, "binary"),
        (b"%PDF-1.4\n1 0 obj\n", "binary"),
        (CLEAN.encode("utf-16-le"), "encoding="),
        ("都市,国\n東京,日本\n大阪,日本\n".encode("cp932"), "encoding="),
        (gzip.compress(CLEAN.encode())[:-9], "gzip data is truncated"),
        (b"\xfd7zXZ\0", "decompress it first"),
        (b"<!DOCTYPE html><p>Not found", "HTML"),
        (b'a,b\n1,"x\n2,y\n3,z\n', "quote on line 2"),
        (b'a,b\n1,x\n2,"y', "quote on line 3"),
        (b'a,b\n1,"x\n2,y\n3,"z"\n', "quote on line 2"),
        (b'a,"b\n1,x\n2,y\n', "quote on line 1"),
        (b"a,b,c\n1,x,y\n2,x,y\n3,x", "middle of line 4"),
        (b"a,b\n" + b"x,2\n" * 40 + b"1," * 30 + b"\n", "line 42 has 30 cells"),
        (b"a," * 100_001, "limit of 100,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_file_error_names_file_and_cause(read_content, content, cause):
    with pytest.raises(InputError, match=rf"^\S+table.csv: .*{cause}[^\n]*$"):
        read_content(content)


def test_oversized_cell_or_row_raises(read_content, monkeypatch):
    monkeypatch.setattr("simon.tables.limits.MAX_CELL_BYTES", 100)
    with pytest.raises(InputError, match="column 'b': a cell is longer"):
        read_content("a,b\n1," + "x" * 101)
    monkeypatch.setattr("simon.tables.text.MAX_ROW_BYTES", 200)
    with pytest.raises(InputError, match="a row is longer"):
        read_content("a,b\n1," + "x" * 300)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            'a,b\n"27\\", matte",1\n"C:\\\\x\\temp",\\N\n',
            [['27", matte', "1"], ["C:\\x\\temp", "\\N"]],
        ),
        ("a,b\nShelf\\, oak,1\nMug,2\nMat,3\n", [["Shelf, oak", "1"], ["Mug", "2"], ["Mat", "3"]]),
        ('a,b\n"C:\\dir\\",1\n"D:\\",2\n', [["C:\\dir\\", "1"], ["D:\\", "2"]]),
        (
            "a,b\n'Fern, potted',1\nMoss,2\nIvy,3\n",
            [["Fern, potted", "1"], ["Moss", "2"], ["Ivy", "3"]],
        ),
        ('a,b\n"Kora" Hurt,1\n"Las",2\n', [['"Kora" Hurt', "1"], ['"Las"', "2"]]),
        ('a,b\nx, "Soup, cold"\ny, "Rice"\n', [["x", "Soup, cold"], ["y", "Rice"]]),
        ("a b\n1.5 2\n2.25 30\n", [["1.5", "2"], ["2.25", "30"]]),
        ('"a" "b"\n"New York" 2\n"Rome" 30\n', [["New York", "2"], ["Rome", "30"]]),
        (
            "a         b\nNew York  1,5\n          2,5\nRome\n",
            [["New York", "1,5"], ["", "2,5"], ["Rome", ""]],
        ),
        (
            "a                 b\n2024-01-15 09:00  1\n2024-01-16 10:00  2\n",
            [["2024-01-15 09:00", "1"], ["2024-01-16 10:00", "2"]],
        ),
        ("a   b\n1000    2\n3  40\n5      6\n", [["1000", "2"], ["3", "40"], ["5", "6"]]),
        ('a,b\n1,"12 Main St\nLeeds, UK"\n2,x\n', [["1", "12 Main St\nLeeds, UK"], ["2", "x"]]),
        ("Site,Oak Hill\nOwner,Board\n\na,b\nx,1\ny,2\n", [["x", "1"], ["y", "2"]]),
        (
            "Site,Oak Hill\nHeight,120\n\na,b\n2024-01-15,1\n2024-01-16,2\n",
            [["2024-01-15", "1"], ["2024-01-16", "2"]],
        ),
        ("Site: Oak\nOwner: Board, Inc\n\na,b\nx,1\ny,2\n", [["x", "1"], ["y", "2"]]),
        ("Serial,123\nRate,60\n\na,b\nx,1\ny,2\n", [["x", "1"], ["y", "2"]]),
        ("Report,Staff\nYear,2024\n\na,b\n" + "x,p\n" * 6, [["x", "p"]] * 6),
        ("a,b\nx,1\n% reset\n#again\ny,2\n", [["x", "1"], ["y", "2"]]),
        ("a,b\nx,p\n# paused, resumed\ny,q\n", [["x", "p"], ["y", "q"]]),
        (
            "a,b\nSalt Lake City,1\n\nNew York City,\n",
            [["Salt Lake City", "1"], ["New York City", ""]],
        ),
        ("Site:,Oak Hill\na,b\nx,1\ny,2\n", [["x", "1"], ["y", "2"]]),
        ("a,b\nx,1\n\ny,absent\nz,2\nw,3\n", [["x", "1"], ["y", "absent"], ["z", "2"], ["w", "3"]]),
        ("a,b\nx,p\ny,q\na,b\nz,r\n", [["x", "p"], ["y", "q"], ["z", "r"]]),
    ],
)
def test_read_table_resolves_dialect_and_layout(read_content, list_rows, content, expected):
    table = read_content(content)
    assert list_rows(table) == [["a", "b"], *expected]
    check_rows_intact(table)


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        ("a,b,c\nx,1,2\ny,1,200,4\nz,3,4\n", "line 3 has more cells", {"long_rows": "keep"}),
        ("a,b,c\nx,1,2\ny,1,200,\nz,3,4\n", "line 3 has more cells", {"long_rows": "keep"}),
        ("a,b\nx,1,5\ny,2\nz,3\n", "line 2 has more cells", {"long_rows": "keep"}),
        ("id,price\n1,3,50\n2,4,25\n3,7,75\n", r"line 2 \(and 2 more\)", {"long_rows": "keep"}),
        ('a,b\n"x\ny",1\nz,2,3\nw,4\n', "line 4 has more cells", {"long_rows": "keep"}),
        ('a,b,c\n1,x,2\n2,",4\n3,",5\n4,y,6\n', "line 3 has a stray quote", {"quoting": False}),
        (
            'a,b,c\n1,x,2\n2,"Big,4\n3,w,1\n4,12",5\n',
            "line 3 has a stray quote",
            {"quoting": False},
        ),
        (
            '"a","b"\n"x","1"\n"say "hi" now","2"\n"y","3"\n',
            "line 3 has a stray",
            {"quoting": True},
        ),
        ("Ann,1850\nBo,920\nCy,310\n", "row 1 .* header or data", {"header_rows": 0}),
        (
            "name,n,n\nAnn,absent,sick\nBo,1,2\nCy,3,4\n",
            "row 2 .* second header",
            {"header_rows": 1},
        ),
        ("a,b\nabsent,sick\n1,2\n3,4\n", "row 2 .* units", {"units_rows": 0}),
    ],
)
def test_check_rows_intact_raises_until_option_is_given(read_content, content, message, options):
    table = read_content(content)
    with pytest.raises(InputError, match=rf"table.csv: {message}.*{next(iter(options))}="):
        check_rows_intact(table)
    assert list_read_warnings(table.reading)
    check_rows_intact(read_content(content, **options))


def test_options_disable_comment_and_repeated_header_detection(read_content):
    content = CLEAN.replace("Oak", f"# note\n% note\n{HEADER}Oak")
    assert read_content(content, comment_prefix="none", skip_repeated_headers=False).rows == 6
    assert read_content(content, comment_prefix="%").reading["comment_rows"]["first"] == [4]


def test_list_read_warnings_omits_what_options_request(read_content):
    content = "Sales\n" + CLEAN.replace("Oak", "# note\nOak")
    assert len(list_read_warnings(read_content(content).reading)) == 2
    assert not list_read_warnings(read_content(content, skip_rows=1, comment_prefix="#").reading)


def test_quoted_crlf_on_arrow_chunk_boundary_keeps_line_feed(read_content):
    filler = b"1," + b"x" * 1021 + b"\n"
    rows = filler * 1023 + b'2,"' + b"y" * 1020 + b'\r\nz"\n' + filler
    assert rows[2**20 - 1 : 2**20 + 1] == b"\r\n"
    assert read_content(b"a,b\n" + rows).columns[1][1023].as_py().endswith("y\r\nz")


def test_read_table_keeps_first_row_as_data_when_one_of_few_words_recurs(tmp_path):
    groups = ["Asian", "White", "Black"]
    rows = [f"Person {'abcdefghi'[index]},{groups[index % 3]}\n" for index in range(9)]
    (tmp_path / "people.csv").write_text("".join(rows))
    table = read_table(tmp_path / "people.csv")
    assert (table.rows, table.reading["header_rows"]) == (9, 0)
