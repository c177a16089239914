# The C types with which memory.py is compiled.

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t

from .heap cimport Heap

cdef int _PORT, _MISS, _L2, _HBM, _SAME_ADDRESS
cdef double _SATURATED, _LONG_AGO, _COARSEN

@cython.final
cdef class _Channel:
    cdef int users
    cdef double free
    cdef inline double take(self, double now, double cycles) noexcept

@cython.final
cdef class _Load:
    cdef double _share, _work
    cdef Heap _reads
    cdef int64_t _count
    cdef double[::1] _shares, _works
    cdef int add(self, double now, double cycles, double work) except -1
    @cython.locals(time=double)
    cdef double during(self, double now, double work, double miss_cycles, double load_cycles) except? -1

@cython.final
cdef class _Lru:
    cdef int32_t[::1] _older, _newer
    cdef int _ends
    cdef inline bint holds(self, int tile) except -1
    cdef inline int oldest(self) except? -1
    cdef inline int remove(self, int tile) except -1
    cdef inline int touch(self, int tile) except -1

cdef class MemorySystem:
    cdef readonly object trace, cache, timing, traffic, limits
    cdef readonly double l2_rate
    cdef readonly int64_t fetched_bytes, written_back_bytes
    cdef _Channel _l2_reads, _l2_writes, _hbm
    cdef _Load _load
    cdef _Lru _l2
    cdef double _now, _miss_latency
    cdef int64_t _room
    cdef int8_t[::1] _limits, _is_dirty
    cdef const int32_t[::1] _tile, _shape, _writer
    cdef const int8_t[::1] _is_write, _bypasses_l2
    cdef const int64_t[::1] _sizes
    cdef const double[::1] _l2_cycles, _hbm_cycles, _miss_cycles, _load_cycles, _turn_cycles
    cdef double[::1] _turn_ends, _filled_at, _write_back_cycles

    cpdef (double, double) serve(self, int64_t entry, double start, double busy, double latency) except *
    cdef int _write_through(self, int tile) except -1
    cdef double _admit(self, int tile) except? -1
