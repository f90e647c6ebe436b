"""Weights that carry their alphabet: strict loading, and fine-tuning across a change of alphabet."""

import logging
import pickle
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from mmengine.logging import print_log
from mmengine.runner.checkpoint import CheckpointLoader
from torch import Tensor, nn

from ocr_common.alphabet import Alphabet
from ocr_common.errors import InputError

ALPHABET_KEY = 'alphabet_code_points'
_FINE_TUNING_HINT = 'To fine-tune across such a change, set model.init_from instead of load_from.'


def _is_extra(key: str) -> bool:
    """Whether an entry is a module's extra state, which may have any size."""
    return key.endswith('_extra_state')


def stored_characters(state: Mapping[str, Tensor]) -> str:
    if ALPHABET_KEY not in state:
        raise InputError('These weights carry no alphabet, so they are not from TOSS or Indic PARSeq.')
    return ''.join(map(chr, state[ALPHABET_KEY].tolist()))


def last_checkpoint(folder: Path) -> Path | None:
    """Of a work folder, which may have been moved. MMEngine's note of it is empty if a run died while writing that."""
    note = folder / 'last_checkpoint'
    named = folder / Path(note.read_text().strip() if note.is_file() else '').name
    if named.is_file():
        return named
    return max(folder.glob('iter_*.pth'), key=lambda path: path.stat().st_mtime, default=None)


def read_checkpoint(path: str | Path) -> dict[str, Any]:
    """A model file, an MMEngine checkpoint, or the last one in a work folder, as a dict with a `state_dict`."""
    if Path(path).is_dir():
        if (latest := last_checkpoint(Path(path))) is None:
            raise InputError(f'{path} holds no checkpoint.')
        path = latest
    try:
        checkpoint = CheckpointLoader.load_checkpoint(str(path), 'cpu', logger='silent')
    except (pickle.UnpicklingError, RuntimeError, EOFError) as error:
        raise InputError(f'{path} is damaged, or is not a checkpoint that is safe to load.') from error
    if not isinstance(checkpoint, dict) or 'state_dict' not in checkpoint:
        raise InputError(f'{path} is not an MMEngine checkpoint: it has no state_dict.')
    return checkpoint


class AlphabetModel(nn.Module):
    """Mixed into a model, ahead of its MMOCR base class. MMOCR only warns about weights that do not fit."""

    bundled_file: Path
    #: By the names that `init_from` takes.
    bundled_files: Mapping[str, Path]
    #: Ends of the names of the parameters whose rows are the alphabet's classes.
    class_parameters: tuple[str, ...] = ()
    #: Ends of the names of the parameters whose rows are the positions in a word.
    position_parameters: tuple[str, ...] = ()

    def carry(self, alphabet: Alphabet, max_length: int, init_from: str | None) -> None:
        self.alphabet, self.max_length, self.init_from = alphabet, max_length, init_from
        self.labels_audited = False
        self.register_buffer(ALPHABET_KEY, torch.tensor([ord(c) for c in alphabet.characters]))

    def label_faults(self, text: str) -> list[str]:
        return self.alphabet.label_faults(text, self.max_length)

    def can_train_on(self, text: str) -> bool:
        """Whether a canonical label fits the model. One that does not is named, unless the audit did so."""
        faults = self.label_faults(text)
        if faults and not self.labels_audited:
            warnings.warn(f'Not training on the label {text!r}: {", ".join(faults)}.', stacklevel=2)
        return not faults

    def implied_state(self) -> dict[str, Tensor]:
        """What weights mean by leaving an entry out."""
        return {}

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *args: Any, **kwargs: Any) -> None:
        for key, value in self.implied_state().items():
            state_dict.setdefault(prefix + key, value)
        given = {key.removeprefix(prefix): value for key, value in state_dict.items() if key.startswith(prefix)}
        theirs, ours = stored_characters(given), self.alphabet.characters
        if theirs != ours:
            differing = ''.join(sorted(set(theirs) ^ set(ours)))
            difference = f'these are in only one: {differing!r}' if differing else 'their order differs'
            raise InputError(f'The weights and the config differ in alphabet ({difference}). {_FINE_TUNING_HINT}')
        own = self.state_dict()
        misfits = sorted(own.keys() ^ given.keys())
        misfits += [key for key in own if key in given and own[key].shape != given[key].shape and not _is_extra(key)]
        if misfits:
            raise InputError(f'{len(misfits)} weights do not fit the config, such as {misfits[0]}. {_FINE_TUNING_HINT}')
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)

    def as_stored(self, character: str, state: Mapping[str, Tensor]) -> str:
        """The character that stands for one of ours in another model's alphabet."""
        return character

    def adopt_initial_weights(self) -> None:
        """Start from `init_from`, keeping what it learnt about every shared character and position."""
        source = self.bundled_files.get(str(self.init_from), str(self.init_from))
        given, own = self.implied_state() | read_checkpoint(source)['state_dict'], self.state_dict()
        their_rows = {character: row for row, character in enumerate(stored_characters(given), 1)}
        ours = [self.as_stored(character, given) for character in self.alphabet.characters]
        shared = [(row, their_rows[c]) for row, c in enumerate(ours, 1) if c in their_rows]
        to_rows, from_rows = torch.tensor([(0, 0), *shared]).T
        for key, target in own.items():
            if key == ALPHABET_KEY:
                continue
            if _is_extra(key):
                own[key] = given[key]
                continue
            resizable = key.endswith(self.class_parameters + self.position_parameters)
            if key not in given or target.shape[resizable:] != given[key].shape[resizable:]:
                raise InputError(f'{source} is another architecture than the config: {key} does not fit.')
            weights = given[key].to(target)
            if key.endswith(self.class_parameters):
                target[to_rows] = weights[from_rows]
            elif resizable:
                target[: len(weights)] = weights[: len(target)]
            else:
                target.copy_(weights)
        self.load_state_dict(own)  # extra state is a copy
        count = len(self.alphabet.characters)
        message = f'Starting from {source}, which knows {len(shared)} of the {count} characters.'
        print_log(message, 'current', logging.INFO)
