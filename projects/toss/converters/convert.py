"""Writing a data set of photos: `images/`, an annotation file for each split, and any `lexicons/`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from ocr_common.conversion import SPLITS, Report, draw_splits, link_or_copy
from ocr_common.errors import InputError
from ocr_common.images import files_under, open_image, read_image
from ocr_common.labels import is_counted, read_lines
from ocr_common.output import distinct_names, new_folder, progress, write_annotations
from toss.converters import parsers, sources
from toss.converters.sources import Photo

FORMATS: dict[str, Callable[[Path, Report], Iterator[Photo]]] = {
    'icdar2013': partial(sources.paired_files, parsers.parse_icdar),
    'icdar2015': partial(sources.paired_files, parsers.parse_icdar),
    'totaltext': partial(sources.paired_files, parsers.parse_total_text),
    'ctw1500': partial(sources.paired_files, parsers.parse_ctw1500),
    'bstd': sources.bstd,
    'indicstr12': sources.indicstr12,
    'mlt17': partial(sources.paired_files, parsers.parse_mlt),
    'mlt19': partial(sources.paired_files, parsers.parse_mlt),
    'cocotext': sources.coco_text,
    'abcnet': sources.abcnet,
}


def _hold_out(photos: list[Photo], share: float, listed: Path | None, seed: int) -> list[Photo]:
    training = [photo.path for photo in photos if photo.split == 'train']
    if listed is None:
        splits = draw_splits(map(str, training), {'val': share}, seed)
        held_out = {path for path in training if splits[str(path)] == 'val'}
    else:
        names = {name for _, name in read_lines(listed)}
        if missing := names - {path.name for path in training}:
            raise InputError(f'{listed} names {min(missing)}, which is not a training photo.')
        held_out = {path for path in training if path.name in names}
    return [photo._replace(split='val') if photo.path in held_out else photo for photo in photos]


def _size(photo: Photo, upright: bool) -> tuple[int, ...] | InputError:
    """Benchmarks locate words in stored pixels; a user's photos are upright, and are decoded to check them."""
    try:
        if upright:
            return read_image(photo.path).shape[:2]
        with open_image(photo.path) as image:
            return image.height, image.width
    except InputError as error:
        return error


def write_photos(photos: Sequence[Photo], folder: Path, report: Report, upright: bool) -> dict[str, list[Any]]:
    """Put the photos in `folder/images`, and return MMOCR's records of them by split."""
    records = defaultdict(list)
    with ThreadPoolExecutor() as pool:
        sizes = progress(pool.map(partial(_size, upright=upright), photos), 'Converting', len(photos))
        for photo, name, size in zip(photos, distinct_names([photo.path for photo in photos], ''), sizes):
            if isinstance(size, InputError):
                report.failures.append(str(size))
                continue
            if not (folder / 'images' / name).exists():
                link_or_copy(photo.path, folder / 'images' / name)
            record = {'img_path': f'images/{name.as_posix()}', 'height': size[0], 'width': size[1]}
            records[photo.split].append(record | {'instances': photo.words})
    return records


def convert(
    format_name: str,
    source: Path,
    out: Path,
    val_share: float | None = None,
    val_list: Path | None = None,
    seed: int = 0,
    **voice: Any,
) -> Report:
    """`val_share` of the training photos, or those that `val_list` names, become the validation split.

    The format is 'folder' or one of `FORMATS`. `voice` holds the `Transcriber`'s settings, for recordings.
    """
    if not source.exists():
        raise InputError(f'There is no {source}.')
    report, own = Report(), format_name == 'folder'
    with new_folder(out) as folder:
        photos = list(sources.own_folder(source, report, **voice) if own else FORMATS[format_name](source, report))
        photos = _hold_out(photos, (0.1 if own else 0) if val_share is None else val_share, val_list, seed)
        records = write_photos(photos, folder, report, upright=own)
        if not records:
            raise InputError(' '.join([f'Found no {format_name} data in {source}.', *report.failures[:1]]))
        for lexicon in files_under(source / 'lexicons', ('.txt',)):
            link_or_copy(lexicon, folder / lexicon.relative_to(source))
        for split in filter(records.get, SPLITS):
            write_annotations(folder / f'{split}.json', 'textspotting', records[split])
            counted = [is_counted(word) for record in records[split] for word in record['instances']]
            blank = sum(not record['instances'] for record in records[split])
            report.summary.append(
                f'{split}: {len(records[split]):,} photos ({blank:,} without words), '
                f'{sum(counted):,} words, {counted.count(False):,} unreadable'
            )
    return report
