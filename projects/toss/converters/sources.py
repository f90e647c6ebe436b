"""Finding the photos of a data set, each with its words and its split."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex

from ocr_common.conversion import ImageFinder, Report, split_named_in, the_table
from ocr_common.errors import InputError
from ocr_common.host import import_preparers
from ocr_common.images import IMAGE_SUFFIXES, files_under
from ocr_common.labels import read_json, read_table
from ocr_common.output import progress
from ocr_common.scene_formats import bstd_words
from toss.converters.parsers import Word, parse_indicstr12, word
from toss.label_files import LabelReader, typed_word

_LABEL_FILE = regex.compile(r'(?:poly_)?gt_(.+)|(\d+|t[rs]_img_\d+)', regex.IGNORECASE)
_ABCNET_CHARACTERS = ''.join(map(chr, range(32, 127)))  # then one index for unknown, and one for padding


class Photo(NamedTuple):
    path: Path
    split: str
    words: list[Word]


def _split(path: Path, source: Path) -> str:
    return split_named_in(Path(source.resolve().name) / path.relative_to(source).parent) or 'train'


def paired_files(parse: Callable[[Path], list[Word]], source: Path, report: Report) -> Iterator[Photo]:
    """Benchmarks that have one annotation file for each photo, in folders whose names give the split."""
    annotations = defaultdict(list)
    for path in files_under(source, ('.txt', '.xml')):
        if found := _LABEL_FILE.fullmatch(path.stem):
            annotations[_split(path, source), (found[1] or found[2]).lower().lstrip('0')].append(path)
    for image in files_under(source, IMAGE_SUFFIXES):
        split = _split(image, source)
        files = annotations.pop((split, image.stem.lower().lstrip('0')), [])
        try:
            if len(files) != 1:
                raise InputError(f'{image} has {len(files)} annotation files, not one. {" ".join(map(str, files))}')
            yield Photo(image, split, parse(files[0]))
        except InputError as error:
            report.failures.append(str(error))
    report.failures += [f'{files[0]} has no photo.' for files in annotations.values()]


def indicstr12(source: Path, report: Report) -> Iterator[Photo]:
    """N.jpeg with N_gt.txt beside it. Each language numbers its photos alike, and the crops have a folder apart."""
    for image in files_under(source, IMAGE_SUFFIXES):
        if 'cropped_images' not in image.relative_to(source).parts:
            try:
                yield Photo(image, _split(image, source), parse_indicstr12(image.with_name(f'{image.stem}_gt.txt')))
            except InputError as error:
                report.failures.append(str(error))


def bstd(source: Path, report: Report) -> Iterator[Photo]:
    """The scenes' JSON, which names each photo's split. The recognition task's files are passed over."""
    for path in [source] if source.is_file() else files_under(source, ('.json',)):
        content, finder = read_json(path), ImageFinder(source if source.is_dir() else source.parent)
        try:
            scenes = [
                (scene['image_name'], scene['split'], [word(each.text, each.polygon) for each in bstd_words(scene)])
                for scene in content.values()
                if 'annotations' in scene
            ]
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f'{path} is not a BSTD file.') from error
        for name, split, words in scenes:
            try:
                yield Photo(finder.find(name, path.parent), split_named_in(Path(split)) or 'train', words)
            except InputError as error:
                report.failures.append(f'{path}: {error}')


def _abcnet_word(annotation: dict[str, Any]) -> Word:
    t = np.linspace(0, 1, 7)[:, None]
    bernstein = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    polygon = (bernstein @ np.reshape(annotation['bezier_pts'], (2, 4, 2))).round(1).ravel()
    known, codes = len(_ABCNET_CHARACTERS), annotation['rec']
    text = ''.join(_ABCNET_CHARACTERS[code] for code in codes if code < known)
    return word(text, polygon.tolist(), ignore=known in codes)


def abcnet(source: Path, report: Report) -> Iterator[Photo]:
    """COCO-style JSON with Bezier curves and coded text, as SynthText-150k has."""
    for path in [source] if source.is_file() else files_under(source, ('.json',)):
        # Both parts of SynthText-150k number their images alike, so each file's own folder is searched.
        content, finder, words = read_json(path), ImageFinder(path.parent), defaultdict(list)
        try:
            for annotation in content['annotations']:
                words[annotation['image_id']].append(_abcnet_word(annotation))
            names = {image['id']: image['file_name'] for image in content['images']}
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f'{path} is not ABCNet-style JSON with images, bezier_pts and rec.') from error
        for number, name in names.items():
            try:
                yield Photo(finder.find(name), split_named_in(Path(path.name)) or 'train', words[number])
            except InputError as error:
                report.failures.append(f'{path}: {error}')


def coco_text(source: Path, report: Report) -> Iterator[Photo]:
    """Version 2. Photos without a legible word are left out, as in the paper's filtered set."""
    files = [source] if source.is_file() else [p for p in files_under(source, ('.json',)) if 'text' in p.name.lower()]
    if len(files) != 1:
        raise InputError(f'Expected one COCO-Text file, such as cocotext.v2.json, in {source}.')
    finder, without_words = ImageFinder(files[0].parent), 0
    for split in ('train', 'val'):
        try:
            with redirect_stdout(None):
                parser = import_preparers().parsers.COCOTextDetAnnParser(split=split, variant='cocotext')
                photos = parser.parse_files('', str(files[0]))
        except (AssertionError, KeyError, ValueError) as error:
            raise InputError(f'{files[0]} is not a COCO-Text version 2 file.') from error
        for name, instances in photos:
            words = [word(instance['text'] or '', instance['poly'], instance['ignore']) for instance in instances]
            if all(each['ignore'] for each in words):
                without_words += 1
                continue
            try:
                yield Photo(finder.find(name), split, words)
            except InputError as error:
                report.failures.append(f'{files[0]}: {error}')
    report.summary.append(f'Left out {without_words:,} photos whose words are all illegible.')


def _table_photos(table: Path, report: Report) -> Iterator[Photo]:
    finder, texts = ImageFinder(table.parent), defaultdict[Path, list[str]](list)
    for row in read_table(table):
        try:
            texts[finder.find(row.image)] += row.text.split()
        except InputError as error:
            report.failures.append(f'{table}, line {row.line}: {error}')
    if unlisted := set(files_under(table.parent, IMAGE_SUFFIXES)) - set(texts):
        report.summary.append(f'{len(unlisted):,} photos are not in {table.name}, such as {min(unlisted)}.')
    return (Photo(path, 'train', list(map(typed_word, words))) for path, words in texts.items())


def own_folder(source: Path, report: Report, **voice: Any) -> Iterator[Photo]:
    """Photos with a list of words or a recording beside each, or one table of photos and words."""
    photos = files_under(source, IMAGE_SUFFIXES)
    if table := the_table(source):
        if any(photo.with_suffix('.txt').is_file() for photo in photos):
            raise InputError(f'{source} has both {table.name} and .txt labels. Name the table, or move it away.')
        yield from _table_photos(table, report)
        return
    read_label, namesakes = LabelReader(**voice), defaultdict(list)
    for photo in photos:
        namesakes[photo.with_suffix('')].append(photo)
    for photo, *others in progress(namesakes.values(), 'Reading labels'):
        try:
            if others:
                raise InputError(f'{photo} and {others[0].name} would share one label file. Rename one.')
            yield Photo(photo, 'train', read_label(photo))
        except InputError as error:
            report.failures.append(str(error))
