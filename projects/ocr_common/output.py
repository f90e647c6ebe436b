"""Writing that an interruption cannot leave half done, and that overwrites nothing by accident."""

import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track

from ocr_common.errors import InputError


def _draft_of(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f'.{path.name}.{uuid.uuid4().hex[:8]}.unfinished')


def write_atomically(path: Path, content: bytes) -> None:
    draft = _draft_of(path)
    try:
        with draft.open('wb') as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder that becomes `path` once the block has finished."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f'{path} already exists and is not empty. Choose another folder, or delete it first.')
    path = path.resolve()
    draft = _draft_of(path)
    draft.mkdir()
    try:
        yield draft
        draft.replace(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_annotations(path: Path, task: str, data_list: list[dict[str, Any]]) -> None:
    """MMOCR's annotation file. ASCII JSON, since MMEngine reads it in the locale's encoding."""
    metainfo: dict[str, Any] = {'dataset_type': 'TextRecogDataset', 'task_name': task}
    if task != 'textrecog':
        metainfo['dataset_type'] = 'TextDetDataset' if task == 'textdet' else 'TextSpotDataset'
        metainfo['category'] = [{'id': 0, 'name': 'text'}]
    path.write_text(json.dumps({'metainfo': metainfo, 'data_list': data_list}))


def distinct_names(paths: Sequence[str | Path], suffix: str) -> list[Path]:
    """A relative name for each input's output, keeping as much of its path as tells it from the others."""
    whole = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (links keep their own names)
    root = os.path.commonpath([path.parent for path in whole]) if whole else ''
    names = [path.relative_to(root) for path in whole]
    return [name.with_name(name.name + suffix) for name in names]


def progress[Item](items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """A bar on standard error, if that is a terminal."""
    console = Console(stderr=True)
    return track(items, description, total=total, console=console, transient=True, disable=not console.is_terminal)
