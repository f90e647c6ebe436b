"""TOSS from pixels to words, at one scale and on tensors alone."""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ocr_common.errors import InputError
from ocr_common.onnx_file import write_graph
from toss.models.backbones import DeformableResNet
from toss.models.channels import drop_unread
from toss.models.preprocessor import DEVIATION, MEAN, MULTIPLE
from toss.models.spotter import TOSS

_LEAST_SIDE = 128  # so that there are as many cells as a refine stage keeps


class Graph(nn.Module):
    def __init__(self, model: TOSS) -> None:
        super().__init__()
        self.model, model.precision = model, 'float32'
        drop_unread(model.backbone)
        self.code_points = torch.tensor([0, *map(ord, model.alphabet.characters)])

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        """[B, H, W, 3] uint8 RGB -> code points [B, Q, S] with 0 for none, scores [B, Q] and points [B, Q, 2]."""
        height, width = (torch.as_tensor(side) for side in images.shape[1:3])
        below, right = ((side + -side % MULTIPLE).clamp(min=_LEAST_SIDE) - side for side in (height, width))
        padded = F.pad(images.permute(0, 3, 1, 2).float(), (0, right, 0, below), value=round(MEAN))  # type: ignore[arg-type]
        spots = self.model.spot(*self.model.extract_feat((padded - MEAN) / DEVIATION, characters=False))
        classes, written, _, scores = self.model.postprocessor.read(spots)
        return self.code_points[classes * written], scores * written.any(-1), spots.centres


def write_onnx(model: TOSS, out: Path) -> None:
    if isinstance(model.backbone, DeformableResNet):
        raise InputError(
            "The paper's backbone cannot be exported, as its deformable convolution has no ONNX form here."
        )
    outputs = ('code_points', 'scores', 'points')
    axes = {name: {0: 'batch', 1: 'queries'} for name in outputs} | {'images': {0: 'batch', 1: 'height', 2: 'width'}}
    write_graph(Graph(model), torch.zeros(2, 150, 170, 3, dtype=torch.uint8), out, outputs, axes)
