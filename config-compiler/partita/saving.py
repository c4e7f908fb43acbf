"""Puts a command's output in its place, so that a failure loses nothing."""

import errno
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


def spare_inputs(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and (not output.is_file() or any(each.exists() and output.samefile(each) for each in inputs)):
        raise FileExistsError(errno.EEXIST, "the output must be a regular file, and not an input", str(output))


def require_empty(output: Path) -> None:
    if output.exists() and any(output.iterdir()):
        raise FileExistsError(errno.EEXIST, "the folder is not empty, so nothing was written", str(output))


def save(contents: bytes, output: Path) -> None:
    """Whole or not at all. An earlier file keeps its mode, and a link its target."""
    target = output.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=target.parent) as folder:
        copy = Path(folder, target.name)
        copy.write_bytes(contents)
        if target.exists():
            shutil.copymode(target, copy)
        copy.replace(target)


@contextmanager
def draft(contents: bytes, output: Path) -> Iterator[Path]:
    """A description beside `output`, for the block to read back. It replaces `output` unless the block raises."""
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(prefix=".unfinished-", suffix=".xml", dir=output.parent) as file:
        file.write(contents)
        file.flush()
        yield output.with_name(Path(file.name).name)
    save(contents, output)
