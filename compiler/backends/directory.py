"""Writes generated files into a directory that may hold the user's own."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from ...dialects.errors import InputError
from ..reports.files import replacing, write_text

MANIFEST = ".cubeline-export"
"""The digest and name of each file that the last export wrote, as `sha256sum` prints them."""


def write_files(directory: Path, files: Mapping[str, bytes], *, force: bool) -> None:
    """Replaces or removes only what an earlier export wrote and nobody has changed since, unless `force`."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
        ours = _unchanged_files(directory)
        theirs = [
            name
            for name, content in files.items()
            if name not in ours and (directory / name).exists() and _digest_of(directory / name) != _digest(content)
        ]
        if theirs and not force:
            raise InputError(
                f"{directory} holds {', '.join(theirs)}, which cubeline did not write or which changed since; "
                "export to another directory, or replace them with --force"
            )
        for name, content in files.items():
            with replacing(directory / name) as file:
                file.write(content)
        for name in ours - files.keys():
            (directory / name).unlink()
    except OSError as error:
        raise InputError(f"cannot write {error.filename or directory}: {error.strerror}") from None
    write_text(directory / MANIFEST, "".join(f"{_digest(content)}  {name}\n" for name, content in files.items()))


def _unchanged_files(directory: Path) -> set[str]:
    manifest = directory / MANIFEST
    lines = manifest.read_text(encoding="utf-8", errors="replace").splitlines() if manifest.exists() else []
    recorded = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    present = (path for path in directory.iterdir() if path.name in recorded)
    return {path.name for path in present if _digest_of(path) == recorded[path.name]}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _digest_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
