"""The loops over every character or token: tokenising, and joining phrases."""

from cpython.dict cimport PyDict_GetItem
from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_Join, PyUnicode_Tailmatch
from libc.stdint cimport uint64_t

from .._support.random cimport GOLDEN, mix

cdef enum:
    REMEMBERED = 1 << 15  # tokens

cdef list recent = [""] * REMEMBERED


cdef inline bint is_word_letter(Py_UCS4 letter) noexcept:
    """What a regular expression's \\w matches, and its \\d does not."""
    if letter < 128:
        return u"a" <= letter <= u"z" or u"A" <= letter <= u"Z" or letter == u"_"
    return letter.isalnum() and not letter.isdecimal()


cdef inline str token_at(str text, Py_ssize_t start, Py_ssize_t stop, uint64_t hashed):
    """`text[start:stop]`. A common word is one string each time, which saves memory, and time in later steps."""
    cdef Py_ssize_t slot = mix(hashed) % REMEMBERED
    cdef str token = recent[slot]
    if len(token) != stop - start or not PyUnicode_Tailmatch(text, token, start, stop, -1):
        token = text[start:stop]
        recent[slot] = token
    return token


def runs_of_letters(str text not None, double shortest, double longest):
    """Those of a length within the limits that do not start with an underscore."""
    cdef list tokens = []
    cdef Py_ssize_t start = 0, at, length = len(text)
    cdef uint64_t hashed = 0
    for at in range(length + 1):
        if at < length and is_word_letter(text[at]):
            hashed = (hashed + ord(text[at])) * GOLDEN
            continue
        if start < at and shortest <= at - start <= longest and text[start] != u"_":
            tokens.append(token_at(text, start, at, hashed))
        start, hashed = at + 1, 0
    return tokens


cdef inline str joined(str delimiter, first, list between, last):
    return PyUnicode_Join(delimiter, [first, *between, last] if between else (first, last))


cdef inline bint scores_above(Counts phrases, first, last, phrase, threshold) except -1:
    """As gensim scores it. Its two scorers pass nothing that is rarer than `min_count`."""
    cdef PyObject* together = PyDict_GetItem(phrases.counts, phrase)
    if together == NULL or not <object>together > 0 or <object>together < phrases.min_count:
        return False
    first_count, last_count = phrases.counts.get(first, 0), phrases.counts.get(last, 0)
    if first_count <= 0 or last_count <= 0:
        return False
    if phrases.scorer is None:
        return (<object>together - phrases.min_count) / float(first_count * last_count) * len(phrases.counts) > threshold
    return phrases.scorer(first_count, last_count, <object>together, len(phrases.counts), phrases.min_count,
                          phrases.n_words) > threshold


cdef class Counts:
    """The counts of phrases that are not frozen. With no `scorer`, it is gensim's default."""

    cdef dict counts
    cdef object min_count, n_words, scorer

    def __cinit__(self, dict counts not None, min_count, n_words, scorer):
        self.counts, self.min_count, self.n_words, self.scorer = counts, min_count, n_words, scorer


def join_phrases(list sentence not None, scores, threshold, str delimiter not None, frozenset connectors not None):
    """From left to right, each two words whose score is above the threshold become one.

    `scores` is a dict of each phrase's, or the `Counts` from which to compute them.
    """
    cdef dict frozen = scores if type(scores) is dict else None
    cdef Counts counted = None if frozen is not None else <Counts?>scores
    cdef bint is_phrase
    cdef list tokens = [], between = []
    cdef bint has_connectors = len(connectors) > 0
    cdef PyObject* score
    waiting = None  # the word that may start a phrase. As in gensim, an empty one is dropped
    for word in sentence:
        if has_connectors and word in connectors:
            (between if waiting else tokens).append(word)
            continue
        if waiting:
            phrase = joined(delimiter, waiting, between, word)
            if frozen is None:
                is_phrase = scores_above(counted, waiting, word, phrase, threshold)
            else:
                score = PyDict_GetItem(frozen, phrase)
                is_phrase = score != NULL and <object>score > threshold
            if is_phrase:
                tokens.append(phrase)
                word = None
            else:
                tokens.append(waiting)
                if between:
                    tokens.extend(between)
        waiting = word
        if between:
            between = []
    if waiting:
        tokens.append(waiting)
        tokens.extend(between)
    return tokens
