"""The two-stream decoder as an MMOCR decoder: labels in, and restricted readings out."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmocr.models.textrecog.decoders import BaseDecoder
from mmocr.registry import MODELS, TASK_UTILS
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from torch import Tensor

from indic_parseq.models.alphabet import allowed_classes, fold, script_count, script_number, spell
from indic_parseq.models.network import Memory, TwoStreamDecoder
from indic_parseq.models.permutations import sample_orders
from indic_parseq.models.postprocessor import Reading, best_of, word_log_prob
from indic_parseq.models.search import search
from indic_parseq.models.spelling import SpellingPrior
from ocr_common.errors import InputError
from ocr_common.labels import read_lexicon
from ocr_common.text import NO_SCRIPT, SCRIPTS, script_of, script_of_language

_SHORTLIST = 16  # lexicon entries that the network scores for each word
_SECOND_SCRIPT = 0.03  # the probability from which a word is also read in its second likeliest script


@MODELS.register_module()
class PARSeqDecoder(BaseDecoder):
    """`max_seq_len` counts characters, without the end token. See `restrict` for `language` and `lexicon`.

    Weights that carry a spelling prior are read by a beam search, unless `use_spelling` or `autoregressive` is off.
    """

    class_bias: Tensor
    script_bias: Tensor

    def __init__(
        self,
        dictionary: dict[str, Any],
        max_seq_len: int = 30,
        width: int = 384,
        heads: int = 12,
        mlp_ratio: int = 4,
        dropout: float = 0.1,
        autoregressive: bool = True,
        refinements: int = 1,
        language: str | None = None,
        lexicon: str | None = None,
        module_loss: dict[str, Any] | None = None,
        postprocessor: dict[str, Any] | None = None,
        use_spelling: bool = True,
    ) -> None:
        alphabet, postprocessor = (TASK_UTILS.build(dictionary), postprocessor or {'type': 'PARSeqPostprocessor'})
        # Copies, since the base class writes the dictionary into these.
        super().__init__(alphabet, module_loss and dict(module_loss), dict(postprocessor), max_seq_len)
        self.autoregressive, self.refinements = autoregressive, refinements
        sizes = (alphabet.num_classes, script_count(alphabet), max_seq_len + 1)
        self.network = TwoStreamDecoder(*sizes, width, heads, mlp_ratio, dropout)
        self.spelling, self.use_spelling = SpellingPrior(), use_spelling
        self.restrict(language, lexicon)

    def restrict(self, language: str | None = None, lexicon: str | Path | None = None) -> None:
        """From now on read only the script of `language`, and only the entries of the `lexicon` file."""
        alphabet, only = self.dictionary, language and script_of_language(language)
        scripts = SCRIPTS if script_count(alphabet) > 1 else set(map(script_of, alphabet.characters))
        if only and only not in scripts:
            raise InputError(f'This model has no {only} letters, so it cannot read {language}.')
        starts = [not only or script_count(alphabet) == 1 or SCRIPTS[n] == only for n in range(script_count(alphabet))]
        for name, allowed in (('class_bias', allowed_classes(alphabet, only)), ('script_bias', starts)):
            bias = torch.tensor(allowed, device=self.network.head.weight.device).float().log()
            self.register_buffer(name, bias, persistent=False)

        entries = read_lexicon(Path(lexicon)) if lexicon else []
        self.entries = [entry for entry in entries if not only or script_of(entry) in (only, NO_SCRIPT)]
        unwritable = [entry for entry in self.entries if alphabet.label_faults(entry, self.max_seq_len)]
        if len(unwritable) == len(self.entries) and lexicon:
            raise InputError(f'This model can write no {language or ""} entry of {lexicon}.'.replace('  ', ' '))
        if unwritable:
            warnings.warn(
                f'{len(unwritable)} entries of {lexicon} do not fit the model: {unwritable[:5]}', stacklevel=2
            )
            self.entries = sorted(set(self.entries) - set(unwritable))
        self._folded_entries = [fold(entry).lower() for entry in self.entries]

    def encode(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Canonical words -> ids [B, longest + 1], and their start tokens [B]."""
        ids = np.zeros((len(texts), max(1, *map(len, texts)) + 1), np.int64)
        lengths = np.array([len(text) for text in texts])
        ids[np.arange(ids.shape[1]) < lengths[:, None]] = self.dictionary.str2idx(''.join(texts))
        scripts, device = (np.array([script_number(self.dictionary, text) for text in texts]), self.class_bias.device)
        return torch.from_numpy(ids).to(device, non_blocking=True), torch.from_numpy(scripts).to(
            device, non_blocking=True
        )

    def text_loss(self, tokens: Tensor, texts: Sequence[str], orders: Tensor | None = None) -> dict[str, Tensor]:
        """tokens [B, L, D]. An empty text is left out. `orders` [K, longest + 1] are random unless given."""
        if self.module_loss is None:
            raise ValueError('To train PARSeq, give its decoder a module_loss.')
        ids, script = self.encode(texts)
        if orders is None:
            orders = sample_orders(self.module_loss.permutations, ids.shape[1], ids.device)
        logits = self.network(self.network.image_attention.project(tokens), script, ids, orders)
        return self.module_loss(logits, ids, self.network.script_log_probs(tokens), script)

    def decode(self, memory: Memory, script: Tensor, network: TwoStreamDecoder | None = None) -> Tensor:
        bias = self.class_bias[script][:, None]
        return (network or self.network).decode(memory, script, bias, self.autoregressive, self.refinements)

    def _script_log_probs(self, tokens: Tensor) -> Tensor:
        return (self.network.script_log_probs(tokens) + self.script_bias).log_softmax(-1)

    def likeliest_scripts(self, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Of the best two [B, 2]: their log probabilities, their numbers, and whether to try them."""
        priors, scripts = self._script_log_probs(tokens).topk(min(2, len(self.class_bias)))
        return priors, scripts, priors.exp() >= _SECOND_SCRIPT

    def forward_test(self, feat: Any = None, out_enc: Any = None, data_samples: Any = None) -> Tensor:
        """Logits [B, T, C], in the likeliest script."""
        return self.decode(self.network.image_attention.project(out_enc), self._script_log_probs(out_enc).argmax(-1))

    forward_train = forward_test

    def _read_greedily(self, tokens: Tensor, memory: Memory, network: TwoStreamDecoder) -> list[Reading]:
        priors, scripts, likely = self.likeliest_scripts(tokens)
        word, rank = likely.nonzero().T
        memory = memory if len(word) == len(tokens) else (memory[0][word], memory[1][word])
        script = scripts[word, rank]
        logits = self.decode(memory, script, network)
        return best_of(word.tolist(), self.postprocessor(logits, script, priors[word, rank]))

    def _read_with_spelling(self, tokens: Tensor, memory: Memory, network: TwoStreamDecoder) -> list[Reading]:
        """The prior shares out anew the probability that the network gives to a word's candidates."""
        found = search(network, memory, self._script_log_probs(tokens), self.class_bias)
        words, texts = [each.word for each in found], [spell(self.dictionary, each.ids, each.script) for each in found]
        seen = np.exp([each.log_prob for each in found])
        weighed = seen * self.spelling.odds(texts)
        scores = weighed * (np.bincount(words, seen) / np.bincount(words, weighed))[words]
        return best_of(words, list(map(Reading, texts, scores.tolist())))

    def read(self, tokens: Tensor, network: TwoStreamDecoder | None = None) -> list[Reading]:
        """tokens [B, L, D]. `network` is a faster copy of this decoder's own."""
        network = network or self.network
        memory = network.image_attention.project(tokens)
        searches = self.use_spelling and self.autoregressive and len(self.spelling.table)
        readings = (self._read_with_spelling if searches else self._read_greedily)(tokens, memory, network)
        return self._from_lexicon(readings, memory, self._script_log_probs(tokens)) if self.entries else readings

    def _from_lexicon(self, readings: list[Reading], memory: Memory, script_log_probs: Tensor) -> list[Reading]:
        """Of the entries nearest to each free reading, the one that the network finds likeliest."""
        texts = [fold(reading.text).lower() for reading in readings]
        distances = process.cdist(texts, self._folded_entries, scorer=Levenshtein.distance, workers=-1)
        count = min(_SHORTLIST, len(self.entries))
        shortlists = np.argpartition(distances, count - 1, 1)[:, :count]
        candidates: list[Reading] = []
        for index, shortlist in enumerate(shortlists):
            entries = [self.entries[number] for number in shortlist]
            # A lexicon's case says nothing about the sign's.
            spellings = [(e, s) for e in entries for s in dict.fromkeys((e, e.upper(), e.lower(), e.title()))]
            spellings = [(e, s) for e, s in spellings if not self.dictionary.label_faults(s, self.max_seq_len)]
            ids, script = self.encode([spelling for _, spelling in spellings])
            keys, values = (part[index].expand(len(ids), -1, -1, -1) for part in memory)
            log_probs = self.network.left_to_right((keys, values), script, ids).log_softmax(-1)
            # A named language has already chosen the entries, and rules out the Latin start that numbers have.
            prior = script_log_probs[index, script].nan_to_num(neginf=0)
            best, place = (word_log_prob(log_probs, ids) + prior).max(0)
            candidates.append(Reading(spellings[int(place)][0], float(best.double().exp())))
        return candidates
