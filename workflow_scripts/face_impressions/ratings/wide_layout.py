"""Tables with a row a rater, in which each column of ratings is about one photo."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from face_impressions.errors import some_of
from face_impressions.photos.labels import MOST, PhotoIndex
from face_impressions.photos.spellings import IMAGE_SUFFIX, is_image, spans
from face_impressions.ratings import vocabulary as words
from face_impressions.ratings.export import Export
from face_impressions.ratings.layout import ABOUT_ONE_PHOTO, FEWEST_MATCHES, Layout, RatingColumn
from face_impressions.ratings.programs.qualtrics import is_field
from face_impressions.ratings.questions import Answer, Question
from face_impressions.ratings.vocabulary import mentions
from face_impressions.tables.numbers import as_number

# What a survey records about a photo beside its rating.
_NOT_RATINGS = rf"rt|time|timer|timing|click|submit|do|text|order|duration|{words.SD}|n|count"
_NOT_QUESTIONS = re.compile(r"timing - |display order|(first|last) click|page submit|click count")
_NUMBERED_OTHERWISE = rf"{words.RATER}|q|qid|v|r|column|unnamed|trial|block"
# A set of columns this much smaller than the largest is another part of the survey.
LEAST_SHARE = 0.25
LONGEST_NAME = 14


@dataclass(frozen=True)
class PhotoColumn:
    """A column whose name or question holds a photo's `label`. `rest` is the rest of its name."""

    name: str
    label: str
    photos: list[str]
    rest: str
    question: str = ""


def photo_columns(export: Export, names: Sequence[str], index: PhotoIndex) -> list[PhotoColumn]:
    """Find the columns that name a photo. A name in the question outranks a loop's number."""
    names = [name for name in names if not is_field(name) or export.program != "Qualtrics"]
    by_question = _named_in_question(export, names, index)
    if len(by_question) >= FEWEST_MATCHES:
        return by_question
    return _named_in_header(export, names, index)


def question_parts(question: str) -> list[str]:
    """Return the parts of a question that could name a photo, with image files first."""
    files = [word for word in re.split(r"""[\s"'<>(),\[\]]+""", question) if is_image(word)]
    return files + [part.strip() for part in question.split(" - ") if len(part) < 200]


def _named_in_question(
    export: Export, names: Sequence[str], index: PhotoIndex
) -> list[PhotoColumn]:
    parts = {name: question_parts(export.questions.get(name, "")) for name in names}
    matches = index.candidates({p for each in parts.values() for p in each if not p.isdecimal()})
    found = []
    for name in names:
        if label := next((part for part in parts[name] if part in matches), None):
            rest = re.sub(r"^x?\d+_", "", name) if re.match(r"x?\d+_", name) else ""
            question = export.questions[name].replace(label, " ").strip(" -")
            found.append(PhotoColumn(name, label, matches[label], words.spaced(rest), question))
    return found if len({column.label for column in found}) >= FEWEST_MATCHES else []


def _named_in_header(export: Export, names: Sequence[str], index: PhotoIndex) -> list[PhotoColumn]:
    """Columns with the same words before and after a photo's name are matched as one family."""
    families: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name in names:
        families["", ""][name] = export.spelt(name)
        text = re.sub(r"^[xX](?=\d)", "", IMAGE_SUFFIX.sub("", export.spelt(name)))
        pieces = [piece.span() for piece in re.finditer(r"\d+|[^\W\d_]+", text)]
        for start, end in spans(len(pieces), LONGEST_NAME) if len(pieces) <= LONGEST_NAME else ():
            left, right = pieces[start][0], pieces[end - 1][1]
            if (start, end) != (0, len(pieces)):
                around = words.spaced(text[:left]), words.spaced(text[right:])
                families[around][name] = text[left:right]
    ranked = []
    for (before, after), labels in families.items():
        matches = index.candidates(labels.values(), numbers_inside=not before)
        are_numbers = all(label.lstrip("xX").isdecimal() for label in matches)
        if not matches or (are_numbers and not _are_photo_numbers(before, after, matches, labels)):
            continue
        rest = f"{before} {after}".strip()
        columns = [
            PhotoColumn(name, label, matches[label], rest, export.questions.get(name, ""))
            for name, label in labels.items()
            if label in matches and (not rest or len(matches[label]) <= len(index.photos) / 2)
        ]
        # `bfi_1` may be a questionnaire's item, and counts only if nothing is a closer fit.
        is_doubtful = are_numbers and bool(before)
        if is_doubtful and is_questionnaire([column.question for column in columns]):
            continue
        ranked.append(((is_doubtful, are_numbers, len(rest.split()), -len(columns)), columns))
    found: dict[str, PhotoColumn] = {}
    has_close_fits = False
    for (is_doubtful, *_), columns in sorted(ranked, key=lambda family: family[0]):
        if not (is_doubtful and has_close_fits):
            found = {column.name: column for column in columns} | found
            has_close_fits = not is_doubtful and len(found) >= FEWEST_MATCHES
    return [found[name] for name in names if name in found]


def _are_photo_numbers(
    before: str, after: str, matches: dict[str, list[str]], labels: dict[str, str]
) -> bool:
    """`rater_3` and `Q3` are not about photo 3."""
    if not before:
        return len(matches) >= FEWEST_MATCHES
    is_other = re.search(rf"\b({_NUMBERED_OTHERWISE})s?$", before)
    return not is_other and len(matches) >= max(FEWEST_MATCHES, MOST * len(labels))


def rating_columns(
    export: Export, found: Sequence[PhotoColumn], layout: Layout, are_chosen: bool
) -> list[RatingColumn]:
    """Sort the photos' columns into traits, and give a reason for each that holds no ratings."""
    rated = []
    for column in found:
        if mentions(column.rest, _NOT_RATINGS) or _NOT_QUESTIONS.search(column.question.lower()):
            layout.reasons[column.name] = ABOUT_ONE_PHOTO
        else:
            rated.append(column)
    groups = _by_trait(rated)
    numeric = [g for g in groups if export.holds_numbers(*(c.name for c in g), dressed=True)]
    # If no group holds numbers, reading the largest will name the first cell that is none.
    numeric = numeric or sorted(groups, key=len)[-1:]
    largest = max(map(len, numeric), default=0)
    kept = [group for group in numeric if len(group) >= LEAST_SHARE * largest]
    for group in groups:
        if group not in kept:
            reason = "asked of few photos" if group in numeric else "text"
            layout.reasons |= {column.name: reason for column in group}
    if not are_chosen:
        _refuse_twin_loops(export, kept)
    return [
        RatingColumn(column.name, trait, photo=column.label)
        for group, trait in zip(kept, _trait_names(kept), strict=True)
        for column in group
    ]


def _refuse_twin_loops(export: Export, groups: Sequence[Sequence[PhotoColumn]]) -> None:
    """Two loops that ask one question both count from 1, but seldom show the same photos."""
    asked = Counter(g[0].question for g in groups if g[0].question and g[0].label.isdecimal())
    if twins := [group[0] for group in groups if asked[group[0].question] > 1]:
        patterns = [group[0].name.replace(group[0].label, "*", 1) for group in groups]
        raise Question(
            f"{export.name}: {some_of(twin.name for twin in twins)} ask the same question in "
            "different loops, which may show different photos",
            [
                Answer("to give a table of each column and its photo", ["--names", "FILE"]),
                Answer("if each loop is a trait of its own", ["--rating-column", *patterns]),
            ],
        )


def is_questionnaire(questions: Sequence[str]) -> bool:
    """Say whether the columns each ask something else, as those about photos do not."""
    return 2 * len({re.sub(r"\S*\d\S*", "", question) for question in questions}) > max(
        2, len(questions)
    )


def _by_trait(columns: Sequence[PhotoColumn]) -> list[list[PhotoColumn]]:
    """Use the coarsest grouping in which no photo has two columns."""

    def question(column: PhotoColumn) -> str:
        return re.sub(r"\S*://\S*", "", column.question)

    keys: list[Callable[[PhotoColumn], object]] = [
        lambda column: tuple(words.trait_words(f"{column.rest} {column.question}")),
        question,
        lambda column: column.rest,
    ]
    for key in keys:
        groups = defaultdict(list)
        for column in columns:
            groups[key(column)].append(column)
        is_single = all(len({c.label.lower() for c in g}) == len(g) for g in groups.values())
        if is_single and FEWEST_MATCHES * len(groups) <= len(columns):
            break
    return list(groups.values())


def _trait_names(groups: Sequence[Sequence[PhotoColumn]]) -> list[str]:
    if len(groups) <= 1:
        return [" ".join(words.trait_words(group[0].rest)) for group in groups]
    questions = [Counter(c.question for c in group).most_common(1)[0][0] for group in groups]
    if all(questions) and len(set(questions)) == len(groups):
        return words.trait_names(questions)
    rests = [group[0].rest for group in groups]
    return words.named_traits(rests) or [rest.replace(" ", "_") or "rating" for rest in rests]


def drop_computed_rows(export: Export, names: Sequence[str]) -> None:
    """Drop the last rows, whatever their labels, from one that is the mean or sum of the rest."""
    if len(names) < 5 or len(export.files.labels) > 1:
        return
    columns = [export.columns[name] for name in names[:50]]
    values = np.ma.masked_invalid(
        np.column_stack([np.array([*map(as_number, c.labels)])[c.codes] for c in columns])
    )
    for row in range(max(2, len(export) - 4), len(export)):
        above, here = values[:row], values[row]
        for total in (above.mean(axis=0), above.sum(axis=0)):
            is_equal = (abs(total - here) <= 0.051).compressed()
            if len(is_equal) >= 5 and is_equal.all() and (above.std(axis=0) > 0).sum() >= 5:
                export.leave_out(np.arange(len(export)) >= row, "that sum up the rows above")
                return
