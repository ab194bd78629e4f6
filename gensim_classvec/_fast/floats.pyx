"""Rows of float32 as text and back, with the digits that NumPy writes and the values that it reads."""

import numpy as np

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

cdef extern from "Python.h":
    double PyOS_string_to_double(const char* text, char** end, void* overflow_error) except? -1.0

cdef enum:
    WIDEST = 32      # characters of a number, with room to spare
    MOST_PLACES = 12  # a float32 times 10**12 is still exact in a double
    EXACT_DIGITS = 15
    EXACT_POWER = 22

cdef double[EXACT_POWER + 1] POWERS
POWERS[:] = [float(10**int(power)) for power in np.arange(EXACT_POWER + 1)]


cdef inline double halfway(float size, int step) noexcept nogil:
    """To the next float32 up or down."""
    cdef int32_t bits
    cdef float neighbour
    memcpy(&bits, &size, 4)
    bits += step
    memcpy(&neighbour, &bits, 4)
    return (<double>size + neighbour) / 2


cdef inline int write_decimal(char* out, uint64_t digits, int places) noexcept nogil:
    """Write digits / 10**places, which is below 10,000, and return its length."""
    cdef int at, point = 1
    if places == 0:
        digits, places = 10 * digits, 1
    while digits >= POWERS[places + point]:
        point += 1
    for at in range(point + places, point, -1):
        out[at] = c"0" + digits % 10
        digits //= 10
    out[point] = c"."
    for at in range(point - 1, -1, -1):
        out[at] = c"0" + digits % 10
        digits //= 10
    return point + 1 + places


cdef inline int write_shortest(char* out, float value) noexcept nogil:
    """The fewest digits that read back as this value. Returns their length, or 0 where NumPy must decide."""
    cdef float size = fabs(value)
    cdef int places, sign = value < 0
    cdef double low, high, scaled
    cdef int64_t below
    cdef bint down, up
    if not 1e-4 <= <double>size < 1000:
        return 0
    low, high = halfway(size, -1), halfway(size, 1)
    for places in range(MOST_PLACES + 1):
        scaled = size * POWERS[places]
        below = <int64_t>scaled
        down, up = below > low * POWERS[places], below + 1 < high * POWERS[places]
        if down and up:
            if scaled - below == 0.5:
                return 0
            up = scaled - below > 0.5
        elif not down and not up:
            continue
        out[0] = c"-"
        return sign + write_decimal(out + sign, below + up, places)
    return 0


def write_rows(list keys not None, const float[:, ::1] rows not None):
    """A line for each key, which is bytes, with its row."""
    if len(keys) != rows.shape[0]:
        raise ValueError("each row needs a key")
    cdef bytearray text = bytearray(sum(map(len, keys)) + rows.shape[0] * (rows.shape[1] * WIDEST + 1))
    cdef char* start = text
    cdef char* out = start
    cdef Py_ssize_t row, column, length
    cdef bytes part
    for row in range(rows.shape[0]):
        part = keys[row]
        memcpy(out, <char*>part, len(part))
        out += len(part)
        for column in range(rows.shape[1]):
            out[0] = c" "
            length = write_shortest(out + 1, rows[row, column])
            if not length:
                part = str(np.float32(rows[row, column])).encode()
                length = len(part)
                memcpy(out + 1, <char*>part, length)
            out += 1 + length
        out[0] = c"\n"
        out += 1
    return start[: out - start]


cdef inline bint is_digit(char letter) noexcept nogil:
    return c"0" <= letter <= c"9"


cdef const char* read_number(const char* start, float* value) except? NULL:
    """Returns where it ends, or NULL if it is no plain and finite number. As in NumPy, it is a double first."""
    cdef const char* at = start + (start[0] == c"-" or start[0] == c"+")
    cdef int64_t digits = 0, count = 0, places = 0
    cdef bint has_point = False
    cdef double number
    cdef char* end
    while is_digit(at[0]) or at[0] == c"." and not has_point:
        if at[0] == c".":
            has_point = True
        else:
            if count < EXACT_DIGITS:
                digits = 10 * digits + (at[0] - c"0")
            count += 1
            places += has_point
        at += 1
    if not count:
        return NULL
    if count <= EXACT_DIGITS and at[0] != c"e" and at[0] != c"E":
        number = digits / POWERS[places]  # both are exact, so the quotient is rounded once
        value[0] = -number if start[0] == c"-" else number
        return at
    number = PyOS_string_to_double(start, &end, NULL)
    value[0] = number
    return end if fabs(number) < 3e38 else NULL


def read_row(bytes line not None, Py_ssize_t start, float[:, ::1] rows not None, Py_ssize_t row):
    """Whether the line from `start` on is just a row's numbers, each after one space. They are put in that row."""
    if not (0 <= start <= len(line) and 0 <= row < rows.shape[0]):
        return False
    cdef const char* at = <const char*>line + start
    cdef Py_ssize_t column
    for column in range(rows.shape[1]):
        if at[0] != c" ":
            return False
        at = read_number(at + 1, &rows[row, column])
        if at == NULL:
            return False
    return at == <const char*>line + len(line)
