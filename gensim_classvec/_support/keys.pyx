"""Python objects to int32 ids."""

from cpython cimport array
from cpython.dict cimport PyDict_GetItemWithError
from cpython.object cimport PyObject
from libc.stdint cimport int32_t


def number(list keys not None, dict index not None, array.array ids not None, bint grow):
    """Append each key's id in `index` to an array of type 'i'. A new key gets the next id if `grow`, else -1."""
    cdef Py_ssize_t at = len(ids), n = len(keys), i
    cdef int32_t value
    cdef PyObject* found
    if ids.ob_descr.typecode != b"i":
        raise TypeError("ids must be an array of type 'i'")
    array.resize_smart(ids, at + n)
    for i in range(n):
        if len(keys) != n:
            raise RuntimeError("the sentence changed while it was read")
        key = keys[i]
        found = PyDict_GetItemWithError(index, key)
        if found != NULL:
            value = <object>found
        elif grow:
            value = len(index)
            index[key] = value
        else:
            value = -1
        ids.data.as_ints[at + i] = value
