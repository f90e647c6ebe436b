import random
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from torch.utils.data import DataLoader

from ocr_common.output import write_annotations
from ocr_common.training import PositionalBatchSampler
from toss.datasets import CircularCurriculumDataset, TranscriptionDataset


class Named:
    def __init__(self, name, size):
        self.name, self.size = name, size

    def __len__(self):
        return self.size

    def __getitem__(self, index):
        return self.name, index, random.random()


def curriculum(sizes, cycles):
    stages = [{'dataset': Named(name, size), 'epochs': 2} for name, size in zip('esh', sizes)]
    return CircularCurriculumDataset(stages, cycles, warmup=[{'dataset': Named('w', 9), 'images': 4, 'batch_scale': 2}])


def sampler(dataset, size, rank=0, ranks=1, first_step=0):
    batches = PositionalBatchSampler(SimpleNamespace(dataset=dataset), size)
    batches.rank, batches.ranks, batches.first_step = rank, ranks, first_step
    return batches


sizes = st.lists(st.integers(1, 6), min_size=2, max_size=3)


@given(sizes, st.integers(1, 3))
def test_stages_come_in_order_and_each_epoch_is_whole(sizes, cycles):
    dataset = curriculum(sizes, cycles)
    samples = [dataset[position] for position in range(len(dataset))]
    assert (
        ''.join(name for name, *_ in samples)
        == 'wwww' + ''.join(n * 2 * size for n, size in zip('esh', sizes)) * cycles
    )
    easy = [index for name, index, _ in samples if name == 'e']
    assert all(
        sorted(easy[start : start + sizes[0]]) == list(range(sizes[0])) for start in range(0, len(easy), sizes[0])
    )
    assert len({augmentation for *_, augmentation in samples}) == len(samples)


@given(sizes, st.integers(1, 4), st.integers(1, 3), st.integers(0, 12))
def test_ranks_share_each_step_and_resume_in_place(sizes, size, ranks, step):
    dataset = curriculum(sizes, 2)
    by_rank = [list(sampler(dataset, size, rank, ranks)) for rank in range(ranks)]
    assert {len(batches) for batches in by_rank} == {len(sampler(dataset, size, 0, ranks))}
    assert {position for batches in by_rank for batch in batches for position in batch} == set(range(len(dataset)))
    assert all(len({dataset[position][0] for batch in step for position in batch}) == 1 for step in zip(*by_rank))
    assert list(sampler(dataset, size, 0, ranks, step)) == by_rank[0][step:]


def test_persistent_workers_give_what_one_process_gives():
    dataset = curriculum([3, 4, 5], 2)
    loaders = [
        DataLoader(dataset, batch_sampler=sampler(dataset, 2), collate_fn=list, num_workers=n, persistent_workers=n > 0)
        for n in (0, 2)
    ]
    assert list(loaders[0]) == list(loaders[1]) == list(loaders[1])


def test_warm_up_settings_travel_with_the_samples():
    pages = {'type': 'SyntheticPageDataset', 'size': (64, 64), 'pipeline': [{'type': 'PackTranscriptions'}]}
    warmup = [{'dataset': pages, 'images': 2, 'ink_prior': (1, 0), 'map_only': True}]
    dataset = CircularCurriculumDataset([{'dataset': pages, 'images': 1}], warmup=warmup)
    samples = [dataset[position]['data_samples'] for position in range(3)]
    assert [(sample.ink_prior, sample.map_only) for sample in samples] == [(1, True), (0.5, True), (0, False)]


@pytest.mark.parametrize(('part', 'expected'), [('easy', 'db'), ('rest', 'ace')])
def test_the_easy_photos_have_the_fewest_words(tmp_path, part, expected):
    labels = {'a': ['one', 'two'], 'b': ['seven'], 'c': [], 'd': ['six'], 'e': ['###']}
    photos = [
        {'img_path': name, 'instances': [{'text': t, 'polygon': [0] * 8} for t in texts]}
        for name, texts in labels.items()
    ]
    write_annotations(tmp_path / 'train.json', 'textspotting', photos)
    dataset = TranscriptionDataset(part, 2, ann_file=str(tmp_path / 'train.json'))
    assert ''.join(dataset[i]['img_path'] for i in range(len(dataset))) == expected
    assert all(word.keys() == {'text'} for i in range(len(dataset)) for word in dataset[i]['instances'])
