"""Give a recogniser a spelling prior, learnt from Tesseract's word lists, the bundled ones and any in COMMON_WORDS.

Needs Tesseract with the ten languages. The held-out words of the synthetic tests are left out.
"""

import subprocess
import tempfile
from pathlib import Path

import click
import regex

import peers
from indic_parseq.models import PARSeq
from indic_parseq.models.spelling import count_runs
from ocr_common.model_file import read_trained, write_model_file
from ocr_common.output import progress
from ocr_common.synthesis.words import WORD_LISTS, is_held_out
from ocr_common.text import canonical, script_of, script_of_language

PATH = click.Path(path_type=Path)
_RUNS_OF_A_LANGUAGE = 170_000  # which keeps the model file under 16 MB
_LETTERS = regex.compile(r'[\p{L}\p{M}]+')


def tesseract_list(trained_data: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for command in (
            ['combine_tessdata', '-u', str(trained_data.resolve()), 'part.'],
            ['dawg2wordlist', 'part.lstm-unicharset', 'part.lstm-word-dawg', 'words.txt'],
        ):
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return Path(folder, 'words.txt').read_text('utf-8')


def words_of(language: str, tessdata: Path, common_words: Path) -> list[str]:
    texts = [tesseract_list(tessdata / f'{peers.TESSERACT_NAMES[language]}.traineddata')]
    texts += [
        path.read_text('utf-8') for folder in (WORD_LISTS, common_words) for path in folder.glob(f'{language}.txt')
    ]
    words, script = {canonical(word).lower() for text in texts for word in text.split()}, script_of_language(language)
    return [word for word in words if _LETTERS.fullmatch(word) and script_of(word) == script and not is_held_out(word)]


@click.command(help=__doc__)
@click.argument('model', type=PATH)
@click.argument('common_words', type=PATH)
@click.argument('out', type=PATH)
@click.option('--tessdata', type=PATH, default='/usr/share/tesseract-ocr/5/tessdata', show_default=True)
def main(model: Path, common_words: Path, out: Path, tessdata: Path) -> None:
    architecture, trained = read_trained(model, PARSeq)
    lists = (words_of(language, tessdata, common_words) for language in progress(peers.TESSERACT_NAMES, 'Counting'))
    trained.decoder.spelling.set_extra_state(count_runs(lists, _RUNS_OF_A_LANGUAGE))
    write_model_file(out, architecture, trained.state_dict(), 'int8')


if __name__ == '__main__':
    main()
