import re

import netCDF4
import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_array_equal

from fsdlib.analysis.options import TableQuestion, sorted_into
from fsdlib.analysis.table.roles import table_of
from fsdlib.errors import InputError
from fsdlib.problems.covariance_file import read_covariance
from fsdlib.tables.cells import Layout, Wanted
from fsdlib.tables.eigenvalues import read_eigenvalues
from fsdlib.tables.formats import about, read_cells

CLEAN = "size,price,age\n1.5,10.25,3\n-2.25,1200.5,7\n0.125,3,1\n4,-8.5,2\n1e-21,5,9\n2,6,4\n"
X = np.array([[1.5, 3], [-2.25, 7], [0.125, 1], [4, 2], [1e-21, 9], [2, 4]])
Y = np.array([10.25, 1200.5, 3, -8.5, 5, 6])
FRAME = pd.DataFrame({"size": X[:, 0], "price": Y, "age": X[:, 1]})
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "points that group thousands": GERMAN.replace("1200", "1.200"),
    "commas that group thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "quoted decimal commas": re.sub(r"([^;\n]+)", r'"\1"', GERMAN).replace(";", ","),
    "commas in names": GERMAN.replace("size", "size, in m, roughly"),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": "The price of six houses\n" + CLEAN.replace(",", "   "),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "a title that names the target": "Price,,\nby size, age, and more, 2024\n\n" + CLEAN,
    "a title in a semicolon file": "Houses, price\n" + GERMAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "case and spaces": CLEAN.replace("price", " PRICE "),
    "a name on two lines": CLEAN.replace("size", '"size\n(m)"'),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "pandas's index": FRAME.to_csv(),
    "the index saved twice": FRAME.rename_axis("Unnamed: 0").reset_index().to_csv(),
    "an id": FRAME.set_axis([9, 4, 17, 3, 8, 1]).rename_axis("ID").to_csv(),
    "R's row names": FRAME.set_axis(range(1, 7)).to_csv(index_label=False),
    "R's row names after a subset": FRAME.set_axis([2, 3, 5, 8, 9, 12]).to_csv(
        sep=" ", index_label=False
    ),
    "the same, quoted": FRAME.set_axis(list("235879")).to_csv(index_label=False, quoting=2),
    "negatives in brackets": CLEAN.replace("-2.25", "(2.25)").replace("-8.5", "(8.5)"),
    "every digit": CLEAN.replace("1e-21", "0.000000000000000000001"),
    "a total": FRAME.to_csv() + "Total,5.375,1217.25,26\n",
    "a total without a label": CLEAN + "5.375,1216.25,26\n",
    "a note below": CLEAN + "\nSource: our survey\n",
}


def saved(folder, text, name="table.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def read_table(path, target, **options):
    asked, layout = sorted_into(TableQuestion, options | {"target": target})
    with about(path):
        cells = read_cells(path, layout, Wanted([target], kernel="kernel" in options))
        return table_of(cells, asked, layout)


def assert_is_the_table(table):
    assert_array_equal(table.X, X)
    assert_array_equal(table.y, Y)


@pytest.mark.parametrize("form", SAVED)
def test_text_as_people_save_it(tmp_path, form):
    assert_is_the_table(read_table(saved(tmp_path, SAVED[form]), "price"))


def test_workbooks_and_arrays(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"about": ["houses"]}).to_excel(book, sheet_name="notes")
        FRAME.to_excel(book, sheet_name="data", startrow=2, startcol=1)
    np.savez(tmp_path / "b.npz", X=X, price=Y, seed=3)
    np.savez(tmp_path / "c.npz", data=FRAME.to_numpy(), columns=list(FRAME))
    xr.Dataset({"X": (("f", "row"), X.T), "Price": ("row", Y)}).to_netcdf(tmp_path / "d.nc")
    FRAME.to_xarray().to_netcdf(tmp_path / "e.nc")
    FRAME.to_parquet(tmp_path / "f.parquet")
    for suffix in ("gz", "bz2", "xz", "zip"):
        FRAME.to_csv(tmp_path / f"g.csv.{suffix}", sep=";", decimal=",")
    assert len(list(tmp_path.iterdir())) == 10
    for path in tmp_path.iterdir():
        assert_is_the_table(read_table(path, "price"))


def test_two_sheets_are_ambiguous(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        (FRAME * 2).to_excel(book, sheet_name="old")
        FRAME.to_excel(book, sheet_name="new")
    with pytest.raises(InputError, match=r"old, new .* --sheet"):
        read_table(path, "price")
    assert_is_the_table(read_table(path, "price", sheet="new"))


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        (
            "Title\n\n" + CLEAN + "\n1,2,NA\n",
            r"row 11, column 'age' is missing .* --missing drop",
            {"missing": "drop"},
        ),
        (CLEAN + "inf,2,3\n", r"row 8, column 'size' is infinite", {"missing": "drop"}),
        (
            CLEAN + "1,2,old\n",
            r"row 8, column 'age' holds the text 'old'.* --skip-row 8",
            {"skip_row": [8]},
        ),
        (
            CLEAN.replace("age\n", "age\nm,EUR,years\n"),
            r"row 2, column 'size' holds the text 'm'.* --skip-row 2",
            {"skip_row": [2]},
        ),
        (
            CLEAN + "1,5,2,3\n",
            r"row 8 has more cells .* --skip-row 8",
            {"skip_row": [8]},
        ),
        (CLEAN + "1,2,#DIV/0!\n", r"row 8, column 'age' is missing", {"missing": "drop"}),
        (CLEAN + "1,2,-\n", r"row 8, .* --na '-'", {"na": "-", "missing": "drop"}),
        (
            CLEAN.replace(",", ":"),
            r"no column 'price'.* --delimiter",
            {"delimiter": ":"},
        ),
    ],
)
def test_a_message_names_the_place_and_the_option_that_settles_it(tmp_path, text, message, remedy):
    path = saved(tmp_path, text)
    with pytest.raises(InputError, match=message):
        read_table(path, "price")
    assert_is_the_table(read_table(path, "price", **remedy))


@pytest.mark.parametrize(("mark", "as_decimal"), [(",", "comma"), (".", "point")])
def test_a_mark_that_may_group_thousands_is_not_guessed(tmp_path, mark, as_decimal):
    path = saved(tmp_path, f"x;y\n1;1{mark}250\n2;3\n5;2{mark}500\n3;4\n")
    with pytest.raises(InputError, match=r"row 2, column 2 holds 1.250.* --decimal"):
        read_table(path, "y")
    for decimal in ("comma", "point"):
        y = read_table(path, "y", decimal=decimal).y
        assert y[0] == (1.25 if decimal == as_decimal else 1250)


def test_rows_are_numbered_far_below_the_header(tmp_path):
    text = "Title\nx,y\n" + "1,2\n3,5\n" * 150
    for last, message in (("1,2,3", "row 303 has more cells"), ('"1,5",2', "row 303, column 'x'")):
        with pytest.raises(InputError, match=message):
            read_table(saved(tmp_path, text + last), "y")


def test_an_encoding_is_given_and_never_guessed(tmp_path):
    path = saved(tmp_path, CLEAN.replace("size", "größe"), encoding="cp1252")
    with pytest.raises(InputError, match="--encoding"):
        read_table(path, "price")
    assert read_table(path, "price", encoding="cp1252").encoding.features[0] == "größe"


def test_the_whole_column_settles_a_mark(tmp_path):
    text = "count;y\n" + "1;25\n" * 150 + "3;7\n" * 150 + "1.234;9\n"
    with pytest.raises(InputError, match=r"row 302, column 1 holds 1.234.* --decimal"):
        read_table(saved(tmp_path, text), "y")
    assert read_table(saved(tmp_path, text + "0,5;8\n"), "y", task="regression").X[-2] == 1234


def test_a_spelling_is_not_guessed(tmp_path):
    path = saved(tmp_path, "gene,y\nAA,1.5\nAa,2\naa,3\nAa,5\nbb,4\n")
    with pytest.raises(InputError, match=r"'AA' and 'Aa'.* --spelling merge .* --spelling keep"):
        read_table(path, "y")
    kept, merged = (read_table(path, "y", spelling=way) for way in ("keep", "merge"))
    assert kept.encoding.levels == [["AA", "Aa", "aa", "bb"]]
    assert (kept.X.sum(axis=0).tolist(), merged.X.sum(axis=0).tolist()) == ([1, 2, 1, 1], [4, 1])


def test_an_accent_is_one_letter_however_it_is_stored(tmp_path):
    path = saved(tmp_path, "site,y\nS\u00fcd,1.5\nSu\u0308d,2\nNord,3\n Nord ,5\n")
    assert read_table(path, "y").encoding.levels == [["Nord", "S\u00fcd"]]


def test_chemistry_is_neither_an_index_nor_missing(tmp_path):
    text = "NO,metal,zone,y\n12,Na,EU,1.5\n45,K,NA,2\n7,Li,EU,4\n88,Na,NA,3\n"
    with pytest.raises(InputError, match=r"row 3, column 'zone' is missing.* --na"):
        read_table(saved(tmp_path, text), "y")
    encoding = read_table(saved(tmp_path, text), "y", na="?").encoding
    assert encoding.columns == ["NO", "metal", "zone"]
    assert encoding.levels == [["K", "Li", "Na"], ["EU", "NA"]]


def test_several_columns_of_codes_at_once(tmp_path):
    path = saved(tmp_path, "a,b,y\n1,5,1.5\n2,5,2\n1,6,4\n2,6,3\n")
    assert read_table(path, "y", one_hot="a,b").encoding.features == ["a=1", "a=2", "b=5", "b=6"]


def test_a_cell_that_netcdf_never_wrote_is_missing(tmp_path):
    with netCDF4.Dataset(path := tmp_path / "a.nc", "w") as data:
        data.createDimension("row", 6)
        data.createVariable("price", "f8", "row")[:] = Y
        data.createVariable("size", "f8", "row")[:5] = X[:5, 0]
    with pytest.raises(InputError, match="row 6, column 'size' is missing"):
        read_table(path, "price")


def workbook(folder, change):
    book = openpyxl.Workbook()
    for row in [list(FRAME), *FRAME.to_numpy().tolist()]:
        book.active.append(row)
    change(book.active)
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def hide(sheet):
    sheet.parent.active = sheet.parent.create_sheet("about")
    sheet.sheet_state = "hidden"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: sheet.cell(3, 2, "=A3*2"), "cell B3 holds a formula with no stored value"),
        (hide, r"hidden \(Sheet\); choose with --sheet"),
        (lambda sheet: sheet.delete_rows(2, 6), "no rows below the header"),
    ],
)
def test_what_a_workbook_hides_is_named(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read_table(workbook(tmp_path, change), "price")


def test_a_category_in_merged_cells(tmp_path):
    def label(sheet):
        sheet["D1"], sheet["D2"], sheet["D6"] = "town", "Pau", "Dax"
        sheet.merge_cells("D2:D5")
        sheet.merge_cells("D6:D7")

    assert read_table(workbook(tmp_path, label), "price").X[:, -1].tolist() == [1, 1, 1, 1, 0, 0]


def test_a_stray_cell_far_down_adds_one_row_and_not_a_million(tmp_path):
    path = workbook(tmp_path, lambda sheet: sheet.cell(1_048_576, 1, "end"))
    table = read_table(path, "price", max_memory=0.01)
    assert_is_the_table(table)
    assert "row 1048576" in table.notes[0]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "size,price\n", "no rows below the header"),
        ("a.csv", CLEAN.replace("price", "prices"), "did you mean 'prices'"),
        ("a.csv", CLEAN.replace("age", "price"), "columns 2, 3 are all named"),
        ("a.csv", "x,price\n1,2\n2,2\n3,2\n5,2\n", "is 2 in every row"),
        ("a.csv", "x,price\n1,2\n2,3\n", "4 complete rows"),
        ("a.xlsx", CLEAN, "cannot be read"),
        ("a.npz", CLEAN, "cannot be read"),
        ("a.nc", CLEAN, "cannot be read"),
        ("a.parquet", CLEAN, "cannot be read"),
        ("a.csv.gz", CLEAN, "cannot be read"),
        ("a.ods", CLEAN, "save the table as"),
    ],
)
def test_unusable_files(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_table(saved(tmp_path, text, name), "price")


def test_pickled_arrays_are_not_loaded(tmp_path):
    np.savez(tmp_path / "a.npz", X=X.astype(object), price=Y)
    with pytest.raises(InputError, match="cannot be read"):
        read_table(tmp_path / "a.npz", "price")


def test_too_large_a_table_is_refused_before_it_is_parsed(tmp_path):
    path = saved(tmp_path, "x,y\n" + "1,2\n3,5\n" * 50_000 + 'this,"would,not,parse')
    with pytest.raises(InputError, match=r"100,00\d rows or more by 2 columns need about 0.11"):
        read_table(path, "y", max_memory=0.001)
    with pytest.raises(InputError, match=r"with a kernel need about 7\d\d GB"):
        read_table(path, "y", max_memory=100, kernel="rbf")


@pytest.mark.parametrize(
    "text",
    [
        "0.5\n2\n0.25\n",
        "0.5, 2, 0.25",
        "0.5 2 0.25\n",
        "# from our model\n5e-1\n2\n\n2.5e-1\n",
        "Eigenvalues\nEigenvalue\n0,5\n2\n0,25\n",
        "j;Eigenvalues\n1;0,5\n2;2\n3;0,25\n",
    ],
)
def test_lists_of_eigenvalues(tmp_path, text):
    found = read_eigenvalues(saved(tmp_path, text))
    assert found.values.tolist() == [0.5, 2, 0.25]
    assert (found.multiplicities.tolist(), found.signal) == ([1, 1, 1], None)


def test_two_bare_columns_are_ambiguous(tmp_path):
    path = saved(tmp_path, "2,5\n1,25\n")
    with pytest.raises(InputError, match=r"--columns .* --decimal comma"):
        read_eigenvalues(path)
    assert read_eigenvalues(path, layout=Layout(decimal="comma")).values.tolist() == [2.5, 1.25]
    assert read_eigenvalues(path, ["eigenvalue", "multiplicity"]).multiplicities.tolist() == [5, 25]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n-0.5\n", "row 2, .* negative"),
        ("NaN\n0.5\n0.2\n", "row 1, .* missing"),
        ("#DIV/0!\n0.5\n0.2\n", "row 1, .* missing"),
        ("about 1.0\n0.5\n0.2\n", "row 1, .* text"),
        ("eigenvalue,multiplicity\n1,1\n0.5,2.5\n", "row 3, column 'multiplicity' is 2.5"),
        ("eigenvalue,multiplcity\n1,1\n0.5,9\n", "did you mean 'multiplicity'"),
        ("0\n0\n", "largest eigenvalue"),
    ],
)
def test_unusable_spectra(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_eigenvalues(saved(tmp_path, text))


def test_dashes_in_a_files_name_are_no_option(tmp_path):
    (path := tmp_path / "sigma--final.csv").write_text("9,2\n3,4\n5,7\n")
    with pytest.raises(InputError, match=r"sigma--final\.csv: .*\(skip_row: leaves"):
        read_covariance(path)
