"""The tokeniser's two loops over every word. Nearly all words need nothing done, and the rest go to tokenizer.py."""


cdef inline bint alphabetic(str word):
    for letter in word:
        if not (u"a" <= letter <= u"z" or letter.isalpha()):
            return False
    return True


cdef inline bint small_ascii(str word):
    for letter in word:
        if letter > 127 or u"A" <= letter <= u"Z":
            return False
    return True


def split_runs(list runs not None, split):
    """A run of letters is a token, and `split` gives the tokens of any other."""
    cdef list tokens = []
    for run in runs:
        if alphabetic(run):
            tokens.append(run)
        else:
            tokens.extend(split(run))
    return tokens


def folded(list tokens not None, fold):
    """In lower case. `fold` decides where that may be wrong: for a token with more than letters."""
    return [token if small_ascii(token) else token.lower() if alphabetic(token) else fold(token) for token in tokens]
