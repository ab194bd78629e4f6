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


def join_phrases(list sentence not None, dict scores not None, threshold, str delimiter not None,
                 frozenset connectors not None):
    """From left to right, each two words whose score is above the threshold become one."""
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
            score = PyDict_GetItem(scores, phrase)
            if score != NULL and <object>score > threshold:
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
