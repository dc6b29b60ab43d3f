"""The words by which labs name their columns, and the words of a name."""

import re
from collections.abc import Sequence

from face_impressions.tables.columns import plain

STIMULUS = r"stim(ulus|uli)?|faces?|images?|img|photos?|picture|pic|file(name)?|target|item"
TRAIT = r"trait|attribute|dimension|question|judge?ment|construct|scale|variable|adjective"
RATING = r"rating|response|resp|score|value|answer"
IDENTITY = r"identity|person|model"
RATER = (
    r"rater|participant|subject|subj|worker|user|observer|judge|respondent|ppt?|pid|sub|sid|"
    r"annotator|coder|perceiver|prolific|vp"
)
MEAN = r"mean|average|avg|m"
SD = r"sd|std|stdev|stddev"
STANDARD_ERROR = r"se|sem|stderr"
COUNT = r"n|nu|num|count|(n ?|num ?|number ?of ?)?(raters|ratings)"
# Columns that number or time the trials.
COUNTER = (
    r"trials?|rt|time(stamp)?|date|duration|latency|order|block|session|index|idx|row|run|onset|"
    r"rep(eat|etition)?|dt|seq(uence)?|position|wave|attempt|node|elapsed"
)
BOOKKEEPING = (
    rf"{COUNTER}|{RATER}|{SD}|{STANDARD_ERROR}|{COUNT}|id|var|variance|ci|median|min|max|total|sum|"
    r"notes?|comments?|remarks?|first column|unnamed|click|submit|progress|frame ?rate|"
    r"correct|acc(uracy)?|started|stopped|fold|version|slider start"
)
# What a column may say about a rater. Ratings are averaged over these as a matter of course.
ABOUT_RATERS = (
    rf"{RATER}|sex|gender|age|ethnicity|race|country|language|lab|site|region|browser|device|os|"
    r"hand(edness)?|education|sexual|sexpref"
)
# The last word of a column that tells kinds of rating apart.
KIND = (
    rf"{TRAIT}|\w*type|cond(ition)?|task|expression|emotion|phase|stage|view|pose|angle|kind|"
    r"orientation|category|manipulation|treatment|group|display|screen|zone|object|component|"
    r"prompt|practice|measure|modality|loop|exclu\w+|included?|valid"
)
KIND_VALUE = (
    r"neutral|smil\w+|happy|angry|sad|fear\w*|faces?|bod(y|ies)|voices?|upright|inverted|"
    r"(un)?masked|front\w*|profile|original|morph\w*|left|right"
)
TRAIT_WORD = (
    r"(un)?(attr(?!ib)|trust|domin|warm|compet|lik[ea]|masc|femin|threat|health|intell|smart|"
    r"caring|weird|aggress|confid|sociab|responsi|friend|approach|beaut|typical|distinct|famil|"
    r"memorab|honest|extr[ao]ver|babyfac|symmetr|kind|bold|happ|emostab|youth)\w*|age|old|mean|dom"
)
TOTAL = r"(grand |column |overall )?(totals?|sum|mean|average|avg|median|sd|std|stdev|se|n|count)"


def spaced(name: str) -> str:
    """Return a name's words in lower case: `raterID_2` gives `rater id 2`."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=\d)|(?<=\d)(?=[^\W\d_])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", apart.lower()))


def mentions(name: str, words: str) -> bool:
    return bool(re.search(rf"\b({words})(id)?\b", spaced(name)))


def is_called(name: str, words: str) -> bool:
    """Say whether the name is one of the words, perhaps followed by `id`, `name` or the like."""
    return bool(re.fullmatch(rf"({words})s?( ?(id|name|no|nr|num|number|code))?", spaced(name)))


def distinguishing(texts: Sequence[str]) -> list[str]:
    """Return each text without the words that all of them start and end with."""
    words = [re.findall(r"[^\W_]+(?:-[^\W_]+)*", text.lower()) for text in texts]
    for end in (0, -1):
        while min(map(len, words)) > 1 and len({each[end] for each in words}) == 1:
            words = [each[1:] if end == 0 else each[:-1] for each in words]
    short = [" ".join(each) for each in words]
    return short if len(set(short)) == len(set(texts)) > 1 and all(short) else list(texts)


def trait_names(texts: Sequence[str]) -> list[str]:
    """Name the traits that these questions ask about, as `warm` for `How warm is this face?`."""
    texts = [plain(re.sub(r"<[^>]*>", " ", text)) for text in texts]
    if all(len(text.split()) <= 3 and "?" not in text for text in texts):
        return texts
    items = [text.rpartition(" - ")[2] for text in texts]
    if len(set(items)) == len(set(texts)) and all(len(item.split()) <= 3 for item in items):
        return distinguishing(items)
    return named_traits(texts) or distinguishing(texts)


def named_traits(texts: Sequence[str]) -> list[str] | None:
    """Return the one common trait that each text names, if that tells all of them apart."""
    found = [trait_words(text) for text in texts]
    if all(len(words) == 1 for words in found):
        names = [words[0] for words in found]
        return names if len(set(names)) == len(set(texts)) else None
    return None


def trait_words(text: str) -> list[str]:
    return [word for word in dict.fromkeys(spaced(text).split()) if re.fullmatch(TRAIT_WORD, word)]
