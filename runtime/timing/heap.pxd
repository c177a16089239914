# The C types with which heap.py is compiled.

cimport cython
from libc.stdint cimport int64_t

@cython.final
cdef class Heap:
    cdef readonly Py_ssize_t size
    cdef double[::1] _times
    cdef int64_t[::1] _items
    cpdef double earliest(self) except? -1
    @cython.locals(parent=Py_ssize_t)
    cpdef int push(self, double time, int64_t item) except -1
    @cython.locals(place=Py_ssize_t, child=Py_ssize_t)
    cpdef int64_t pop(self) except? -1
    cdef inline bint _is_before(self, Py_ssize_t place, double time, int64_t item) except -1
    cdef inline int _put(self, Py_ssize_t place, double time, int64_t item) except -1
