"""Times this project on a GPU, beside docTR's PARSeq under the same autocast. DATA holds the converted icdar2013."""

import random
import string
from collections.abc import Callable, Mapping
from functools import partial
from statistics import median
from typing import Any

import click
import torch
from mmengine.optim import build_optim_wrapper

import peers
from benchmark import point_f, report, test_split, timed
from indic_parseq import PARSeqInferencer
from indic_parseq.datasets.transforms import PackWordInputs
from ocr_common.images import read_image
from ocr_common.training import stacked_collate
from toss import TOSSInferencer

GPU = torch.device('cuda')
_LENGTH, _TRAINING_BATCH, _SHORT_SIDE = 10, 384, 960


def milliseconds(systems: Mapping[str, Callable[[], Any]], rounds: int) -> dict[str, float]:
    """Medians, after three runs to warm up."""

    def finished(work: Callable[[], Any]) -> None:
        work()
        torch.cuda.synchronize()

    return {
        name: 1000 * median([timed(finished, work)[0] for _ in range(3 + rounds)][3:]) for name, work in systems.items()
    }


def recognition() -> None:
    """Random weights, which are made to write words of ten characters."""
    ours, theirs = peers.untrained_parseqs(_LENGTH, GPU)
    for batch, rounds in ((1, 40), (512, 10)):
        images = torch.rand(batch, 3, 32, 128, device=GPU)
        systems = {
            'PARSeq-S': partial(peers.predicting(ours), images),
            "docTR's PARSeq-S": partial(torch.autocast('cuda', torch.bfloat16)(theirs), images),
        }
        with torch.inference_mode():
            for name, figure in milliseconds(systems, rounds).items():
                report(f'A batch of {batch}', name, f'{figure:.2f} ms')


def training() -> None:
    ours, theirs = (model.train() for model in peers.untrained_parseqs(3 * _LENGTH, GPU))
    texts = [''.join(random.choices(string.digits, k=_LENGTH)) for _ in range(_TRAINING_BATCH)]
    crops = torch.randint(256, (_TRAINING_BATCH, 32, 128, 3), dtype=torch.uint8).numpy()
    batch = stacked_collate([PackWordInputs()({'img': c, 'instances': [{'text': t}]}) for c, t in zip(crops, texts)])
    our_optimiser, their_optimiser = (
        build_optim_wrapper(model, peers.parseq_settings().optim_wrapper) for model in (ours, theirs)
    )

    def their_step() -> None:
        with torch.autocast('cuda', torch.bfloat16):
            loss = theirs(batch['inputs'].to(GPU) / 255, texts)['loss']
        their_optimiser.update_params(loss)

    our_step = partial(ours.train_step, batch, our_optimiser)
    for name, figure in milliseconds({'PARSeq-S': our_step, "docTR's PARSeq-S": their_step}, 10).items():
        report(f'A training step on {_TRAINING_BATCH} words', name, f'{figure:.1f} ms')


def spotting() -> None:
    paths, labels = test_split('icdar2013')
    photos = list(map(read_image, paths))
    for name, reread in (('TOSS alone', False), ('Read again', True)):
        spot = TOSSInferencer(reread=reread)
        scales = (spot.model.spotter if reread else spot.model).data_preprocessor
        scales.short_side, scales.long_side = _SHORT_SIDE, _SHORT_SIDE * scales.long_side // scales.short_side
        score = point_f(labels, list(map(peers.predictions, spot(photos))))
        rate = len(photos) / median(timed(spot, photos)[0] for _ in range(3))
        report(
            f'Decoded ICDAR 2013 test photos at short side {_SHORT_SIDE}', name, f'{rate:.0f} photos/s, F {score:.1f}'
        )


def reading() -> None:
    paths, labels = test_split('bengali_words')
    crops, read = list(map(read_image, paths)), PARSeqInferencer()
    right = sum(record['text'] == words[0]['text'] for record, words in zip(read(20 * crops), labels)) / len(crops)
    rate = 20 * len(crops) / timed(read, 20 * crops)[0]
    report('Decoded Bengali test crops', 'PARSeqInferencer', f'{rate:.0f} words/s, {right:.1%} right')


SECTIONS = {measure.__name__: measure for measure in (recognition, training, spotting, reading)}


@click.command(help=__doc__)
@click.argument('sections', nargs=-1, type=click.Choice(list(SECTIONS)))
def main(sections: tuple[str, ...]) -> None:
    click.echo(torch.cuda.get_device_name())
    for name in sections or SECTIONS:
        SECTIONS[name]()


if __name__ == '__main__':
    main()
