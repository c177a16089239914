"""Every exception that cubeline raises on purpose."""


class CubelineError(Exception):
    """The base of all of cubeline's exceptions. Its message is meant for the user."""


class InputError(CubelineError, ValueError):
    """A problem, an IR text, a file or an array is malformed."""


class UnsupportedError(CubelineError):
    """The input is well formed, but cubeline or the chip cannot do what it asks."""


class TargetError(CubelineError):
    """A chip is unknown, or its description is broken."""


class ScheduleError(CubelineError):
    """A schedule, or a pinned field of one, cannot run this problem on this chip."""


class CapacityError(ScheduleError):
    """A kernel's buffers exceed an on-chip memory."""


class LimitError(CubelineError):
    """The input is past one of cubeline's stated limits."""


class KernelError(CubelineError):
    """A kernel would hang, race or give garbage on the chip."""
