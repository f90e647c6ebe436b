"""The recognition branch: a two-layer BiLSTM. A reader also knows how to score and decode its own output."""

from collections.abc import Callable
from contextlib import nullcontext

import torch
import torch.nn.functional as F
from mmocr.registry import MODELS
from torch import Tensor, nn

from ocr_common.precision import full_precision
from toss.models.geometry import centre_line
from toss.models.structures import Reading

type GlyphsNear = Callable[[Tensor], Tensor]  # points [B, ..., 2] -> the character map's features [B, G, H, 2W]


def _run_lstm(lstm: nn.LSTM, sequences: Tensor) -> Tensor:
    """[B, Q, S, inputs] -> [B, Q, S, outputs]"""
    # On a GPU, autocast would run it in float16, whose gradients underflow without loss scaling.
    with full_precision(sequences.device) if sequences.is_cuda else nullcontext():
        return lstm(sequences.float().flatten(0, 1))[0].reshape(*sequences.shape[:3], 2 * lstm.hidden_size).float()


def _ctc_log_likelihood(log_probs: Tensor, ids: Tensor, lengths: Tensor) -> Tensor:
    """CTC's forward pass, for which ONNX has no operator. [N]"""
    letters, blanks = (
        log_probs.gather(2, ids[:, None].expand(-1, log_probs.shape[1], -1)).exp(),
        log_probs[..., :1].exp(),
    )
    # The odds of having written each number of characters, and of standing on the last of them or on a blank after it.
    on_letter = torch.zeros_like(letters[:, 0])
    on_blank, may_follow = F.pad(on_letter, (1, 0), value=1.0), (ids != F.pad(ids, (1, 0))[:, :-1]).float()
    for letter, blank in zip(letters.unbind(1), blanks.unbind(1)):
        before = F.pad(on_letter, (1, 0))
        on_letter = letter * (on_letter + on_blank[:, :-1] + before[:, :-1] * may_follow)
        on_blank = blank * (on_blank + before)
    return (on_blank + F.pad(on_letter, (1, 0))).gather(1, lengths[:, None])[:, 0].log()


@MODELS.register_module()
class QueryReader(nn.Module):
    """The paper's reader: it spells a word from its query's one vector, up to an end token."""

    summary_width = 0

    def __init__(self, width: int, classes: int, stride: int, max_length: int, hidden: int = 256) -> None:
        super().__init__()
        self.slots = nn.Parameter(torch.randn(max_length + 1, width))
        self.lstm = nn.LSTM(width, hidden, 2, batch_first=True, bidirectional=True)
        self.head = nn.Linear(2 * hidden, classes)

    def forward(self, embeddings: Tensor, area: Tensor, points: Tensor, glyphs_near: GlyphsNear) -> Reading:
        logits = self.head(_run_lstm(self.lstm, embeddings[:, :, None] + self.slots))
        return Reading(logits.float().log_softmax(-1), embeddings[..., :0])

    @staticmethod
    def text_loss(log_probs: Tensor, ids: Tensor, lengths: Tensor) -> Tensor:
        """log_probs [N, S, C], ids [N, T] padded with 0 -> the loss per character, [N]."""
        targets = F.pad(ids, (0, 1))
        picked = log_probs[:, : targets.shape[1]].gather(2, targets[..., None])[..., 0]
        counted = torch.arange(targets.shape[1], device=ids.device) <= lengths[:, None]
        return -(picked * counted).sum(1) / (lengths + 1)

    @staticmethod
    def written_slots(best: Tensor) -> Tensor:
        """The likeliest classes [..., S] -> which slots hold a character."""
        return (best == 0).long().cumsum(-1) == 0


@MODELS.register_module()
class CentreLineReader(nn.Module):
    """Reads the character map's features along the refined map, with a CTC loss."""

    def __init__(
        self, width: int, classes: int, stride: int, max_length: int, glyph_width: int = 128, hidden: int = 128
    ) -> None:
        super().__init__()
        self.stride, self.summary_width = stride, 2 * hidden
        self.slots = max_length * 4 // 3  # CTC needs room for blanks
        self.lstm = nn.LSTM(glyph_width + 1, hidden, 2, batch_first=True, bidirectional=True)
        # The shortcut reads from the first step on, while the LSTM is still learning to pass features through.
        self.head, self.shortcut = nn.Linear(2 * hidden, classes), nn.Linear(glyph_width + 1, classes)

    def forward(self, embeddings: Tensor, area: Tensor, points: Tensor, glyphs_near: GlyphsNear) -> Reading:
        with full_precision(area.device):
            path, mass = centre_line(area, points, self.slots)
        glyphs = glyphs_near(path)
        with full_precision(area.device):
            rows, columns = glyphs.shape[2:]
            places = torch.stack([path[..., 0] / (columns / 2), path[..., 1] / rows], -1) * (2 / self.stride) - 1
            sampled = F.grid_sample(glyphs.float(), places, align_corners=False)
            sequences = torch.cat([sampled.permute(0, 2, 3, 1), mass[..., None]], -1)
        states = _run_lstm(self.lstm, sequences)
        logits = self.head(states).float() + self.shortcut(sequences)
        return Reading(logits.log_softmax(-1), states.mean(2), path)

    @staticmethod
    def text_loss(log_probs: Tensor, ids: Tensor, lengths: Tensor) -> Tensor:
        """log_probs [N, S, C], ids [N, T] padded with 0 -> the loss per character, [N]."""
        if torch.jit.is_tracing():
            return -_ctc_log_likelihood(log_probs, ids, lengths) / lengths
        slots = torch.full_like(lengths, log_probs.shape[1])
        losses = F.ctc_loss(log_probs.transpose(0, 1), ids, slots, lengths, reduction='none', zero_infinity=True)
        return losses / lengths

    @staticmethod
    def written_slots(best: Tensor) -> Tensor:
        """The likeliest classes [..., S] -> which slots hold a character."""
        return (best != 0) & (best != F.pad(best, (1, 0))[..., :-1])
