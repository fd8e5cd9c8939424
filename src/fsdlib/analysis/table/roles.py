"""What each column is for: the target, a feature, a label of the rows, or their date."""

import re
from dataclasses import dataclass

import numpy as np

from fsdlib.analysis.options import TableQuestion
from fsdlib.analysis.table.dates import holds_dates, times_of
from fsdlib.core.arrays import Array, Indices
from fsdlib.errors import InputError
from fsdlib.learners.nested.folds import LEAST_FOLDS
from fsdlib.tables.cells import Cells, Layout, listed, plain, shown
from fsdlib.tables.formats import columns_in_use, named
from fsdlib.tables.numbers import is_number
from fsdlib.tables.table import Encoding, clean, codes_of, encode, levels_of, target_values

_ID_WORD = re.compile(r"(?i:(^|[\W_])id$|^id[\W_])|[a-z]I[Dd]$")
_UNIT_NAME = re.compile(
    r"(subject|subj|patient|participant|person|sample|specimen|animal)(id|no|nr|number|name|code)?"
)
_AMOUNT = re.compile(r"[-+<>~(]?[^\w\s]?\s?[-+]?\d[\d.,\s]*([^\d\s]{1,5})?")
# A column of fewer values than this names kinds, not individuals.
LEAST_INDIVIDUALS = 10
MOST_CLASSES = 200
MISSING_REMEDY = (
    "give --missing drop to leave those rows out, --missing impute to fill the gaps, or --drop for "
    "the column; or, if that cell is a real value, list with --na what does mean missing"
)


@dataclass(frozen=True)
class Table:
    """With `classes`, y holds places in that list. NaN in X is a gap to be filled.

    `identifiers` gives each row's value, as a number, in the columns that tie rows together.
    """

    X: Array
    y: Array
    rows: Indices
    encoding: Encoding
    target: str
    classes: list[str]
    identifiers: dict[str, Indices]
    order: str | None
    times: Array | None
    notes: list[str]

    @property
    def responses(self) -> Array:
        """What is regressed on: the target as one column, or an indicator for each class."""
        return np.eye(len(self.classes))[self.y.astype(int)] if self.classes else self.y[:, None]


def table_of(cells: Cells, asked: TableQuestion, layout: Layout) -> Table:
    target = cells.find_one(asked.target, "--target")
    group = [cells.find_one(asked.group, "--group")] if asked.group else []
    order = [cells.find_one(asked.order, "--order")] if asked.order else []
    if target in (*group, *order):
        raise InputError("--group and --order must name other columns than the target")
    one_hot = named(cells, asked.one_hot, "--one-hot")
    free = set(range(len(cells.names))) - named(cells, asked.drop, "--drop") - one_hot
    free -= {target, *group, *order}
    dated = [column for column in sorted(free) if holds_dates(cells, column)]
    labels = [i for i in sorted(free - {*dated}) if _is_label(cells, i, target)]
    tying = group or [i for i in labels if _ties_rows(cells, i, target)]
    aside = [target, *group, *order, *dated, *labels]
    columns = [i for i in columns_in_use(cells, asked.drop, [*aside, *one_hot]) if i not in aside]

    categories = {i for i in columns if i in one_hot or _holds_categories(cells, i)}
    dated.sort(key=lambda column: not all(cells.words(column)))
    needed = [target, *group, *(order or dated[:1]), *columns * (asked.missing != "impute")]
    remedy = MISSING_REMEDY if asked.missing == "refuse" else None
    clean(cells, {*columns} - categories, needed, remedy)
    order = order or _only_order(cells, dated, asked.dates)
    X, encoding = encode(cells, columns, categories, layout, asked.kernel != "linear")
    y, classes = _target(cells, target, asked.task, layout)

    for words, some in (
        ("Read as categories: {}.", sorted(categories)),
        ("Left out as labels of the rows: {}. To use one, name it with --one-hot.", labels),
        ("Left out as dates: {}.", dated),
    ):
        cells.notes += [words.format(listed(list(map(cells.label, some))))] * bool(some)
    if gaps := int(np.isnan(X).any(axis=1).sum()):
        cells.notes.append(f"Rows whose gaps were filled with the training rows' means: {gaps:,}.")
    return Table(
        X,
        y,
        cells.rows,
        encoding,
        cells.name(target),
        classes,
        {cells.name(column): _individuals(cells, column) for column in tying},
        cells.name(order[0]) if order else None,
        times_of(cells, order[0], asked.dates) if order else None,
        cells.notes,
    )


def _individuals(cells: Cells, column: int) -> Indices:
    """A number for each value. A row without one is on its own."""
    words = np.array([word.casefold() for word in cells.words(column)])
    codes = np.unique(words, return_inverse=True)[1]
    return np.where(words == "", len(words) + np.arange(len(words)), codes)


def _named_as_identifier(cells: Cells, column: int) -> bool:
    name = cells.names[column]
    if not (_ID_WORD.search(name) or _UNIT_NAME.fullmatch(plain(name))):
        return False
    values = cells.values[:, column]
    return not np.any(values[np.isfinite(values)] % 1) or column in cells.text


def _fixes_the_target(cells: Cells, column: int, target: int) -> bool:
    """Whether rows that share its value share their target, more often than luck would have it."""
    who, what = _individuals(cells, column), _individuals(cells, target)
    count, pairs = len(np.unique(who)), np.unique(np.column_stack([who, what]), axis=0)
    if target in cells.text and count < 2 * len(np.unique(what)):
        return False  # it names the classes themselves
    luck = np.sum((np.bincount(what) / len(what)) ** 2) ** (len(who) - count)
    return len(pairs) - count <= 0.05 * min(count, len(who) - count) and bool(luck < 1e-4)


def _is_label(cells: Cells, column: int, target: int) -> bool:
    by_name = _named_as_identifier(cells, column)
    if not (by_name or _mostly_text(cells, column)):
        return False
    words = list(filter(None, cells.words(column)))
    count = len(set(words))
    if by_name:
        many = count >= min(LEAST_INDIVIDUALS, len(cells.rows))
        return many or (count >= LEAST_FOLDS and _fixes_the_target(cells, column, target))
    if _looks_like_amounts(words):
        return False
    if count > min(0.9 * len(cells.rows), max(len(cells.rows) / 2, 100)):
        return True
    return count >= LEAST_INDIVIDUALS and _fixes_the_target(cells, column, target)


def _ties_rows(cells: Cells, column: int, target: int) -> bool:
    repeats = len(np.unique(_individuals(cells, column))) < len(cells.rows)
    return repeats and (
        _named_as_identifier(cells, column) or _fixes_the_target(cells, column, target)
    )


def _mostly_text(cells: Cells, column: int) -> bool:
    """By its cells; or by its distinct values, as in a column of 4, front and rear."""
    if column not in cells.text:
        return False
    words, numbers = list(filter(None, cells.text[column])), cells.values[:, column]
    numbers = numbers[~np.isnan(numbers)]
    return len(words) > len(numbers) or len(set(words)) > len(set(numbers))


def _looks_like_amounts(words: list[str]) -> bool:
    """Such as $1,200 or 12%. As categories they would lose their sizes."""
    distinct = set(words)
    amounts = sum(bool(_AMOUNT.fullmatch(word)) or is_number(word) for word in distinct)
    return amounts > min(10, len(words) / 2) and amounts > len(distinct) / 2


def _holds_categories(cells: Cells, column: int) -> bool:
    if column in cells.categorical or _named_as_identifier(cells, column):
        return True
    _refuse_amounts(cells, column, f"--one-hot '{cells.label(column)}'")
    return _mostly_text(cells, column)


def _refuse_amounts(cells: Cells, column: int, option: str) -> None:
    if _mostly_text(cells, column) and _looks_like_amounts([*filter(None, cells.words(column))]):
        row = int(np.argmax(cells.text[column] != ""))
        raise InputError(
            f"{cells.place(row, column)} holds '{shown(cells.text[column][row])}'. If the column "
            "holds amounts, save them as bare numbers with one decimal mark (see --decimal); if "
            f"it holds categories, give {option}"
        )


def _only_order(cells: Cells, dated: list[int], dates: str | None) -> list[int]:
    complete = [column for column in dated if all(cells.words(column))]
    times = np.array([times_of(cells, column, dates) for column in complete])
    if len(times) > 1 and (np.diff(times[:, np.lexsort(times)]) < 0).any():
        names = listed(list(map(cells.label, complete)))
        raise InputError(f"the dates in {names} put the rows in different orders; give --order")
    return dated[:1]


def _target(cells: Cells, column: int, task: str | None, layout: Layout) -> tuple[Array, list[str]]:
    name = cells.label(column)
    if task == "classification":
        cells.categorical.add(column)
    elif column not in cells.categorical:
        _refuse_amounts(cells, column, "--task classification")
    y, classes = target_values(cells, column, layout, ["--task classification"])
    if task == "regression":
        if column in cells.text:
            raise InputError(
                f"--task regression needs numbers, but '{name}' holds {listed(classes)}"
            )
        return cells.values[:, column].copy(), []
    values, counts = np.unique(y, return_counts=True)
    if not classes and len(values) == 2:
        classes = levels_of(cells, column, layout)
        y = codes_of(cells, column, classes, False).astype(float)
    elif not classes and _may_be_codes(values, counts):
        raise InputError(
            f"the target '{name}' has only the values {listed([f'{x:g}' for x in values], 10)}. "
            "Give --task classification if they stand for classes, or --task regression if amounts"
        )
    if len(classes) > min(max(len(y) / 2, 2), MOST_CLASSES):
        raise InputError(
            f"the target '{name}' has {len(classes):,} classes in {len(y):,} rows "
            f"({listed(classes)}); the limit is {MOST_CLASSES}, with two rows to a class on average"
        )
    return y, classes


def _may_be_codes(values: Array, counts: Indices) -> bool:
    """A few whole numbers that recur; or more, if they count up from 0 or 1 and none is rare."""
    if np.any(values % 1) or counts.mean() < 3:
        return False
    numbered = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    return len(values) <= 10 or (numbered and counts.min() >= max(3, counts.max() / 10))
