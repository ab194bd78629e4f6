"""Whether some lists and dicts still hold the very objects that they held. It takes a nanosecond an object."""

from cpython.dict cimport PyDict_Next
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.string cimport memcmp

cdef object END = object()  # of one container


cdef class Snapshot:
    """It keeps each object alive, so no other can take its address."""

    cdef list seen

    def __cinit__(self, containers):
        self.seen = []
        for container in containers:
            if isinstance(container, dict):
                for key, value in dict.items(container):
                    self.seen.append(key)
                    self.seen.append(value)
            else:
                self.seen.extend(container)
            self.seen.append(END)

    def matches(self, containers):
        """Each is a plain list, a tuple or a dict."""
        cdef Py_ssize_t at = 0, n, place, total = len(self.seen)
        cdef PyObject* key
        cdef PyObject* value
        for container in containers:
            n = len(container) * (2 if isinstance(container, dict) else 1)
            if at + n >= total or PyList_GET_ITEM(self.seen, at + n) != <PyObject*>END:
                return False
            if isinstance(container, dict):
                place = 0
                while PyDict_Next(container, &place, &key, &value):
                    if key != PyList_GET_ITEM(self.seen, at) or value != PyList_GET_ITEM(self.seen, at + 1):
                        return False
                    at += 2
            elif type(container) is list or type(container) is tuple:
                if n and memcmp(PySequence_Fast_ITEMS(container), PySequence_Fast_ITEMS(self.seen) + at, n * sizeof(key)):
                    return False
                at += n
            else:
                return False
            at += 1
        return at == total
