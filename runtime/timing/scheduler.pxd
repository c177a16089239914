# The C types with which scheduler.py is compiled.

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t

from .heap cimport Heap
from .memory cimport MemorySystem

cdef int _WORK, _SET, _WAIT, _BARRIER, _CROSS_SET, _CROSS_WAIT
cdef int _BY_PIPE, _BY_ISSUE, _BY_QUEUE, _BY_FLAG, _BY_BARRIER, _BY_UNIT_FLAG, _BY_CROSS_CORE
cdef int _SCALAR, _FIX, _NOTHING
cdef double _ROUNDING, _COARSEN

@cython.final
cdef class _Column:
    cdef const double[::1] _values
    cdef const int64_t[::1] _offsets, _steps
    cdef inline double at(self, int site, int row) except? -1

@cython.final
cdef class _Sites:
    cdef _Column busy, issue
    cdef const double[::1] latency
    cdef const int64_t[::1] drains, is_transfer, entry_offset

@cython.final
cdef class _Signals:
    cdef double latency
    cdef int64_t[::1] missing, _core, _cause, _blocker
    cdef double[::1] sent
    cdef list woken
    cdef dict parked
    cdef int set(self, int64_t signal, double time, int core, int cause, int blocker) except -1
    cpdef object sender(self, int64_t signal)

@cython.final
cdef class _Pipe:
    cdef double work_free, free, drained
    cdef int last_work, cause, blocker, finisher, _head
    cdef int64_t[::1] _queue
    cdef inline int room(self) except? -1
    cdef inline int enqueue(self) except -1
    cdef inline void hold(self, double until, int cause, int blocker) noexcept
    cdef inline void finish_at(self, double end, int finisher) noexcept

@cython.final
cdef class _Core:
    cdef object stream, times
    cdef _Sites sites
    cdef _Signals signals
    cdef MemorySystem memory
    cdef list pipes
    cdef const int32_t[::1] row, site, source
    cdef const int8_t[::1] role, pipe
    cdef const int64_t[::1] signal
    cdef double[::1] start, free, end
    cdef int8_t[::1] cause
    cdef int32_t[::1] blocker
    cdef int number, position, crossings_passed, clock_cause, clock_blocker
    cdef double clock, issue_cycles, next_start
    cdef bint is_stopped

    @cython.locals(pipe=_Pipe)
    cdef bint advance(self) except -1
    cdef inline void _stop_issue(self, double until, int cause, int blocker) noexcept
    cdef int _start_work(self, int position, int site, _Pipe pipe) except -1
    cdef double _handed_over(self, int position, int site) except? -1
    cdef int _do_work(self, int position, int site, _Pipe pipe) except -1
    cdef int _set(self, int position, _Pipe pipe) except -1
    @cython.locals(drained=_Pipe, until=double, cause=int, blocker=int)
    cdef int _wait(self, int position, _Pipe pipe) except -1
    @cython.locals(last=_Pipe, pipe=_Pipe)
    cdef _Pipe _last_to_drain(self)
    @cython.locals(last=_Pipe)
    cpdef object finish(self)

@cython.locals(core=_Core, number=int64_t, signals=_Signals, transfers=Heap)
cpdef list schedule(ordering, MemorySystem memory)
