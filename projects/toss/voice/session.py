"""Labelling a folder: where the user is, and what each action does. Every change is saved at once."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ocr_common.errors import InputError
from ocr_common.images import expand_folders
from ocr_common.labels import read_json
from ocr_common.output import write_atomically
from ocr_common.text import canonical
from toss.label_files import Word, label_paths, read_label, spoken_word, typed_word, write_label

COMMANDS = ('next', 'back', 'undo', 'accept', 'empty')
_BOOKMARK = '.toss-annotate.json'
_BREAK_SECONDS = 60  # a longer gap between actions is a break, not labelling


class Session:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f'{folder} is not a folder.')
        self.folder = folder.resolve()
        self.photos = [photo for photo in expand_folders([self.folder]) if self._stays_inside(photo)]
        if not self.photos:
            raise InputError(f'The photos in {folder} are links to elsewhere, which the page does not serve.')
        namesakes: dict[Path, Path] = {}
        for photo in self.photos:
            if (other := namesakes.setdefault(photo.with_suffix(''), photo)) != photo:
                raise InputError(f'{photo} and {other.name} would share one label file. Rename one.')
        self.labelled = {index for index, photo in enumerate(self.photos) if label_paths(photo)[0].is_file()}
        self.drafts: dict[int, list[str]] = {}
        self._history: list[tuple[int, list[Word] | None]] = []
        self._last_action = time.monotonic()

        bookmark = read_json(self.folder / _BOOKMARK) if (self.folder / _BOOKMARK).is_file() else {}
        names = [self._name(index) for index in range(len(self.photos))]
        unlabelled = min(set(range(len(names))) - self.labelled, default=0)
        self.index = names.index(bookmark['photo']) if bookmark.get('photo') in names else unlabelled
        self._seconds, self._timed = bookmark.get('seconds', 0.0), bookmark.get('photos', 0)

    def _stays_inside(self, photo: Path) -> bool:
        return all(path.resolve().is_relative_to(self.folder) for path in (photo, *label_paths(photo)))

    def _name(self, index: int) -> str:
        return self.photos[index].relative_to(self.folder).as_posix()

    def _words(self) -> list[Word] | None:
        return read_label(self.photos[self.index])

    def _store(self, words: list[Word] | None) -> None:
        write_label(self.photos[self.index], words)
        before = len(self.labelled)
        (self.labelled.discard if words is None else self.labelled.add)(self.index)
        self._timed += len(self.labelled) - before

    def _change(self, words: list[Word] | None) -> None:
        before = self._words()
        self._store(words)
        self._history.append((self.index, before))

    def _mark(self) -> None:
        now = time.monotonic()
        self._seconds += now - self._last_action if now - self._last_action < _BREAK_SECONDS else 0
        self._last_action = now
        bookmark = {'photo': self._name(self.index), 'seconds': self._seconds, 'photos': self._timed}
        write_atomically(self.folder / _BOOKMARK, json.dumps(bookmark).encode())

    def add(self, words: Sequence[Word]) -> None:
        if words:
            self._change([*(self._words() or ()), *words])
            self._mark()

    def edit(self, place: int, old: str, new: str) -> None:
        """Retype a word, remove it, or choose one of its alternatives."""
        words = self._words() or []
        if not 0 <= place < len(words) or words[place]['text'] != old:
            raise InputError(f'{old!r} is no longer in the list, so it was not changed.')
        others = words[place].get('alternatives', [])
        if new in others:
            words[place] = spoken_word(new, [old if other == new else other for other in others])
        elif new != old:
            words[place : place + 1] = map(typed_word, canonical(new).split())
        # Removing the last word does not say that the photo has none.
        self._change(words or None)
        self._mark()

    def _accept_draft(self) -> None:
        """Add the draft's words that the list lacks."""
        listed, fresh = Counter(word['text'].lower() for word in self._words() or ()), []
        for text in self.drafts[self.index]:
            listed[text.lower()] -= 1
            if listed[text.lower()] < 0:
                fresh.append(typed_word(text))
        self.add(fresh)

    def command(self, name: str) -> str:
        """Returns what to tell the user. Passing a photo by leaves it unlabelled; `empty` says that it has no words."""
        told = name.capitalize() + '.'
        if name in ('next', 'back'):
            target = self.index + (1 if name == 'next' else -1)
            if 0 <= target < len(self.photos):
                self.index = target
            else:
                told = f'This is the {"last" if name == "next" else "first"} photo. Everything is saved.'
        elif name == 'undo' and self._history:
            self.index, before = self._history.pop()
            self._store(before)
        elif name == 'accept' and self.drafts.get(self.index):
            self._accept_draft()
        elif name == 'empty' and not self._words():
            self._change([])
        else:
            told = 'This photo has words. Remove them first.' if name == 'empty' else f'There is nothing to {name}.'
        self._mark()
        return told

    def state(self) -> dict[str, Any]:
        state = {
            'index': self.index,
            'total': len(self.photos),
            'name': self._name(self.index),
            'labelled': len(self.labelled),
            'seconds_per_photo': self._seconds / self._timed if self._timed > 0 else None,
            'draft': self.drafts.get(self.index),
        }
        try:
            return state | {'words': self._words()}
        except InputError as error:
            return state | {'words': None, 'message': str(error)}
