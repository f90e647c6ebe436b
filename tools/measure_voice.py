"""How accurate are spoken labels?

`spoken` reads out the words of a converted data set's photos with two synthetic voices, transcribes the recordings,
and writes each style's labels as a folder that `toss convert folder` reads. `recorded` scores human recordings.
"""

import csv
import random
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import numpy as np

import speech
from ocr_common.conversion import link_or_copy
from ocr_common.labels import is_counted, read_json
from ocr_common.memory import keep_freed_memory
from ocr_common.output import progress
from toss import TOSSLocator
from toss.label_files import read_label, spoken_word, typed_word, write_label
from toss.voice.audio import decode
from toss.voice.transcriber import Transcriber

MOST_WORDS = 10
STYLES = ('words', 'letters', 'nato')
FOLDER = click.Path(path_type=Path)


def plain(text: str) -> str:
    """Only letters and digits are spoken, and only they are scored."""
    return ''.join(character for character in text if character.isascii() and character.isalnum())


def right(labels: Iterable[str], truths: Iterable[str]) -> int:
    return (Counter(plain(text).lower() for text in labels) & Counter(plain(text).lower() for text in truths)).total()


def photos_to_label(annotations: Path, count: int) -> dict[Path, list[str]]:
    """Whole photos in order, until there are `count` words. Crowded ones would outweigh the rest, and are passed."""
    photos: dict[Path, list[str]] = {}
    for photo in read_json(annotations)['data_list']:
        words = [text for word in photo['instances'] if is_counted(word) and (text := plain(word['text']))]
        if 0 < len(words) <= MOST_WORDS and sum(map(len, photos.values())) < count:
            photos[annotations.parent / photo['img_path']] = words
    return photos


@click.group(help=__doc__)
def main() -> None:
    keep_freed_memory()


@main.command()
@click.argument('annotations', type=FOLDER)
@click.argument('out', type=FOLDER)
@click.option('--count', default=200, show_default=True)
@click.option('--style', 'styles', multiple=True, default=STYLES, type=click.Choice(STYLES))
@click.option('--whisper', help='Another model than the default.')
def spoken(annotations: Path, out: Path, count: int, styles: Sequence[str], whisper: str | None) -> None:
    """Labels that are already in OUT are scored again, not made again."""
    photos = photos_to_label(annotations, count)
    total = sum(map(len, photos.values()))
    click.echo(f'{total} words in {len(photos)} photos')
    for style in ('typed', *styles):
        transcriber, correct, among = None if style == 'typed' else Transcriber(style, whisper), 0, 0
        for number, (source, truths) in enumerate(progress(photos.items(), style)):
            photo = out / style / source.name
            if not photo.exists():
                link_or_copy(source, photo)
            if transcriber is None:
                write_label(photo, list(map(typed_word, truths)))
            elif read_label(photo) is None:
                said = [speech.say(speech.as_spoken(word, style), speech.VOICES[number % 2]) for word in truths]
                speech.save(photo.with_suffix('.flac'), speech.with_pauses(said, seed=number))
                write_label(photo, [spoken_word(*word) for word in transcriber(photo.with_suffix('.flac'))])
            words = read_label(photo) or []
            correct += right((word['text'] for word in words), truths)
            among += right(
                (text for word in words for text in set(map(plain, (word['text'], *word.get('alternatives', ()))))),
                truths,
            )
        click.echo(f'{style}: {100 * correct / total:.1f}% right, {100 * among / total:.1f}% among the candidates')
    for respell in (False, True) if 'words' in styles else ():
        records = TOSSLocator(respell=respell)([out / 'words' / source.name for source in photos])
        chosen = sum(
            right((word['text'] for word in record['words']), truths)
            for record, truths in zip(records, photos.values())
        )
        click.echo(
            f'words, once the photo has {"respelled" if respell else "chosen"}: {100 * chosen / total:.1f}% right'
        )


@main.command()
@click.argument('manifest', type=FOLDER)
@click.argument('out', type=FOLDER)
def recorded(manifest: Path, out: Path) -> None:
    """MANIFEST is a TSV of `file` and `label`. Words are scored as they are; letters are spliced into 20 labels."""
    with manifest.open() as file:
        rows = [(manifest.parent / row['file'], row['label']) for row in csv.DictReader(file, delimiter='\t')]
    clips = {path: np.concatenate(list(decode(path))) for path, _ in rows}
    rng, gap = random.Random(0), np.zeros(speech.RATE // 10, np.float32)
    codes = [''.join(rng.choices(string.ascii_lowercase + string.digits, k=rng.randint(3, 7))) for _ in range(20)]
    out.mkdir(parents=True, exist_ok=True)
    for style in STYLES:
        labelled = [(label, clips[path]) for path, label in rows if not path.name.startswith(('char_', 'nato_'))]
        if style != 'words':
            prefixes = ('char_', 'nato_') if style == 'nato' else ('char_',)
            sounds = {label: clips[path] for prefix in prefixes for path, label in rows if path.name.startswith(prefix)}
            labelled = [(code, np.concatenate([part for c in code for part in (sounds[c], gap)])) for code in codes]
        speech.save(out / f'{style}.flac', speech.with_pauses([clip for _, clip in labelled]))
        words, truths = Transcriber(style)(out / f'{style}.flac'), [label for label, _ in labelled]
        among = right((text for word in words for text in (word.text, *word.alternatives)), truths)
        click.echo(
            f'{style}: {right((w.text for w in words), truths)} of {len(truths)} right, {among} among the candidates'
        )


if __name__ == '__main__':
    main()
