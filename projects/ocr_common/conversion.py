"""What the converters of both packages share."""

import os
import random
import shutil
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

import regex

from ocr_common.errors import InputError
from ocr_common.images import IMAGE_SUFFIXES, files_under
from ocr_common.labels import is_image_name

SPLITS = ('train', 'val', 'test')
_SPLIT_WORD = regex.compile(r'(?<![a-z])(train|val|test)(?:ing|idation|id)?(?:images|gt)?(?![a-z])')


@dataclass
class Report:
    """`failures` are the inputs that were left out. The rest were converted."""

    summary: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def split_named_in(path: Path) -> str | None:
    """The last of train, val and test that a relative path mentions."""
    return next(reversed(_SPLIT_WORD.findall(path.as_posix().lower())), None)


def draw_splits(groups: Iterable[str], shares: Mapping[str, float], seed: int) -> dict[str, str]:
    """Deal the groups out at random. Each split in `shares` gets at least one if it can; the rest are for training."""
    names = sorted(set(groups))
    random.Random(seed).shuffle(names)
    splits, start = dict.fromkeys(names, 'train'), 1
    for split, share in shares.items():
        count = max(round(share * len(names)), 1 if share else 0)
        splits.update(dict.fromkeys(names[start : start + count], split))
        start += count
    return splits


def link_or_copy(source: Path, target: Path) -> None:
    """A converted data set stands alone, but on one disk it need not take the room twice."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source.resolve(), target)
    except OSError:
        shutil.copyfile(source, target)


def the_table(source: Path) -> Path | None:
    """`source` if it is a file, or the one CSV or TSV file in it."""
    tables = [source] if source.is_file() else files_under(source, ('.csv', '.tsv'))
    if len(tables) > 1:
        raise InputError(f'{source} holds several tables ({tables[0].name}, {tables[1].name}). Name the one to use.')
    return tables[0] if tables else None


class ImageFinder:
    """Finds the image that a label means, though its path be from another machine or in another case."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        by_name = defaultdict(list)
        for path in files_under(self.root, IMAGE_SUFFIXES):
            by_name[_loosely(path.name)].append(path)
        return by_name

    def name_with_stem(self, stem: str) -> str | None:
        return next(
            (stem + suffix for suffix in sorted(IMAGE_SUFFIXES) if _loosely(stem + suffix) in self._by_name), None
        )

    def find(self, name: str, beside: Path | None = None) -> Path:
        given = name.replace('\\', '/')
        exact = (beside or self.root) / given
        if is_image_name(name) and exact.is_file():
            return exact
        # Of the images with this name, those whose folders end most like the given path's.
        wanted = [_loosely(part) for part in reversed(PurePosixPath(given).parts)]
        found: Sequence[Path] = self._by_name.get(wanted[0] if wanted else '', [])
        for depth, part in enumerate(wanted[1:], 2):
            closer = [path for path in found if len(path.parts) >= depth and _loosely(path.parts[-depth]) == part]
            if not closer:
                # A relative path through a folder that is here, but lacks the image, means no other image.
                found = [] if exact.parent.is_dir() else found
                break
            found = closer
        if len(found) > 1 and beside:  # data sets number their images alike in each language and split
            shared = [len(Path(os.path.commonpath([path, beside])).parts) for path in found]
            found = [path for path, depth in zip(found, shared) if depth == max(shared)]
        if len(found) != 1:
            raise InputError(f'{name} could be {found[0]} or {found[1]}.' if found else f'There is no image {name}.')
        return found[0]


def _loosely(name: str) -> str:
    return unicodedata.normalize('NFC', name).lower()
