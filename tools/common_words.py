"""Write the commonest words of the languages that wordfreq knows, for `SyntheticWordDataset.common_words`.

wordfreq's data is under CC BY-SA 4.0.
"""

from pathlib import Path

import click
import wordfreq

from ocr_common.text import canonical, script_of, script_of_language
from ocr_common.vocabulary import LANGUAGE_CODES

_COUNT = 15_000


@click.command(help=__doc__)
@click.argument('out', type=click.Path(path_type=Path))
def main(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for language, code in LANGUAGE_CODES.items():
        words = map(canonical, wordfreq.top_n_list(code, _COUNT))
        own = [word for word in words if all(script_of(letter) == script_of_language(language) for letter in word)]
        (out / f'{language}.txt').write_text('\n'.join(own) + '\n', 'utf-8')


if __name__ == '__main__':
    main()
