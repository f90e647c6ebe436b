"""Synthetic word crops, drawn on the fly."""

import random
from collections.abc import Sequence
from typing import Any

import regex
from mmocr.registry import DATASETS

from indic_parseq.datasets.crops import draw_crop
from indic_parseq.datasets.lettering import letter_freely
from ocr_common.errors import InputError
from ocr_common.images import expand_folders
from ocr_common.labels import read_lexicon
from ocr_common.synthesis.dataset import SyntheticDataset
from ocr_common.synthesis.fonts import FontSet, has_headline
from ocr_common.synthesis.words import WordSampler, in_case, random_case
from ocr_common.text import LANGUAGE_SCRIPTS, language_name, script_of_language

_ATTEMPTS = 1000
_VIRAMA = regex.compile(r'\p{ccc=Virama}')


@DATASETS.register_module()
class SyntheticWordDataset(SyntheticDataset):
    """The `languages` (by default all ten and English) take turns.

    `fonts` and `backgrounds` are folders of further fonts, and of photos without text. `common_words` is a folder
    of lists such as hindi.txt, commonest word first. The share `unjoined` of the words shows a virama in place of each
    conjunct, as poor fonts do. The share `freehand` has the font's alternate forms, uneven letters and another pen.
    """

    def __init__(
        self,
        languages: Sequence[str] = tuple(LANGUAGE_SCRIPTS),
        pipeline: Sequence[Any] = (),
        length: int = 10**9,
        seed: int = 0,
        test_mode: bool = False,
        max_length: int = 20,
        difficulty: float = 1.0,
        fonts: str | None = None,
        bundled_fonts: bool = True,
        backgrounds: str | None = None,
        common_words: str | None = None,
        unjoined: float = 0.0,
        freehand: float = 0.0,
    ) -> None:
        super().__init__(pipeline, length, seed, test_mode)
        self.languages, self.difficulty = [language_name(language) for language in languages], difficulty
        lists = {
            language_name(path.stem): path for path in expand_folders([common_words] if common_words else [], ('.txt',))
        }
        self.words = {
            name: WordSampler(name, max_length, test_mode, read_lexicon(lists[name]) if name in lists else ())
            for name in self.languages
        }
        self.unjoined, self.freehand = unjoined, freehand
        scripts = set(map(script_of_language, languages))
        self.fonts = {script: FontSet(script, [fonts] if fonts else [], bundled_fonts) for script in scripts}
        self.photos = expand_folders([backgrounds] if backgrounds else [])

    def draw(self, rng: random.Random, index: int) -> dict[str, Any]:
        language = self.languages[index % len(self.languages)]
        words = self.words[language]
        widest = 30 if has_headline(words.script) else 250
        for _ in range(_ATTEMPTS):
            text = words.sample(rng)
            if (font := self.fonts[words.script].choose(rng, text)) is None:
                continue
            if words.script == 'Latin':
                text = in_case(text, 'upper' if font.capitals_only else random_case(rng))
            shown = _VIRAMA.sub('\\g<0>\u200c', text) if self.unjoined and rng.random() < self.unjoined else text
            tracking = rng.uniform(-25, widest) if rng.random() < 0.3 else 0
            freely = self.freehand > 0 and rng.random() < self.freehand
            if run := letter_freely(font, shown, tracking, rng) if freely else font.shape(shown, tracking):
                crop = draw_crop(font, run, rng, self.difficulty, self.photos, other_pen=freely)
                return {'img': crop, 'instances': [{'text': text}], 'language': language}
        raise InputError(f'The fonts cannot draw {language} words.')
