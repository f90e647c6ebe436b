"""Finding the labelled words of each data set. A word that cannot be used goes into the report."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import regex

from ocr_common.conversion import SPLITS, ImageFinder, Report, split_named_in
from ocr_common.errors import InputError
from ocr_common.images import files_under
from ocr_common.labels import is_counted, read_json, read_lines, read_table
from ocr_common.scene_formats import INDICSTR_LINE, MLT_LINE, bstd_words
from ocr_common.text import canonical, language_name
from ocr_common.word_sets import iiit
from ocr_common.word_sets.crop import Crop, language_named_in, photo_of

_IMAGE_NAME = r'(?P<name>.+?\.(?i:jpe?g|png|bmp|gif|tiff?|webp))'
_NAME_THEN_TEXT = regex.compile(rf'{_IMAGE_NAME}(?:\s+(?P<text>.*))?')
_MLT_CROP = regex.compile(rf'{_IMAGE_NAME},\s*(?P<language>[^,]*),(?P<text>.*)')
_ILST_LANGUAGES = {'devanagari': 'hindi'}


class Source:
    """A data set's folder. The path to a label file gives the language and the split, unless a label does."""

    def __init__(self, path: Path, report: Report) -> None:
        self.path, self.root, self.report = path, path if path.is_dir() else path.parent, report
        self.finder = ImageFinder(self.root)
        self._labels = [path] if path.is_file() else files_under(path, ('.txt', '.xml', '.json', '.csv', '.tsv'))
        self._named: dict[Path, tuple[str | None, str | None]] = {}

    def files(self, pattern: str) -> list[Path]:
        return [path for path in self._labels if regex.fullmatch(pattern, path.name, regex.IGNORECASE)]

    def named_by(self, labels: Path) -> tuple[str | None, str | None]:
        if labels not in self._named:
            path = Path(self.root.resolve().name) / labels.relative_to(self.root)
            self._named[labels] = language_named_in(path), split_named_in(path)
        return self._named[labels]

    def crop(self, labels: Path, name: str, text: str, line: int | None = None, **known: Any) -> list[Crop]:
        """One crop, or none if its image is missing."""
        try:
            path = self.finder.find(name, labels.parent)
        except InputError as error:
            self.report.failures.append(f'{labels}{f", line {line}" if line else ""}: {error}')
            return []
        crop = Crop(path, canonical(text), *self.named_by(labels), str(path) if 'polygon' in known else photo_of(path))
        if known.get('language'):
            known['language'] = language_name(known['language'])
        known = {key: value for key, value in known.items() if value}
        return [crop._replace(**known) if known else crop]

    def lines(self, labels: Path, pattern: regex.Pattern[str], scene: str | None = None) -> Iterator[Crop]:
        """A word on each line: in an image that the line names, or at the line's corners in `scene`."""
        for number, line in read_lines(labels):
            if (found := pattern.fullmatch(line)) is None:
                self.report.failures.append(f'{labels}, line {number}: not in the format of this data set.')
                continue
            known: dict[str, Any] = {'language': found.groupdict().get('language')}
            if scene:
                known['polygon'] = list(map(float, found.captures('xy')))
            yield from self.crop(labels, scene or found['name'], found['text'] or '', number, **known)

    def scene_named(self, stem: str) -> str:
        return self.finder.name_with_stem(stem) or f'{stem}.jpg'


def iiit_indicstr_word(source: Source) -> Iterator[Crop]:
    lists = source.files(r'.*images\.txt')
    for labels in lists or source.files(r'.*\.xml'):
        for name, text in iiit.read_lists(labels) if lists else iiit.read_xml(labels):
            yield from source.crop(labels, name, text)


def indicstr12(source: Source) -> Iterator[Crop]:
    """The real set's crops or, without those, its scenes; or the synthetic set's lists."""
    lists = source.files(r'(word_image|train|val|valid|test)_gt\.txt')
    for labels in lists:
        yield from source.lines(labels, _NAME_THEN_TEXT)
    for labels in [] if lists else source.files(r'.+_gt\.txt'):
        yield from source.lines(labels, INDICSTR_LINE, source.scene_named(labels.name[: -len('_gt.txt')]))


def _voc_words(source: Source, labels: Path) -> Iterator[Crop]:
    for word in iiit.parse_xml(labels).iter('object'):
        try:
            box = [float(word.findtext(f'bndbox/{side}') or '') for side in ('xmin', 'ymin', 'xmax', 'ymax')]
        except ValueError:
            source.report.failures.append(f'{labels}: a word has no box.')
            continue
        yield from source.crop(labels, source.scene_named(labels.stem), word.findtext('name') or '', polygon=box)


def iiit_ilst(source: Source) -> Iterator[Crop]:
    lists = source.files(r'WordImagesList\.txt')
    for labels in lists or source.files(r'.*\.xml'):
        language = _ILST_LANGUAGES.get(labels.parent.name.lower())
        for crop in source.lines(labels, _NAME_THEN_TEXT) if lists else _voc_words(source, labels):
            yield crop._replace(language=language or crop.language)


def mlt(source: Source) -> Iterator[Crop]:
    lists = source.files(r'gt\.txt')
    for labels in lists:
        yield from source.lines(labels, _MLT_CROP)
    for labels in [] if lists else source.files(r'(gt_.+|t[rs]_img_\d+)\.txt'):
        yield from source.lines(labels, MLT_LINE, source.scene_named(labels.stem.removeprefix('gt_')))


def _from_json(files: Iterable[Path], read: Callable[[Path, Any], Iterator[Crop]], kind: str) -> Iterator[Crop]:
    for labels in files:
        try:
            yield from read(labels, read_json(labels))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(f'{labels} is not {kind}.') from error


def bstd(source: Source) -> Iterator[Crop]:
    def read(labels: Path, content: Any) -> Iterator[Crop]:
        for entry in content.values():
            if 'annotations' not in entry:
                yield from source.crop(labels, entry['path'], entry['text'], language=entry['language'])
                continue
            for word in bstd_words(entry):
                known = {'language': word.language, 'split': entry['split'], 'polygon': word.polygon}
                yield from source.crop(labels, entry['image_name'], word.text, **known)

    return _from_json(source.files(r'.*recognition_data\.json') or source.files(r'.*\.json'), read, 'a BSTD file')


def spotting(source: Source) -> Iterator[Crop]:
    """The words of MMOCR spotting annotations, such as `toss convert` writes."""

    def read(labels: Path, content: Any) -> Iterator[Crop]:
        for photo in content['data_list']:
            for word in filter(is_counted, photo['instances']):
                yield from source.crop(labels, photo['img_path'], word['text'], polygon=word['polygon'])

    return _from_json(source.files(r'.*\.json'), read, 'an MMOCR annotation file with polygons')


def own_folder(source: Source) -> Iterator[Crop]:
    """CSV or TSV tables of images and text. With a header, `language`, `split` and `photo` columns count too."""
    for table in source.files(r'.*\.[ct]sv') or ([source.path] if source.path.is_file() else []):
        # Only the table's own name gives a split: a user's folder may be called "test" for any reason.
        split = split_named_in(Path(table.name))
        for row in read_table(table):
            known = {name: row.columns.get(name) for name in ('language', 'photo')}
            named = row.columns.get('split')
            if named and not split_named_in(Path(named)):
                raise InputError(f'{table}, line {row.line}: the split is {named!r}, not one of {", ".join(SPLITS)}.')
            for crop in source.crop(table, row.image, row.text, row.line, **known):
                yield crop._replace(split=split_named_in(Path(named)) if named else split)
