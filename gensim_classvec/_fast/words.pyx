"""The loops over every character or token: tokenising, counting pairs, and joining phrases."""

from cpython.dict cimport PyDict_GetItem
from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_Join


cdef inline bint is_word_letter(Py_UCS4 letter) noexcept:
    """What a regular expression's \\w matches, and its \\d does not."""
    if letter < 128:
        return u"a" <= letter <= u"z" or u"A" <= letter <= u"Z" or letter == u"_"
    return letter.isalnum() and not letter.isdecimal()


def runs_of_letters(str text not None, double shortest, double longest):
    """Those of a length within the limits that do not start with an underscore."""
    cdef list tokens = []
    cdef Py_ssize_t start = 0, at, length = len(text)
    for at in range(length + 1):
        if at == length or not is_word_letter(text[at]):
            if start < at and shortest <= at - start <= longest and text[start] != u"_":
                tokens.append(text[start:at])
            start = at + 1
    return tokens


cdef inline int count(dict counts, key) except -1:
    cdef PyObject* known = PyDict_GetItem(counts, key)
    counts[key] = 1 if known == NULL else <object>known + 1
    return 0


cdef inline str joined(str delimiter, first, list between, last):
    return PyUnicode_Join(delimiter, [first, *between, last] if between else (first, last))


def count_pairs(sentence, dict counts not None, str delimiter not None, frozenset connectors not None):
    """Count each word, and each two with only connectors between them. Returns the sentence's length."""
    cdef list between = []
    cdef Py_ssize_t length = 0
    cdef bint has_connectors = len(connectors) > 0
    previous = None
    for word in sentence:
        length += 1
        if has_connectors and word in connectors:
            if previous is not None:
                between.append(word)
            continue
        count(counts, word)
        if previous is not None:
            count(counts, joined(delimiter, previous, between, word))
        previous = word
        if between:
            between = []
    return length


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
