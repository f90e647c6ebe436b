"""Average the weights of recognisers from one line of training into a float16 model file."""

from pathlib import Path

import click
import torch

from indic_parseq.models import PARSeq
from ocr_common.model_file import read_trained, write_model_file


@click.command(help=__doc__)
@click.argument('models', nargs=-1, required=True, type=click.Path(path_type=Path))
@click.argument('out', type=click.Path(path_type=Path))
def main(models: tuple[Path, ...], out: Path) -> None:
    architectures, trained = zip(*(read_trained(path, PARSeq) for path in models))
    states = [model.state_dict() for model in trained]
    mean = {
        key: torch.stack([state[key] for state in states]).mean(0) if first.is_floating_point() else first
        for key, first in states[0].items()
    }
    write_model_file(out, architectures[0], mean, 'float16')


if __name__ == '__main__':
    main()
