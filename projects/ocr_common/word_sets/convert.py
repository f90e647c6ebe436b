"""Converting a data set of words: reading, splitting, checking and writing."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ocr_common.conversion import Report, draw_splits
from ocr_common.errors import InputError
from ocr_common.labels import UNREADABLE
from ocr_common.output import new_folder, progress
from ocr_common.text import language_name, script_of
from ocr_common.word_sets import sources
from ocr_common.word_sets.archives import unpacked
from ocr_common.word_sets.crop import Crop
from ocr_common.word_sets.encoding import encoded
from ocr_common.word_sets.statistics import Statistics, evenly_sampled
from ocr_common.word_sets.writers import JsonWriter, LmdbWriter

FORMATS: dict[str, Callable[[sources.Source], Iterator[Crop]]] = {
    'folder': sources.own_folder,
    'iiit': sources.iiit_indicstr_word,
    'indicstr12': sources.indicstr12,
    'ilst': sources.iiit_ilst,
    'mlt17': sources.mlt,
    'mlt19': sources.mlt,
    'bstd': sources.bstd,
    'spotting': sources.spotting,
}
_PAPER_SHARES = {'test': 0.2, 'val': 0.1}
_FEWEST_PHOTOS = 5


def _draw(crops: Sequence[Crop], shares: dict[str, float], seed: int, report: Report) -> list[Crop]:
    """Split by photo. Names such as word_1.png and word_2.png do not tell photos apart, and are split by crop."""
    if crops and len({crop.photo for crop in crops}) < _FEWEST_PHOTOS:
        report.summary.append(f'The names give fewer than {_FEWEST_PHOTOS} photos, so each image is split on its own.')
        crops = [crop._replace(photo=str(crop.path)) for crop in crops]
    by_language = defaultdict(set)  # so that each language has all the splits; a photo goes by its first word
    for photo, language in {crop.photo: crop.language for crop in reversed(crops)}.items():
        by_language[language].add(photo)
    splits = {photo: s for photos in by_language.values() for photo, s in draw_splits(photos, shares, seed).items()}
    return [crop._replace(split=splits[crop.photo]) for crop in crops]


def labelled_crops(
    format_name: str, source: Path, report: Report, language: str | None = None, val_share: float = 0.1, seed: int = 0
) -> list[Crop]:
    """The usable words, each with a split. `language` is that of words that name none, and leaves out the others."""
    crops, left_out = [], Counter[str]()
    for crop in FORMATS[format_name](sources.Source(source, report)):
        if crop.text == UNREADABLE:
            left_out[f'marked unreadable ({UNREADABLE})'] += 1
        elif language and crop.language not in (language, None):
            left_out[f'not in {language}'] += 1
        elif not crop.text:
            report.failures.append(f'{crop.path} has an empty label.')
        else:
            crops.append(crop._replace(language=crop.language or language))
    report.summary += [f'Left out {count:,} words {reason}.' for reason, count in left_out.items()]

    crops = [crop for crop in crops if crop.split] + _draw(
        [c for c in crops if not c.split], _PAPER_SHARES, seed, report
    )
    if val_share and not any(crop.split == 'val' for crop in crops):
        training = _draw([crop for crop in crops if crop.split == 'train'], {'val': val_share}, seed, report)
        crops = training + [crop for crop in crops if crop.split != 'train']
    return crops


def convert(
    format_name: str,
    source: Path,
    out: Path,
    use_lmdb: bool = False,
    language: str | None = None,
    val_share: float = 0.1,
    seed: int = 0,
    straight: bool = False,
) -> Report:
    if not source.exists():
        raise InputError(f'There is no {source}.')
    report, statistics = Report(), Statistics()
    writers: dict[str, JsonWriter | LmdbWriter] = {}
    with new_folder(out) as folder:
        source = unpacked(source, folder / '.unpacked')
        crops = labelled_crops(format_name, source, report, language and language_name(language), val_share, seed)
        languages = [crop.language or script_of(crop.text) for crop in crops]
        words = zip(crops, languages, encoded(crops, evenly_sampled(languages), straight), strict=True)
        for crop, listed_as, result in progress(words, 'Converting', len(crops)):
            if isinstance(result, str):
                report.failures.append(f'{crop.text!r} in {crop.path}: {result}')
                continue
            (content, name, measures), split = result, str(crop.split)
            if split not in writers:
                writers[split] = (LmdbWriter if use_lmdb else JsonWriter)(folder, split)
            writers[split].add(content, name, crop.text, crop.language)
            statistics.add(listed_as, split, crop.text, measures)
        if not writers:
            raise InputError(' '.join([f'Found no {format_name} words to convert.', *report.failures[:1]]))
        for writer in writers.values():
            writer.close()
        statistics.plot(folder / 'statistics.png')
        shutil.rmtree(folder / '.unpacked', ignore_errors=True)
    report.summary += statistics.table()
    return report
