"""Recordings to word lists."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from ocr_common.errors import InputError
from ocr_common.inference import Record, choose_device
from toss.voice import styles
from toss.voice.audio import RATE, PauseSplitter, decode
from toss.voice.styles import SpokenWord
from toss.voice.whisper import Whisper

DEFAULT_MODEL = 'openai/whisper-base'
_GUESSES = 8
_LEAD_IN = round(0.6 * RATE)  # of silence, after which a lone word is heard a little better
_WAKE_WORD = 'computer'


class Transcriber:
    """`style` is words, letters or nato. A `pause` (in seconds) ends a word, and so does the `separator`.

    The spelled styles' separator is "space" unless one is given. Whole words have none, as a sign may say anything.
    `commands` are heard when "computer" comes just before them, with no pause.
    """

    def __init__(
        self,
        style: str = 'words',
        whisper: str | None = None,
        separator: str | None = None,
        device: str | None = None,
        pause: float = 0.6,
        commands: Sequence[str] = (),
    ) -> None:
        if style not in styles.PROMPTS:
            raise InputError(f'The style must be one of {", ".join(styles.PROMPTS)}, not {style!r}.')
        self.style, self.pause, self.commands = style, pause, commands
        self.separator = separator.lower() if separator else None if style == 'words' else 'space'
        if self.separator and (not self.separator.isalpha() or self.separator in styles.SPELLINGS.get(style, ())):
            raise InputError(f'The separator must be one word that spells nothing, unlike {separator!r}.')
        self.whisper, self.splitter = (Whisper(whisper or DEFAULT_MODEL, choose_device(device)), PauseSplitter(pause))
        phrases = [f'{_WAKE_WORD}{comma} {command}' for command in commands for comma in ('', ',')]
        self._prompt = styles.PROMPTS[style]
        if commands and style != 'words':
            self._prompt = ' '.join(f'{phrase.capitalize()}.' for phrase in phrases[::2]) + ' ' + self._prompt
        self._trie = (
            None if style == 'words' else self.whisper.trie(styles.spoken_terms(style, [str(self.separator), *phrases]))
        )

    def hear(self, utterance: np.ndarray) -> list[SpokenWord] | str:
        """The words in 16 kHz samples, or the command."""
        if self._trie:
            guesses = self.whisper.guess(utterance, self._prompt, 1, self._trie)
        else:
            guesses = self.whisper.guess(np.pad(utterance, (_LEAD_IN, 0)), self._prompt, _GUESSES)
        for wake_word, *rest in filter(None, map(styles.plain_words, guesses)):
            # Near misses count, since "computer except" must not become a label.
            if wake_word == _WAKE_WORD and (near := get_close_matches(''.join(rest), self.commands, 1, 0.65)):
                return near[0]
        if self._trie:
            return styles.spelled_words(next(iter(guesses)), self.style, str(self.separator))
        return styles.whole_words(styles.ranked(guesses), self.separator, len(utterance) / RATE)

    def _utterances(self, path: str | Path) -> Iterator[np.ndarray]:
        self.splitter.flush()  # of a recording that broke off
        for samples in decode(path):
            yield from self.splitter.feed(samples)
        yield from self.splitter.flush()

    def __call__(self, path: str | Path) -> list[SpokenWord]:
        heard = map(self.hear, self._utterances(path))
        return [word for words in heard if not isinstance(words, str) for word in words]

    def record(self, path: str) -> Record:
        try:
            return {'audio': path, 'words': [word._asdict() for word in self(path)]}
        except InputError as error:
            return {'audio': path, 'error': str(error)}
