"""The `indic-parseq` command."""

from pathlib import Path
from typing import Any

import click

from ocr_cli import shared
from ocr_cli.shared import PATH

FORMATS = ('folder', 'iiit', 'indicstr12', 'ilst', 'mlt17', 'mlt19', 'bstd', 'spotting')


@click.group(cls=shared.Commands)
@click.version_option(package_name='mmocr-toss-indic')
def main() -> None:
    """Read cropped words in ten Indian languages and English."""


@main.command()
@shared.inputs_argument
@shared.model_option
@shared.device_option
@click.option('--language', help='Read only the script of this language, such as hindi.')
@click.option('--lexicon', type=PATH, help='Give only the entries of this file, one on each line.')
@click.option(
    '--spelling/--no-spelling',
    default=True,
    show_default=True,
    help='Whether the likelier spelling settles a doubt. Random letters read better without.',
)
def read(inputs: tuple[str, ...], **options: Any) -> None:
    """Print the text of word crops, or of folders of them, as JSON Lines."""
    crops = shared.expanded(inputs)
    from indic_parseq.inferencer import PARSeqInferencer

    shared.print_records(PARSeqInferencer(**options).stream(crops), len(crops))


@main.command()
@click.argument('format_name', type=click.Choice(FORMATS))
@click.argument('source', type=PATH)
@click.argument('out', type=PATH)
@click.option('--lmdb', 'use_lmdb', is_flag=True, help='Write LMDB instead of JSON and image files.')
@click.option('--language', help='The language of words that name none. Words of other languages are left out.')
@click.option(
    '--val-share',
    type=click.FloatRange(0, 0.9),
    default=0.1,
    show_default=True,
    help='The share of the training photos to validate on, if there is a training split but none for validation.',
)
@click.option('--straighten', 'straight', is_flag=True, help='Level the turned and curved words of whole scenes.')
@shared.seed_option
def convert(**options: Any) -> None:
    """Convert a data set, from folders or archives, to MMOCR's JSON or LMDB.

    `folder` is your own: crops with a CSV or TSV table of names and text.
    """
    from ocr_common.word_sets import convert as converter

    shared.print_report(converter.convert(**options), options['out'])


@main.command()
@click.argument('out', type=PATH)
@click.option('--language', 'languages', multiple=True, help='May be repeated.  [default: all ten, and English]')
@click.option('--count', type=click.IntRange(1), default=1000, show_default=True, help='Words to train on.')
@shared.difficulty_option
@shared.fonts_option
@shared.backgrounds_option
@shared.seed_option
def synth(**options: Any) -> None:
    """Write synthetic words to LMDB, with a sheet of the first to look at."""
    from indic_parseq.converters.synthetic import write_words

    write_words(**{name: value for name, value in options.items() if value != ()})
    click.echo(f'Wrote {options["out"]}.')


@main.command('import')
@click.argument('checkpoint', type=PATH)
@click.argument('out', type=PATH)
@click.option('--charset', help='The characters in the order of training, if the checkpoint does not hold them.')
def import_foreign(checkpoint: Path, out: Path, charset: str | None) -> None:
    """Make a model file (.safetensors) from a checkpoint of baudm/parseq, IndicPhotoOCR or IIIT."""
    from indic_parseq.models.foreign import import_checkpoint

    import_checkpoint(checkpoint, out, charset)
    click.echo(f'Wrote {out}.')


shared.add_model_commands(main, 'indic_parseq', 'PARSeq')
