"""Unpacking a data set's archives, and those inside them."""

import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from ocr_common.errors import InputError
from ocr_common.images import files_under
from ocr_common.output import progress

MAX_UNPACKED_BYTES = 200 * 10**9
_SUFFIXES = ('.tar.gz', '.tgz', '.tar', '.zip')
_MAX_NESTING = 3


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_SUFFIXES) and path.is_file()


def _check_size(archive: Path, size: int, budget: int) -> None:
    if size > budget:
        raise InputError(f'{archive} unpacks to more than {MAX_UNPACKED_BYTES // 10**9} GB.')


def _members(archive: Path, budget: int) -> Iterator[tuple[str, int, Any]]:
    """Plain files only: a link could point outside the target."""
    if archive.suffix.lower() == '.zip':
        with zipfile.ZipFile(archive) as zipped:
            _check_size(archive, sum(member.file_size for member in zipped.infolist()), budget)
            yield from ((i.filename, i.file_size, zipped.open(i)) for i in zipped.infolist() if not i.is_dir())
    else:
        with tarfile.open(archive, 'r|*') as tar:
            yield from ((member.name, member.size, tar.extractfile(member)) for member in tar if member.isfile())


def _unpack(archive: Path, target: Path, budget: int, nesting: int) -> int:
    """Returns what is left of the `budget` of bytes."""
    name = archive.name[: -len(next(suffix for suffix in _SUFFIXES if archive.name.lower().endswith(suffix)))]
    inner = []
    try:
        for member, size, content in progress(_members(archive, budget), f'Unpacking {archive.name}'):
            parts = PurePosixPath(member.replace('\\', '/')).parts
            if not parts or parts[0].startswith('/') or '..' in parts or ':' in parts[0]:
                raise InputError(f'{archive} holds {member}, which would be written outside its folder.')
            _check_size(archive, size, budget)
            budget -= size
            # An archive's name may be all that gives its language or split.
            path = target.joinpath(*parts) if parts[0] == name else target.joinpath(name, *parts)
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open('wb') as file:
                shutil.copyfileobj(content, file)
            if is_archive(path) and not path.name.startswith('.') and nesting < _MAX_NESTING:
                inner.append(path)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f'{archive} is damaged: {error}.') from error
    for path in inner:
        budget = _unpack(path, path.parent, budget, nesting + 1)
        path.unlink()
    return budget


def unpacked(source: Path, scratch: Path) -> Path:
    """`source` itself or, if it is an archive or a folder of archives without labels, their content in `scratch`."""
    files = files_under(source, ('.gz', '.tgz', '.tar', '.zip', '.txt', '.xml', '.json', '.csv', '.tsv'))
    archives = [path for path in (files if source.is_dir() else [source]) if is_archive(path)]
    if not archives or any(not is_archive(path) and not path.name.lower().startswith('readme') for path in files):
        return source
    budget, target = MAX_UNPACKED_BYTES, scratch / (source.resolve().name if source.is_dir() else 'archive')
    for archive in archives:
        inside = archive.parent.relative_to(source) if source.is_dir() else Path()
        budget = _unpack(archive, target / inside, budget, 0)
    return target
