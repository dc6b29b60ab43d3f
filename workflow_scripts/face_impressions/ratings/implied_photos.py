"""The photos that a table is about, judged from the table alone where no folder is given."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from os.path import commonprefix

from face_impressions.errors import InputError
from face_impressions.photos.spellings import image_in, is_image, without_suffix
from face_impressions.ratings import vocabulary as words
from face_impressions.ratings.export import FILE, Export
from face_impressions.ratings.layout import FEWEST_MATCHES, find_rater_column
from face_impressions.ratings.programs import qualtrics
from face_impressions.ratings.questions import Answer, Question
from face_impressions.ratings.vocabulary import is_called, mentions
from face_impressions.ratings.wide_layout import LEAST_SHARE, is_questionnaire, question_parts
from face_impressions.tables.columns import is_blank, plain
from face_impressions.tables.numbers import as_whole_number
from face_impressions.tables.table import ROW_NAMES

# With this many columns of numbers beside a rater's ID, they are photos rather than traits.
MANY_COLUMNS = 12


def implied_photos(
    export: Export, names: Sequence[str], stimulus_column: str | None, rater_column: str | None
) -> tuple[list[str], str | None]:
    """Return the photos' names, and the column that gives them if only its name shows that."""
    names = [name for name in names if name not in (FILE, rater_column)]
    if stimulus_column:
        return _in_column(export, stimulus_column), stimulus_column
    parts = (part for name in names for part in question_parts(export.questions.get(name, "")))
    cells = (image_in(cell) for name in names for cell in export.labelled(name).labels[:300_000])
    for labels in (map(export.spelt, names), parts, cells):
        if len(files := _distinct(filter(is_image, labels))) >= FEWEST_MATCHES:
            return files, None
    is_survey = export.program == qualtrics.PROGRAM
    if not is_survey and (column := _named_column(export, names)):
        return _in_column(export, column), column
    numeric = [
        export.spelt(name)
        for name in names
        if export.holds_numbers(name, dressed=is_survey)
        and not (qualtrics.is_field(name) or mentions(export.spelt(name), words.BOOKKEEPING))
    ]
    rater_column = rater_column or find_rater_column(export, [n for n in names if n != "id"], None)
    numbered = _numbered(export, numeric) if export.has_header else []
    others = [] if is_survey else _other_columns(export, [n for n in names if n != rater_column])
    if numbered and others and not rater_column and len(others[0][1]) == len(export):
        name = others[0][0]
        raise Question(
            f"{export.name}: without the photos, it is unclear what the column {name!r} names",
            [
                Answer("if it names photos", ["--stimulus-column", name]),
                Answer("if it names raters, and each column is a photo", ["--rater-column", name]),
            ],
        )
    if numbered:
        return numbered, None
    if rater_column and not is_survey and len(numeric) >= MANY_COLUMNS:
        ratings_of_one = Counter(export.columns[rater_column].codes.tolist())
        if max(ratings_of_one.values()) < MANY_COLUMNS or not others:
            return numeric, None
    if others:
        return _in_column(export, others[0][0]), others[0][0]
    raise InputError(
        f"{export.name}: nothing in it clearly names photos. Give their folder as --images, their "
        "column as --stimulus-column, or a table of each label and its photo as --names"
    )


def _named_column(export: Export, names: Sequence[str]) -> str | None:
    called = [n for n in names if is_called(export.spelt(n), f"{words.STIMULUS}|{words.IDENTITY}")]
    called += [
        name
        for name in names
        if mentions(export.spelt(name), words.STIMULUS) and not export.holds_numbers(name)
    ]
    best = max(called, key=lambda name: len(export.columns[name].labels), default=None)
    return best if best and len(export.columns[best].labels) >= FEWEST_MATCHES else None


def _other_columns(export: Export, names: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Return the columns that could still name photos, from that with the most labels."""
    found = [
        (name, export.columns[name].labels)
        for name in names
        if not mentions(export.spelt(name), f"{words.COUNTER}|{words.KIND}|{words.ABOUT_RATERS}")
        and (
            not export.holds_numbers(name)
            or is_called(name, "id")
            or (name == "column 1" and len(names) == 2)
            or (name == ROW_NAMES and len(names) < MANY_COLUMNS)
        )
        and not mentions(name, "notes?|comments?|remarks?")
    ]
    found.sort(key=lambda each: (export.holds_numbers(each[0]), -len(each[1])))
    return [each for each in found if len(each[1]) >= FEWEST_MATCHES]


def _in_column(export: Export, name: str) -> list[str]:
    labels = [image_in(cell) for cell in export.labelled(name).labels if not is_blank(cell)]
    if 2 * len(files := [*filter(is_image, labels)]) > len(labels):
        return _distinct(files)
    return _distinct(label for label in labels if not re.fullmatch(words.TOTAL, label.lower()))


def _distinct(labels: Iterable[str]) -> list[str]:
    """Return the labels without their extension and shared folder, each in one spelling."""
    paths = [without_suffix(label).replace("\\", "/") for label in dict.fromkeys(labels)]
    paths = list(map(as_whole_number, paths))
    shared = commonprefix(paths).rfind("/") + 1  # noqa: RUF071
    return list({plain(path): path[shared:] for path in reversed(paths)}.values())


def _numbered(export: Export, names: Sequence[str]) -> list[str]:
    """Return the photos in names such as `fc01`, `fc01_1`, `3_traits_2` and `warm_fc01`."""
    families = defaultdict(list)
    for name in names:
        if re.search(r"\d", name):
            families[re.sub(r"\d+", "#", name.lower())].append(name)
    loops = [n for shape, each in families.items() if re.match(r"x?#_[^\W\d]", shape) for n in each]
    if len(loops) >= FEWEST_MATCHES:
        return _distinct(name.partition("_")[0].lstrip("xX") for name in loops)
    likely = [
        each
        for shape, each in families.items()
        if not re.match("[qrv]#", shape)
        and not is_questionnaire([export.questions.get(name.lower(), "") for name in each])
    ]
    least = max(FEWEST_MATCHES, LEAST_SHARE * max(map(len, likely), default=0))
    labels = [_without_trait(name) for each in likely if len(each) >= least for name in each]
    stems = [re.sub(r"[\W_][^\W_]+$", "", label) for label in labels]
    endings = {label[len(stem) :] for label, stem in zip(labels, stems, strict=True)}
    # An ending that every photo has is a question's, and not a part of the photos' names.
    photos = len(set(stems))
    is_crossed = len(endings) < photos and len(endings) * photos <= 1.25 * len(labels)
    return _distinct(stems if is_crossed else labels)


def _without_trait(name: str) -> str:
    """Return `fc01` for `warm_fc01`, for `How warm is fc01?` and for a second `fc01 (2)`."""
    name = re.sub(r" \(\d+\)$", "", name)
    if len(name.split()) > 2 and len(numbered := re.findall(r"[\w-]*\d[\w-]*", name)) == 1:
        return numbered[0]
    first, *rest = re.split(r"[\W_]+", name, maxsplit=1)
    return rest[0] if rest and words.trait_words(first) and first.isalpha() else name
