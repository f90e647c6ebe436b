"""Make a guided spotter faster: remove channels, then teach the rest to give what the whole gave.

SPLITS are converted label files, such as train.json. Only their photos are used.
"""

import copy
import random
from collections.abc import Iterator, Sequence
from itertools import batched, count, islice
from pathlib import Path
from typing import Any

import click
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

import toss  # noqa: F401  It must come before MMOCR.
from ocr_common.images import read_image, resize
from ocr_common.labels import read_json
from ocr_common.model_file import read_trained, write_model_file
from ocr_common.output import progress
from toss.datasets import SyntheticPageDataset
from toss.models import TOSS
from toss.models.backbones import TopDownResNet
from toss.models.channels import Link, drop_unread, links

PATH = click.Path(path_type=Path)
# The share of each link that stays: least where taking channels changed the bundled model's outputs least.
_SHARES = {
    'layer1.0.conv1': 3 / 4,
    'layer2.0.conv1': 3 / 4,
    'layer2.1.conv1': 7 / 8,
    'layer3.0.conv1': 1 / 2,
    'layer3.1.conv1': 3 / 8,
    'layer4.0.conv1': 1 / 8,
    'layer4.1.conv1': 3 / 32,
    'context': 5 / 12,
    'merge': 5 / 6,
}
_SIDE, _RATE = 256, 1e-3
_MEASURED_BATCHES, _PATCHES_OF_A_BATCH = 120, 1500
_STEPS_BETWEEN_FILES = 250


def _crop(photo: np.ndarray, rng: random.Random) -> np.ndarray:
    """At any scale of the pyramid, and most often from the middle, where the text is."""
    scale = _SIDE * 3.2 ** rng.random() / min(photo.shape[:2])
    photo = resize(photo, *(max(_SIDE, round(side * scale * rng.uniform(0.85, 1.15))) for side in photo.shape[1::-1]))
    top, left = (round(rng.triangular(0, side - _SIDE)) for side in photo.shape[:2])
    return photo[top : top + _SIDE, left : left + _SIDE, rng.sample(range(3), 3) if rng.random() < 0.3 else slice(3)]


def batches(model: TOSS, photos: Sequence[Path], pages: SyntheticPageDataset) -> Iterator[Tensor]:
    """[3, 3, H, W]: two crops of photos, and a synthetic page."""
    rng = random.Random()
    for number in count():
        crops = [_crop(read_image(path), rng) for path in rng.choices(photos, k=2)]
        yield model.data_preprocessor.stack([*map(np.ascontiguousarray, crops), pages.draw(rng, number)['img']])


def outputs(model: TOSS, images: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """All that the rest of the network sees: glyph features, tokens, the characters' log rates, and heat."""
    features, characters = model.extract_feat(images)
    queries = model.parts()['queries']
    tokens = queries.layout(features)
    assert characters
    return characters.features, tokens, characters.log_rate, queries.heat(tokens)


def nearness(heat: Tensor) -> Tensor:
    """How much each cell of `heat` [B, 1, H, W] matters: most where a word is."""
    return 0.05 + F.avg_pool2d(F.max_pool2d((2 * heat.sigmoid()).clamp(max=1), (3, 11), 1, (1, 5)), 5, 1, 2)


def distance(got: Sequence[Tensor], wanted: Sequence[Tensor]) -> Tensor:
    """The relative squared errors of the features, and the divergences of the two maps."""
    total = torch.zeros(())
    for ours, theirs in zip(got[:2], wanted[:2]):
        weights = F.interpolate(nearness(wanted[3]), theirs.shape[2:])
        total += ((ours - theirs).square() * weights).sum() / (theirs.square() * weights).sum()
    for ours, theirs in zip(got[2:], wanted[2:]):
        odds = theirs.sigmoid()
        total += 0.2 * ((ours - theirs) * (ours.sigmoid() - odds)).sum() / (odds.sum() + 1)
    return total


def patch_products(model: TOSS, samples: Sequence[Tensor]) -> dict[str, Tensor]:
    """For each link, the weighted products [C * K, C * K] of the K-cell patches that its reader sees."""
    products: dict[str, Any] = {}
    seen: dict[Any, Tensor] = {}
    readers = {name: link.reader[0] for name, link in links(model.backbone).items() if name in _SHARES}
    hooks = [
        conv.register_forward_pre_hook(lambda conv, given: seen.update({conv: given[0]})) for conv in readers.values()
    ]
    for images in progress(samples, 'Measuring'):
        weights = nearness(outputs(model, images)[3])
        for name, conv in readers.items():
            roots = F.interpolate(weights, seen[conv].shape[2:], mode='area').flatten(2).sqrt()
            patches = (F.unfold(seen[conv], conv.kernel_size, padding=conv.padding) * roots).mT.flatten(0, 1)
            patches = patches[torch.randperm(len(patches))[:_PATCHES_OF_A_BATCH]]
            products[name] = products.get(name, 0) + patches.T @ patches
    for hook in hooks:
        hook.remove()
    return products


def narrow(link: Link, products: Tensor, width: int) -> None:
    """Drops the channels that the others best stand in for, and fits the reader to those by least squares."""
    conv, norm, *_ = link.reader
    channels, cells, weights = conv.in_channels, conv.weight[0, 0].numel(), conv.weight.flatten(1).double()
    gain = (norm.weight / (norm.running_var + norm.eps).sqrt())[:, None, None]
    inverse = (products.double() + 1e-3 * products.diag().mean() * torch.eye(len(products))).inverse()
    kept = torch.arange(channels)
    while len(kept) > width:
        own = inverse.view(len(kept), cells, len(kept), cells).diagonal(0, 0, 2).permute(2, 0, 1)
        grouped = (weights.view(-1, len(kept), cells) * gain).transpose(0, 1)
        costs = (grouped @ own.inverse() * grouped).sum((1, 2))
        stays = costs > costs.kthvalue(min(len(kept) - width, 1 + channels // 64)).values
        rest = stays.repeat_interleave(cells)
        shift = torch.linalg.solve(inverse[~rest][:, ~rest], inverse[~rest][:, rest])
        weights = weights[:, rest] - weights[:, ~rest] @ shift
        inverse, kept = inverse[rest][:, rest] - inverse[rest][:, ~rest] @ shift, kept[stays]
    link.keep(kept)
    conv.weight.copy_(weights.view(conv.weight.shape))


def teach(student: TOSS, teacher: TOSS, samples: Iterator[Tensor], steps: int) -> Iterator[float]:
    """Gives the mean distance from time to time."""
    parts = student.backbone, student.queries.glyphs, student.queries.layout
    student.backbone.resnet.conv1.requires_grad_(False)
    student.backbone.resnet.bn1.requires_grad_(False)
    weights = [weight for part in parts for weight in part.parameters() if weight.requires_grad]
    # The layers' scales differ a hundredfold, so each moves by a share of its own.
    groups = [{'params': [weight], 'lr': _RATE * float(weight.detach().square().mean().sqrt())} for weight in weights]
    optimiser = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 100, 1 - step / steps))
    for some in progress(list(batched(range(steps), _STEPS_BETWEEN_FILES)), 'Teaching'):
        losses = []
        for images in islice(samples, len(some)):
            with torch.no_grad():
                wanted = outputs(teacher, images)
            loss = distance(outputs(student, images), wanted)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        yield float(np.mean(losses))


def padded(state: dict[str, Tensor], like: dict[str, Tensor]) -> dict[str, Tensor]:
    """With zeros, to the shapes that the architecture has."""
    whole = {key: torch.zeros_like(values) for key, values in like.items()}
    for key, values in state.items():
        whole[key][*map(slice, values.shape)] = values
    return whole


@torch.no_grad()
def prune(model: TOSS, samples: Sequence[Tensor]) -> None:
    products = patch_products(model, samples)
    for name, link in progress(links(model.backbone).items(), 'Choosing'):
        if name in _SHARES:
            narrow(link, products[name], round(link.reader[0].in_channels * _SHARES[name]))


@click.command(help=__doc__)
@click.argument('model', type=PATH)
@click.argument('out', type=PATH)
@click.argument('splits', nargs=-1, required=True, type=PATH)
@click.option('--backgrounds', help='A folder of photos without text, for the synthetic pages.')
@click.option('--steps', default=4000, show_default=True)
@click.option('--start', type=PATH, help='An earlier OUT to go on teaching.')
def main(
    model: Path, out: Path, splits: tuple[Path, ...], backgrounds: str | None, steps: int, start: Path | None
) -> None:
    architecture, teacher = read_trained(model, TOSS)
    if not isinstance(teacher.backbone, TopDownResNet) or not teacher.alphabet.characters.isascii():
        raise click.UsageError('MODEL must be a guided spotter of Latin text, as the synthetic pages are in English.')
    teacher.precision = 'float32'
    photos = [split.parent / row['img_path'] for split in splits for row in read_json(split)['data_list']]
    pages = SyntheticPageDataset(size=(_SIDE, _SIDE), words=(6, 14), text_size=(12, 60), backgrounds=backgrounds)
    samples = batches(teacher, photos, pages)
    student = read_trained(start, TOSS)[1] if start else copy.deepcopy(teacher)
    if start:
        student.precision = 'float32'
        drop_unread(student.backbone)
    else:
        prune(student, list(islice(samples, _MEASURED_BATCHES)))
    for mean in teach(student, teacher, samples, steps):
        write_model_file(out, architecture, padded(student.state_dict(), teacher.state_dict()), 'float16')
        click.echo(f'Distance {mean:.4f}')


if __name__ == '__main__':
    main()
