"""Checkpoints of baudm/parseq, and of IndicPhotoOCR and IIIT, which share its layout."""

import pickle
import zipfile
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from indic_parseq.models.recognizer import PARSeq
from ocr_common.errors import InputError
from ocr_common.model_file import build_model, write_model_file
from ocr_common.weights import ALPHABET_KEY

_LAYER = 'decoder.layers.0.'
_RENAMED = {
    'pos_queries': 'decoder.network.position_queries',
    'encoder.pos_embed': 'encoder.positions',
    'encoder.patch_embed.proj': 'encoder.stem',
    'text_embed.embedding': 'decoder.network.embedding',
    'head.': 'decoder.network.head.',
    'decoder.norm.': 'decoder.network.norm.',
    _LAYER + 'self_attn': 'decoder.network.context_attention',
    _LAYER + 'cross_attn': 'decoder.network.image_attention',
    _LAYER + 'linear1': 'decoder.network.mlp.0',
    _LAYER + 'linear2': 'decoder.network.mlp.3',
    _LAYER + 'norm1': 'decoder.network.image_norm',
    _LAYER + 'norm2': 'decoder.network.mlp_norm',
    _LAYER + 'norm_q': 'decoder.network.query_norm',
    _LAYER + 'norm_c': 'decoder.network.content_norm',
    '.norm1': '.attention_norm',
    '.norm2': '.mlp_norm',
    '.attn.proj': '.attention.out',
    '.attn.qkv.': '.attention.in_proj_',
    '.out_proj': '.out',
    '.fc1': '.0',
    '.fc2': '.2',
}
_FIRST_SPARE = 0xF0000  # a private-use plane


class _Inert:
    """Stands in for any class or function that a checkpoint names, and does nothing."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass


def _load(path: Path) -> dict[str, Any]:
    try:
        named = torch.serialization.get_unsafe_globals_in_checkpoint(path) if zipfile.is_zipfile(path) else []
        allowed = torch.serialization.get_safe_globals()
        kept = [entry for entry in allowed if not (isinstance(entry, tuple) and entry[1] == 'builtins.getattr')]
        try:
            # MMEngine's stand-in for getattr would refuse the optimiser methods that IndicPhotoOCR's files name.
            torch.serialization.clear_safe_globals()
            torch.serialization.add_safe_globals([*kept, *((_Inert, name) for name in {*named, 'builtins.getattr'})])
            content = torch.load(path, 'cpu', weights_only=True)
        finally:
            torch.serialization.clear_safe_globals()
            torch.serialization.add_safe_globals(allowed)
    except (OSError, EOFError, RuntimeError, ValueError, KeyError, IndexError, pickle.UnpicklingError) as error:
        raise InputError(f'{path} is missing, damaged, or not a checkpoint that is safe to load.') from error
    if not isinstance(content, dict):
        raise InputError(f'{path} is not a PARSeq checkpoint.')
    return content


def _renamed(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    state = {}
    for key, tensor in weights.items():
        key = key.removeprefix('model.')
        for theirs, ours in _RENAMED.items():
            key = key.replace(theirs, ours)
        if 'in_proj_' in key:
            for name, part in zip(('query', 'key', 'value'), tensor.float().chunk(3)):
                state[key.replace('in_proj_', f'{name}.')] = part
        else:
            state[key] = tensor.float()[0] if key.endswith(('positions', 'position_queries')) else tensor.float()
    return state


def _distinct(charset: str) -> tuple[str, dict[str, str]]:
    """A class for each place in the charset, and what the spare characters that stand in for repeats mean."""
    characters, aliases = '', dict[str, str]()
    for character in charset:
        if character in characters:
            aliases[chr(_FIRST_SPARE + len(aliases))] = character
            character = chr(_FIRST_SPARE + len(aliases) - 1)
        characters += character
    return characters, aliases


def import_checkpoint(path: Path, out: Path, charset: str | None = None) -> None:
    """A bare state dict does not say its alphabet, so it needs `charset`."""
    content = _load(path)
    settings = content.get('hyper_parameters')
    settings = settings if isinstance(settings, dict) else {}
    charset = charset or settings.get('charset_train')
    if not isinstance(charset, str):
        raise InputError(f'{path} does not hold its alphabet. Give it with --charset, in the order it was trained in.')
    try:
        state = _renamed(content.get('state_dict', content))
        width, _, *patch_size = state['encoder.stem.weight'].shape
        embedding, depth = (state['decoder.network.embedding.weight'], sum('.mlp.0.bias' in key for key in state) - 1)
        encoder_ratio = len(state['encoder.blocks.0.mlp.0.bias']) // width
        decoder_ratio = len(state['decoder.network.mlp.0.bias']) // width
    except (AttributeError, KeyError) as error:
        raise InputError(f'{path} is not a PARSeq checkpoint in the layout of baudm/parseq.') from error
    if any(key.startswith('decoder.layers.') for key in state):
        raise InputError(f'{path} has several decoder layers. Like the papers, this PARSeq has one.')
    # The rows are the end token, the charset as it is written, the start token and padding.
    if len(embedding) != len(charset) + 3:
        raise InputError(f'{path} has {len(embedding) - 3} characters, but its charset lists {len(charset)}.')
    characters, aliases = _distinct(charset)
    state['decoder.network.embedding.weight'], state['decoder.network.start.weight'] = (
        embedding[:-2],
        embedding[-2:-1],
    )
    state[ALPHABET_KEY] = torch.tensor([ord(character) for character in characters])

    encoder = {'image_size': list(settings.get('img_size', (32, 128))), 'patch_size': patch_size, 'width': width}
    encoder |= {'depth': depth, 'heads': settings.get('enc_num_heads', width // 64), 'mlp_ratio': encoder_ratio}
    decoder = {
        'dictionary': {'type': 'Alphabet', 'characters': characters, 'aliases': aliases},
        'max_seq_len': len(state['decoder.network.position_queries']) - 1,
        'width': width,
        'heads': settings.get('dec_num_heads', width // 32),
        'mlp_ratio': decoder_ratio,
        'autoregressive': settings.get('decode_ar', True),
        'refinements': settings.get('refine_iters', 1),
    }
    architecture = {
        'type': 'PARSeq',
        'encoder': {'type': 'PARSeqEncoder', **encoder},
        'decoder': {'type': 'PARSeqDecoder', **decoder},
    }
    write_model_file(out, architecture, build_model(architecture, state, PARSeq).state_dict())
