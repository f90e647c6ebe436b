"""The word recognition rate of a PARSeq model file and of Tesseract. Tesseract is told the language; PARSeq is not."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

import peers
from indic_parseq import PARSeqInferencer
from indic_parseq.datasets import SyntheticWordDataset
from ocr_common.images import write_image
from ocr_common.labels import read_table

PATH = click.Path(path_type=Path)


def compare(reader: PARSeqInferencer, crops: Sequence[Path], truths: Sequence[str], language: str, cased: bool) -> str:
    def verdicts(texts: Sequence[str]) -> list[bool]:
        return [a == b if cased else a.lower() == b.lower() for a, b in zip(texts, truths, strict=True)]

    records = reader(crops)
    ours, theirs = verdicts([record['text'] for record in records]), verdicts(peers.tesseract_words(crops, language))
    sure = [right for right, record in zip(ours, records) if record['score'] >= 0.9]
    return (
        f'{len(crops)} words: PARSeq {np.mean(ours):.1%}, Tesseract {np.mean(theirs):.1%}; '
        f'of the {len(sure)} that PARSeq scored 0.9 or more, {np.mean(sure):.1%}'
    )


@click.group(help=__doc__)
@click.option('--model', type=PATH)
@click.pass_context
def main(context: click.Context, model: Path | None) -> None:
    context.obj = PARSeqInferencer(model)


@main.command()
@click.argument('table', type=PATH)
@click.option('--tesseract', 'language', required=True, help="Tesseract's name for the language, such as ben.")
@click.option('--ignore-case', is_flag=True)
@click.pass_obj
def real(reader: PARSeqInferencer, table: Path, language: str, ignore_case: bool) -> None:
    """TABLE lists crops and their text."""
    rows = read_table(table)
    crops, truths = [table.parent / row.image for row in rows], [row.text for row in rows]
    click.echo(compare(reader, crops, truths, language, not ignore_case))


@main.command()
@click.argument('fonts', type=PATH)
@click.argument('backgrounds', type=PATH)
@click.option('--count', default=400, show_default=True, help='In each language.')
@click.pass_obj
def synthetic(reader: PARSeqInferencer, fonts: Path, backgrounds: Path, count: int) -> None:
    """Held-out words at full difficulty, in FONTS alone."""
    sources = {'fonts': str(fonts), 'bundled_fonts': False, 'backgrounds': str(backgrounds)}
    for language, name in peers.TESSERACT_NAMES.items():
        words = list(SyntheticWordDataset([language], length=count, test_mode=True, **sources).drawn(language))  # type: ignore[arg-type]
        with tempfile.TemporaryDirectory() as folder:
            crops = [Path(folder, word['img_path']) for word in words]
            for path, word in zip(crops, words):
                write_image(path, word['img'])
            truths = [word['instances'][0]['text'] for word in words]
            click.echo(f'{language}: {compare(reader, crops, truths, name, cased=False)}')


if __name__ == '__main__':
    main()
