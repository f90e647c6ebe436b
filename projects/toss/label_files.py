"""The label files beside a photo.

a.txt lists the words of a.jpg. a.spoken.json, if there is one, maps those of them that were spoken to their
alternatives. Without a.txt, a recording such as a.m4a is transcribed.
"""

import json
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ocr_common.errors import InputError
from ocr_common.labels import UNREADABLE, read_json, read_words
from ocr_common.output import write_atomically

AUDIO_SUFFIXES = ('.flac', '.m4a', '.mp3', '.ogg', '.wav', '.webm')
Word = dict[str, Any]


def typed_word(text: str) -> Word:
    return {'text': text, 'ignore': text == UNREADABLE}


def spoken_word(text: str, alternatives: Sequence[str]) -> Word:
    return typed_word(text) | {'alternatives': list(alternatives), 'caseless': True}


def _beside(photo: Path, suffixes: Sequence[str]) -> list[Path]:
    found = ([p for p in (photo.with_suffix(s), photo.with_suffix(s.upper())) if p.is_file()][:1] for s in suffixes)
    return [path for paths in found for path in paths]


def label_paths(photo: Path) -> tuple[Path, Path]:
    """The word list and the spoken words' file, whether or not they exist."""
    return next(iter(_beside(photo, ['.txt'])), photo.with_suffix('.txt')), photo.with_suffix('.spoken.json')


def read_label(photo: Path) -> list[Word] | None:
    """None if the photo has no word list. An empty list means a photo without words."""
    listed, spoken = label_paths(photo)
    if not listed.is_file():
        return None
    heard = read_json(spoken) if spoken.is_file() else {}
    if not isinstance(heard, dict) or not all(
        isinstance(v, list) and all(isinstance(s, str) for s in v) for v in heard.values()
    ):
        raise InputError(f'{spoken} should map each spoken word to a list of its alternatives.')
    return [spoken_word(text, heard[text]) if text in heard else typed_word(text) for text in read_words(listed)]


def write_label(photo: Path, words: Sequence[Word] | None) -> None:
    """None removes the label. The word list decides what the label is, so replacing it is the atomic step."""
    listed, spoken = label_paths(photo)
    heard: dict[str, list[str]] = {}
    for word in words or ():
        if word.get('caseless'):
            heard[word['text']] = list(dict.fromkeys([*heard.get(word['text'], ()), *word['alternatives']]))
    if heard:
        write_atomically(spoken, json.dumps(heard, ensure_ascii=False).encode())
    if words is None:
        listed.unlink(missing_ok=True)
    else:
        write_atomically(listed, ''.join(f'{word["text"]}\n' for word in words).encode())
    if not heard:
        spoken.unlink(missing_ok=True)


class LabelReader:
    """Typed or recorded labels. `voice` holds the `Transcriber`'s settings; it is loaded at the first recording."""

    def __init__(self, **voice: Any) -> None:
        self.voice = voice
        self._listening = threading.Lock()  # photos are read in threads, but a transcriber follows one stream

    @cached_property
    def _transcriber(self) -> Any:
        """Or why there is none, so that a failed download is not tried again for every photo."""
        try:
            from toss.voice.transcriber import Transcriber

            return Transcriber(**self.voice)
        except InputError as error:
            return error

    def __call__(self, photo: Path) -> list[Word]:
        if (words := read_label(photo)) is not None:
            return words
        recordings = _beside(photo, AUDIO_SUFFIXES)
        if len(recordings) > 1:
            raise InputError(f'{photo} has two recordings, {recordings[0].name} and {recordings[1].name}. Keep one.')
        if not recordings:
            raise InputError(
                f'{photo} has no {photo.stem}.txt or recording beside it. For no words, make an empty .txt.'
            )
        with self._listening:
            if isinstance(self._transcriber, InputError):
                raise InputError(f'{recordings[0]}: {self._transcriber}')
            heard = self._transcriber(recordings[0])
        # Taking a failed recording for a photo without words would teach the model that its text is background.
        if not heard:
            raise InputError(f'No words were heard in {recordings[0]}. For no words, make an empty {photo.stem}.txt.')
        return [spoken_word(*word) for word in heard]
