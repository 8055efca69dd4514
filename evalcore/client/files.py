"""Reading the user's files and folders for a workspace, and writing the files that they ask for."""

import errno
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from evalcore.domain import limits
from evalcore.domain.errors import InputError, WorkError
from evalcore.domain.files import File

# A large folder goes in by parts, so that it is never all in memory or in one request.
_BATCH_BYTES = 64 * limits.MEGABYTE
# A name such as /dev/stdout stands for an open stream, which cannot be replaced.
_STREAM_FOLDERS = Path("/dev"), Path("/dev/fd")


def read_file(path: Path, name: str | None = None) -> File:
    try:
        if path.stat().st_size <= limits.FILE_BYTES:
            return File(name or path.name, path.read_bytes())
    except OSError as error:
        raise InputError(
            "{path} cannot be read: {cause}", path=str(path), cause=error.strerror
        ) from error
    limit = limits.FILE_BYTES // limits.MEGABYTE
    raise InputError("{path} is larger than the limit of {limit} MB.", path=str(path), limit=limit)


def check_output(path: Path, workspace: Path) -> None:
    from evalcore.runtime.workspace_files import is_own_file

    if is_own_file(path, workspace):
        raise InputError(
            "{path} is one of a workspace's own files. Choose another name.", path=str(path)
        )


def write_output(content: bytes, path: Path, workspace: Path) -> None:
    """The file appears whole or not at all. A link is written through."""
    from evalcore.store.whole_files import write_whole

    check_output(path, workspace)
    try:
        if path.exists() and (not path.is_file() or path.parent in _STREAM_FOLDERS):
            path.write_bytes(content)
        elif path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        else:
            write_whole(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise WorkError(
            "{path} cannot be written: {cause}", path=str(path), cause=error.strerror
        ) from error


def read_table(path: Path) -> File:
    """A file of rows, or the folder of a BEIR data set as one file."""
    if not (path / "queries.jsonl").is_file():
        return read_file(path)
    from evalcore.formats.peers.beir import pack

    parts = [*path.glob("corpus.jsonl"), path / "queries.jsonl", *path.glob("qrels/*.tsv")]
    files = (read_file(part, part.relative_to(path).as_posix()) for part in parts)
    return File(f"{path.name}.zip", pack(files))


def documents_at(path: Path) -> list[tuple[str, Path]]:
    """Each file with its document's name."""
    from evalcore.workflows.documents.documents import is_litter

    if not path.exists():
        raise InputError("There is no file or folder {path}.", path=str(path))
    if not path.is_dir():
        return [(path.name, path)]
    below = ((each.relative_to(path).as_posix(), each) for each in path.rglob("*"))
    files = [(name, each) for name, each in below if each.is_file() and not is_litter(name)]
    if not files:
        raise InputError("The folder {path} has no files.", path=str(path))
    return files


def in_batches(
    found: list[tuple[str, Path]], refuse: Callable[[str, str], None]
) -> Iterator[list[File]]:
    """`refuse` gets the name of each file that cannot be read, and the reason."""
    batch: list[File] = []
    size = 0
    for name, path in found:
        try:
            name.encode()
            file = read_file(path, name)
        except UnicodeEncodeError:
            refuse(ascii(name), f"{name!a}: The file's name is not valid text. Rename it.")
        except InputError as error:
            refuse(name, error.message)
        else:
            # Files of one name share a batch, so the second is refused and not taken for a version.
            if batch and size + len(file.content) > _BATCH_BYTES and name != batch[-1].name:
                yield batch
                batch, size = [], 0
            batch.append(file)
            size += len(file.content)
    if batch:
        yield batch
