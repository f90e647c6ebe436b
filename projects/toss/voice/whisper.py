"""Whisper, asked for several guesses or held to a vocabulary."""

import copy
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
import transformers
from transformers import GenerationConfig, GenerationMixin, WhisperForConditionalGeneration, WhisperProcessor

from ocr_common.errors import InputError
from ocr_common.precision import has_bfloat16
from toss.voice.audio import RATE

_TOKENS_PER_SECOND, _SPARE_TOKENS = 11, 6

Trie = dict[int | None, Any]  # by token; None marks the end of a term


def _attend_plainly(decoder: torch.nn.Module) -> None:
    """On a CPU, fused attention is fastest for the encoder, but would repack all its keys for every token decoded."""
    config: Any = copy.copy(decoder.config)
    config._attn_implementation = 'eager'
    for module in decoder.modules():
        if hasattr(module, 'config'):
            module.config = config


class Whisper:
    """`model` is a name on Hugging Face, or a folder."""

    def __init__(self, model: str, device: torch.device) -> None:
        transformers.logging.set_verbosity_error()
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        try:
            self.processor: Any = WhisperProcessor.from_pretrained(model)
            network: Any = WhisperForConditionalGeneration.from_pretrained(model, use_safetensors=True)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f'The Whisper model {model} cannot be loaded: {str(error).splitlines()[0]}') from error
        if device.type == 'cpu':
            _attend_plainly(network.get_decoder())
        self.network = network.to(device, torch.bfloat16 if has_bfloat16(device.type) else torch.float32).eval()
        self.tokenizer = self.processor.tokenizer
        language = ['<|en|>', '<|transcribe|>'] if getattr(network.generation_config, 'is_multilingual', False) else []
        self._start = self.tokenizer.convert_tokens_to_ids(['<|startoftranscript|>', *language, '<|notimestamps|>'])
        self._end = self.tokenizer.convert_tokens_to_ids('<|endoftext|>')
        self._non_speech = list(network.generation_config.suppress_tokens or [])
        # Its own settings would be merged into ours, and they ask for Whisper's long-form decoding.
        network.generation_config = GenerationConfig(
            eos_token_id=self._end, pad_token_id=self._end, decoder_start_token_id=self._start[0]
        )

    def trie(self, terms: Iterable[str]) -> Trie:
        root: Trie = {}
        for term in terms:
            node = root
            for token in self.tokenizer.encode(term, add_special_tokens=False):
                node = node.setdefault(token, {})
            node[None] = term
        return root

    def _allowed(self, trie: Trie, tokens: list[int]) -> list[int]:
        """What may follow `tokens`, if all that is said is terms of the trie."""
        nodes = [trie]
        for token in tokens:
            nodes = [node[token] for node in nodes if token in node]
            nodes += [trie] if any(None in node for node in nodes) else []
        following = {token for node in nodes for token in node if token is not None}
        return [*following, self._end] if not nodes or any(node is trie for node in nodes) else list(following)

    @torch.inference_mode()
    def guess(
        self, samples: np.ndarray, prompt: str = '', count: int = 1, trie: Trie | None = None
    ) -> dict[str, float]:
        """The `count` likeliest texts of up to 30 s of speech, as if it followed `prompt`, with log odds."""
        features = self.processor.feature_extractor(samples, sampling_rate=RATE, return_tensors='pt').input_features
        start = [*(self.tokenizer.get_prompt_ids(prompt).tolist() if prompt else []), *self._start]
        # Whisper's own `generate` would give one guess `count` times.
        beams: Any = GenerationMixin.generate(
            self.network,
            input_features=features.to(self.network.device, self.network.dtype),
            decoder_input_ids=torch.tensor([start], device=self.network.device),
            num_beams=count,
            num_return_sequences=count,
            length_penalty=0,  # a mean over tokens would favour made-up words, which have more
            max_new_tokens=round(_TOKENS_PER_SECOND * len(samples) / RATE) + _SPARE_TOKENS,
            return_dict_in_generate=True,
            output_scores=count > 1,
            begin_suppress_tokens=[self._end],
            suppress_tokens=None if trie else self._non_speech,
            prefix_allowed_tokens_fn=(lambda _, ids: self._allowed(trie, ids[len(start) :].tolist())) if trie else None,
        )
        texts = self.tokenizer.batch_decode(beams.sequences[:, len(start) :], skip_special_tokens=True)
        guesses: dict[str, float] = {}
        for text, log_odds in zip(texts, beams.sequences_scores.tolist() if count > 1 else [0.0]):
            guesses.setdefault(text, log_odds)
        return guesses
