"""Output files, written whole or not at all, and never over an input."""

import os
import secrets
import stat
from collections.abc import Generator, Iterable
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from ...dialects.errors import InputError

AnyPath = str | os.PathLike[str]
STDIN, STDOUT, STDERR = 0, 1, 2

_inputs = ContextVar[tuple[AnyPath | int, ...]]("inputs", default=())


def as_path(given: AnyPath) -> Path:
    if not isinstance(given, str | os.PathLike) or "\0" in str(given):  # pyright: ignore[reportUnnecessaryIsInstance]
        raise InputError(f"expected a path, not {given!r}")
    return Path(given)


@contextmanager
def protecting(inputs: Iterable[AnyPath | int]) -> Generator[None]:
    """Within it, no output may replace one of these paths or descriptors, by any name or link."""
    token = _inputs.set(tuple(inputs))
    try:
        yield
    finally:
        _inputs.reset(token)


def is_same_file(first: AnyPath | int, second: AnyPath | int) -> bool:
    """Whether both are one regular file. A terminal or /dev/null can be shared with no loss."""
    try:
        status = os.stat(first)
        return stat.S_ISREG(status.st_mode) and os.path.samestat(status, os.stat(second))
    except OSError:
        return False


def check_can_write(path: AnyPath) -> None:
    """What can be known before the work, which may take long."""
    if any(is_same_file(path, source) for source in _inputs.get()):
        raise InputError(f"{path} is the input, and would be overwritten")
    if os.path.isdir(path) or not os.path.isdir(Path(path).parent):
        raise InputError(f"cannot write {path}: it is a folder, or its folder does not exist")
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")


@contextmanager
def replacing(path: AnyPath) -> Generator[BinaryIO]:
    """A file that takes the place of `path`, with its mode and its owner, only if the block finishes."""
    check_can_write(as_path(path))
    try:
        if _is_stream(path):
            with open(path, "ab") as file:
                yield file
            return
        final = Path(os.path.realpath(path))
        partial = final.with_name(f".cubeline-{secrets.token_hex(8)}.partial")
        try:
            with partial.open("xb") as file:
                _copy_access(final, partial)
                yield file
            partial.replace(final)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def write_text(path: AnyPath, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def _is_stream(path: AnyPath) -> bool:
    """A pipe or a device cannot be replaced. Nor can the file behind /dev/stdout, which the shell holds open."""
    is_special = os.path.exists(path) and not os.path.isfile(path)
    return is_special or is_same_file(path, STDOUT) or is_same_file(path, STDERR)


def _copy_access(old: Path, new: Path) -> None:
    """Before anything is written, so that what was private is never readable."""
    try:
        status = old.stat()
    except FileNotFoundError:
        return
    if hasattr(os, "chown"):
        with suppress(PermissionError):  # A user can keep any group of their own, and only root the owner.
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    new.chmod(stat.S_IMODE(status.st_mode))
