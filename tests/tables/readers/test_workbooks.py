import io
import random
import zipfile
from datetime import date, datetime

import pytest
from simon.errors import InputError
from simon.tables.reading import check_rows_intact, list_read_warnings

openpyxl = pytest.importorskip("openpyxl")

EMPTY_RESULT = b"</f><v></v>" if openpyxl.LXML else b"</f><v />"


def encode_xlsx(rows, formats=(), merged=(), cells=()):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in rows:
        sheet.append(row)
    for reference, value in dict(cells).items():
        sheet[reference] = value
    for column, code in dict(formats).items():
        for cell in sheet[column]:
            cell.number_format = code
    for area in merged:
        sheet.merge_cells(area)
    book.save(output := io.BytesIO())
    return output.getvalue()


def replace_in_archive(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    assert any(old in part for part in parts.values())
    return encode_archive({name: part.replace(old, new) for name, part in parts.items()})


def encode_archive(parts):
    with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return output.getvalue()


def encode_ods(rows):
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "manifest")
    )
    table = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    return encode_archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f"<manifest:manifest {namespaces}/>",
            "content.xml": f"<office:document-content {namespaces}>"
            "<office:body><office:spreadsheet>"
            f'<table:table table:name="s">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def format_ods_cell(text, value_type="string", attributes=""):
    start = f'<table:table-cell office:value-type="{value_type}" {attributes}>'
    return f"{start}<text:p>{text}</text:p></table:table-cell>"


@pytest.mark.parametrize(
    ("code", "values", "expected"),
    [
        ("00000", [2139, 60614, 123456], ["02139", "60614", "123456"]),
        ("000\\-00\\-0000", [12345678, None], ["012-34-5678"]),
        ("[<=99999]00000;00000\\-0000", [2139, 21390001], ["02139", "02139-0001"]),
        ('"ID-"000', [7], ["ID-007"]),
        ('"$"#,##0.00', [1.125, -20, 0.00001], ["$1.1250", "-$20", "$0.00001"]),
        ("#,##0.00\\ [$€-407];[Red]\\-#,##0.00\\ [$€-407]", [1234.5], ["€1234.5"]),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', [0, 2.5], ["$0", "$2.5"]),
        ("[$CHF]\\ #,##0", [12], ["12 CHF"]),
        ("0.0%", [0.125, 0.07, 1], ["12.5%", "7%", "100%"]),
        ("0.0%", [0.125, 1 / 3], [0.125, 1 / 3]),
        ("0.0%", [0.125, 0.07, "15%"], ["12.5%", "7%", "15%"]),
        ("#,##0.00", [1234.5], [1234.5]),
        ('00 "kg"', [5], [5]),
        ("0.00E+00", [5], [5]),
        ("General", [1.125, "1,5", "2,75"], ["1,1250", "1,5", "2,75"]),
    ],
)
def test_number_format_keeps_meaning(read_content, code, values, expected):
    content = encode_xlsx([["value"], *([value] for value in values)], {"A": code})
    assert read_content(content).columns[0].to_pylist() == expected


def test_stored_dates_among_text_have_one_format(read_content):
    cells = [date(2024, 1, 2), datetime(2024, 1, 3, 9), "25/01/2024"]
    table = read_content(encode_xlsx([["due"], *([cell] for cell in cells)]))
    expected = ["2024-01-02 00:00:00", "2024-01-03 09:00:00", "25/01/2024"]
    assert table.columns[0].to_pylist() == expected


def test_merged_data_cells_are_filled_but_title_is_not(read_content, list_rows):
    rows = [["Sales in 2024"], ["region", "mon", "tue"], ["North", 1, 2], [None, 3], ["South", 4]]
    table = read_content(encode_xlsx(rows, merged=["A1:C1", "A3:A4", "B4:C4"]))
    assert list_rows(table) == [rows[1], ["North", 1, 2], ["North", 3, 3], ["South", 4, None]]


@pytest.mark.parametrize("result", [b"<v></v>", b"", b"<v>0</v>"])
def test_formula_without_result_stops_cast(read_content, result):
    content = encode_xlsx([["a", "b"], [1, "=A2*2"], [2, "=A3*2"]])
    content = replace_in_archive(content, EMPTY_RESULT, b"</f>" + result)
    table = read_content(content)
    assert table.columns[1].to_pylist() == [None, None]
    with pytest.raises(InputError, match=r"2 formulas \(first: cell B2\)"):
        check_rows_intact(table)


def test_formula_with_result_is_read(read_content, list_rows):
    content = encode_xlsx([["a", "b"], [1, "=A2*2"]])
    table = read_content(replace_in_archive(content, EMPTY_RESULT, b"</f><v>2</v>"))
    check_rows_intact(table)
    assert list_rows(table) == [["a", "b"], [1, 2]]


def test_distant_stray_cell_is_refused_before_loading(read_content):
    with pytest.raises(InputError, match="extends to cell ZZ100000"):
        read_content(encode_xlsx([["a", "b"], [1, 2]], cells={"ZZ100000": "x"}))


def test_other_sheets_are_warned_of_unless_sheet_is_given(read_content):
    book = openpyxl.load_workbook(io.BytesIO(encode_xlsx([["a", "b"], [1, 2]])))
    book.create_sheet("Costs").append(["c"])
    book.save(output := io.BytesIO())
    assert "'Costs'" in list_read_warnings(read_content(output.getvalue()).reading)[0]
    assert not list_read_warnings(read_content(output.getvalue(), sheet="1").reading)


def test_xls_keeps_formats_and_merged_cells(read_content, list_rows):
    xlwt = pytest.importorskip("xlwt")
    book = xlwt.Workbook()
    sheet = book.add_sheet("s")
    for column, name in enumerate(["region", "zip"]):
        sheet.write(0, column, name)
    sheet.write_merge(1, 2, 0, 0, "North")
    for row in (1, 2):
        sheet.write(row, 1, 2138 + row, xlwt.easyxf(num_format_str="00000"))
    book.save(output := io.BytesIO())
    assert list_rows(read_content(output.getvalue()))[1:] == [
        ["North", "02139"],
        ["North", "02140"],
    ]


def test_ods_keeps_formats_and_merged_cells(read_content, list_rows):
    header = list(map(format_ods_cell, ["region", "zip", "price"]))
    cells = [
        format_ods_cell("02139", "float", 'office:value="2139"'),
        format_ods_cell("2,50 €", "currency", 'office:currency="EUR" office:value="2.5"'),
    ]
    region = format_ods_cell("North", attributes='table:number-rows-spanned="2"')
    rows = [header, [region, *cells], ["<table:covered-table-cell/>", *cells]]
    assert list_rows(read_content(encode_ods(rows)))[1:] == [["North", "02139", "2.5 EUR"]] * 2
    rows.append([format_ods_cell("South"), '<table:table-cell table:formula="of:=1+1"/>'])
    with pytest.raises(InputError, match="cell B4"):
        check_rows_intact(read_content(encode_ods(rows)))


@pytest.mark.slow
def test_corrupt_workbook_is_read_or_raises_input_error(read_content):
    rows = [["zip", "price"], [2139, 1.5], [None, "=B2"], ["x", 3]]
    content = encode_xlsx(rows, {"A": "00000", "B": '"$"0.00'}, merged=["A2:A3"])
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    rng, outcomes = random.Random(0), set()
    for _ in range(300):
        name = rng.choice(["xl/worksheets/sheet1.xml"] * 3 + ["xl/styles.xml", "xl/workbook.xml"])
        part = bytearray(parts[name])
        offset = rng.choice([index for index, byte in enumerate(part) if byte == ord('"')]) + 1
        part[offset : offset + rng.randint(0, 2)] = rng.choice(
            [b"", b"0", b"9999", b"Z", b"-", b":"]
        )
        try:
            read_content(encode_archive({**parts, name: bytes(part)}))
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
