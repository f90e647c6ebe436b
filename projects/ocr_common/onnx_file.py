"""Writing a model, with its decoding, as one ONNX graph."""

import io
import warnings
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

import torch
from torch import Tensor, nn

from ocr_common.errors import InputError
from ocr_common.output import write_atomically


def write_graph(
    graph: nn.Module, example: Tensor, out: Path, outputs: Sequence[str], free_axes: Mapping[str, dict[int, str]]
) -> None:
    """The input is called `images`."""
    if out.suffix != '.onnx':
        raise InputError(f'The name of an ONNX file ends in .onnx, unlike {out}.')
    if find_spec('onnx') is None:
        raise InputError("Exporting to ONNX needs this plugin's extra `onnx`.")
    content = io.BytesIO()
    # The tracing exporter, since torch.export cannot follow a number of queries that depends on the image.
    with torch.no_grad(), warnings.catch_warnings(action='ignore'):
        torch.onnx.export(
            graph.eval(),
            (example,),
            content,  # type: ignore[arg-type]
            input_names=['images'],
            output_names=list(outputs),
            dynamic_axes=free_axes,
            opset_version=17,
            dynamo=False,
        )
    write_atomically(out, content.getvalue())
