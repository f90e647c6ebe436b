"""PARSeq from pixels to Unicode code points, on tensors alone."""

from pathlib import Path

import torch
from torch import Tensor, nn

from indic_parseq.models.alphabet import script_count, written
from indic_parseq.models.network import end_at_first_zero
from indic_parseq.models.postprocessor import word_log_prob
from indic_parseq.models.recognizer import PARSeq
from ocr_common.onnx_file import write_graph


class Graph(nn.Module):
    def __init__(self, model: PARSeq) -> None:
        super().__init__()
        self.encoder, self.decoder, alphabet = model.encoder, model.decoder, model.alphabet
        letters = [alphabet.idx2str([number]) for number in range(1, alphabet.num_classes)]
        rows = [[written(alphabet, letter, script) for letter in letters] for script in range(script_count(alphabet))]
        self.code_points = torch.tensor([[0, *(ord(letter or '\0') for letter in row)] for row in rows])

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """[B, H, W, 3] uint8 RGB -> code points [B, T], 0 from the word's end on, and its probability [B]."""
        tokens = self.encoder(images.permute(0, 3, 1, 2).float() / 127.5 - 1)
        memory = self.decoder.network.image_attention.project(tokens)
        priors, scripts, likely = self.decoder.likeliest_scripts(tokens)
        texts, scores = [], []
        for rank in range(min(2, len(self.code_points))):
            logits = self.decoder.decode(memory, scripts[:, rank])
            ids = end_at_first_zero(logits.argmax(-1))
            texts.append(self.code_points[scripts[:, rank]].gather(1, ids))
            scores.append((word_log_prob(logits.log_softmax(-1), ids) + priors[:, rank]).exp() * likely[:, rank])
        return torch.where((scores[0] >= scores[-1])[:, None], texts[0], texts[-1]), scores[0].maximum(scores[-1])


def write_onnx(model: PARSeq, out: Path) -> None:
    example = torch.zeros(2, *model.data_preprocessor.image_size, 3, dtype=torch.uint8)
    outputs = ('code_points', 'scores')
    write_graph(Graph(model), example, out, outputs, {name: {0: 'batch'} for name in ('images', *outputs)})
