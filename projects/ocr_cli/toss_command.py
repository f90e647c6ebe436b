"""The `toss` command."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from ocr_cli import shared
from ocr_cli.shared import PATH

FORMATS = (
    'folder',
    'icdar2013',
    'icdar2015',
    'totaltext',
    'ctw1500',
    'mlt17',
    'mlt19',
    'cocotext',
    'abcnet',
    'bstd',
    'indicstr12',
)
draw_option = click.option('--draw', type=PATH, metavar='DIR', help='Save a picture of each result in this folder.')


def voice_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option(
            '--style',
            type=click.Choice(['words', 'letters', 'nato']),
            default='words',
            show_default=True,
            help='How the words are spoken.',
        ),
        click.option(
            '--separator', help='A spoken word that ends a word, as a pause does.  [default: "space" when spelling]'
        ),
        click.option(
            '--whisper', help='A Whisper model: its Hugging Face name, or a folder.  [default: openai/whisper-base]'
        ),
    )
    pause = click.option(
        '--pause',
        type=click.FloatRange(0.2, 5),
        default=0.6,
        show_default=True,
        help='The seconds of silence that end a word.',
    )
    for option in reversed((*options, pause)):
        command = option(command)
    return command


@click.group(cls=shared.Commands)
@click.version_option(package_name='mmocr-toss-indic')
def main() -> None:
    """Find and read the words in photos, with a spotter that learns from transcriptions alone."""


@main.command()
@shared.inputs_argument
@shared.model_option
@shared.device_option
@draw_option
@click.option('--indic', is_flag=True, help='Read the ten Indian languages as well as English.')
@click.option('--thorough', is_flag=True, help='Read more words, and steeper ones, more slowly.')
@click.option(
    '--reread/--no-reread',
    default=None,
    help='Whether PARSeq reads each word again.  [default: unless only --model is given]',
)
@click.option('--recognizer', type=PATH, help='A PARSeq model file to read the words again with.')
@click.option('--lexicon', type=PATH, help='Give only the entries of this file, one on each line.')
@click.option('--threshold', type=click.FloatRange(0, 1), help="The least score to keep.  [default: the model's]")
def spot(inputs: tuple[str, ...], draw: Path | None, **options: Any) -> None:
    """Print the words of photos, or of folders of them, as JSON Lines."""
    photos = shared.expanded(inputs)
    from toss.inferencer import TOSSInferencer
    from toss.pictures import drawing

    records = TOSSInferencer(**options).stream(photos)
    shared.print_records(drawing(records, photos, draw) if draw else records, len(photos))


@main.command()
@shared.inputs_argument
@shared.model_option
@shared.device_option
@draw_option
@click.option('--out', type=PATH, metavar='DIR', help="Write MMOCR's detection, spotting and recognition data here.")
@click.option(
    '--min-score',
    type=click.FloatRange(0, 1),
    default=0.25,
    show_default=True,
    help='Words below this are doubted, and ignored in --out.',
)
@click.option('--review', type=PATH, metavar='FILE', help='List every word as JSON Lines, the least supported first.')
@voice_options
def locate(
    inputs: tuple[str, ...], draw: Path | None, out: Path | None, min_score: float, review: Path | None, **options: Any
) -> None:
    """Find where the words of each photo's label are: those in a.txt, or in a recording, beside a.jpg."""
    photos = shared.expanded(inputs)
    from toss.converters import located
    from toss.locator import TOSSLocator
    from toss.pictures import drawing

    words: list[dict[str, Any]] = []

    def ranking(records: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        for record in records:
            words.extend(located.words_to_review(record))
            yield record
        words.sort(key=lambda word: word['score'])
        if review:
            located.write_review(review, words)
        if doubted := [word for word in words if word['score'] < min_score]:
            click.echo(f'The photos do not support {len(doubted):,} of {len(words):,} words. The worst:')
            click.echo(
                '\n'.join(f'  {word["score"]:.2f}  {word["text"]!r} in {word["image"]}' for word in doubted[:10])
            )

    records = ranking(TOSSLocator(**options).stream(photos))
    records = drawing(records, photos, draw) if draw else records
    shared.print_records(located.writing(records, photos, out, min_score) if out else records, len(photos))


@main.command()
@shared.inputs_argument
@voice_options
@shared.device_option
def transcribe(inputs: tuple[str, ...], **options: Any) -> None:
    """Print the words of recordings, or of folders of them, as JSON Lines."""
    from toss.label_files import AUDIO_SUFFIXES
    from toss.voice.transcriber import Transcriber

    recordings = shared.expanded(inputs, AUDIO_SUFFIXES)
    shared.print_records(map(Transcriber(**options).record, recordings), len(recordings))


@main.command()
@click.argument('folder', type=PATH)
@voice_options
@shared.model_option
@shared.device_option
@click.option('--port', type=click.IntRange(0, 65535), default=0, help='[default: any free one]')
@click.option('--browser/--no-browser', default=True, help='Whether to open the page.')
def annotate(browser: bool, **options: Any) -> None:
    """Label a folder of photos by voice or keyboard, on a local web page."""
    from toss.voice import server

    def ready(address: str) -> None:
        click.echo(f'Labelling at {address}\nEvery change is saved at once. Ctrl+C stops.')
        if browser:
            click.launch(address)

    server.annotate(ready=ready, **options)


@main.command()
@click.argument('format_name', type=click.Choice(FORMATS))
@click.argument('source', type=PATH)
@click.argument('out', type=PATH)
@click.option(
    '--val-share',
    type=click.FloatRange(0, 0.9),
    help='The share of the training photos to validate on.  [default: 0.1 for folder, else 0]',
)
@click.option('--val-list', type=PATH, help='A file that names the photos to validate on, one on each line.')
@shared.seed_option
@voice_options
def convert(**options: Any) -> None:
    """Convert a data set to MMOCR's annotation format.

    `folder` is your own: photos with a .txt of words or a recording beside each, or one CSV or TSV table.
    """
    from toss import converters

    shared.print_report(converters.convert(**options), options['out'])


@main.command()
@click.argument('out', type=PATH)
@click.option('--count', type=click.IntRange(1), default=20, show_default=True)
@click.option(
    '--size', type=(click.IntRange(64, 4096),) * 2, default=(448, 448), show_default=True, help='Width and height.'
)
@click.option('--language', 'languages', multiple=True, default=['english'], show_default=True, help='May be repeated.')
@shared.difficulty_option
@shared.fonts_option
@shared.backgrounds_option
@shared.seed_option
def synth(**options: Any) -> None:
    """Write synthetic pages like those of training, each with its words beside it."""
    from toss.datasets.synthetic import write_pages

    write_pages(**options)
    click.echo(f'Wrote {options["count"]:,} pages to {options["out"]}.')


shared.add_model_commands(main, 'toss', 'TOSS')
