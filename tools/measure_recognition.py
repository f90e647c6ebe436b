"""The word recognition rate of a PARSeq model file and of Tesseract, on the same crops.

TABLE lists crops and their text. Tesseract is told the language; PARSeq is not.
"""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

from indic_parseq import PARSeqInferencer
from ocr_common.labels import read_table
from ocr_common.text import canonical


def tesseract(crops: Sequence[Path], language: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, 'crops.txt')
        listing.write_text(''.join(f'{crop.resolve()}\n' for crop in crops))
        command = ['tesseract', str(listing), '-', '-l', language, '--psm', '8']
        done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {'OMP_THREAD_LIMIT': '1'})
    return [canonical(page) for page in done.stdout.decode().split('\f')][: len(crops)]


@click.command(help=__doc__)
@click.argument('table', type=click.Path(path_type=Path))
@click.option('--tesseract', 'language', required=True, help="Tesseract's name for the language, such as ben.")
@click.option('--model', type=click.Path(path_type=Path))
@click.option('--ignore-case', is_flag=True)
def main(table: Path, language: str, model: Path | None, ignore_case: bool) -> None:
    rows = read_table(table)
    crops = [table.parent / row.image for row in rows]
    records = PARSeqInferencer(model)(crops)

    def verdicts(texts: Sequence[str]) -> list[bool]:
        return [
            text.lower() == row.text.lower() if ignore_case else text == row.text
            for text, row in zip(texts, rows, strict=True)
        ]

    ours, theirs = verdicts([record['text'] for record in records]), verdicts(tesseract(crops, language))
    sure = [right for right, record in zip(ours, records) if record['score'] >= 0.9]
    click.echo(
        f'{len(rows)} words: PARSeq {100 * sum(ours) / len(rows):.1f}, Tesseract {100 * sum(theirs) / len(rows):.1f}'
    )
    click.echo(
        f'PARSeq scored {len(sure)} at 0.9 or more, and {100 * sum(sure) / max(len(sure), 1):.1f}% of those are right'
    )


if __name__ == '__main__':
    main()
