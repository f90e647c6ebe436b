# The bundled model's run on a GPU: synthetic pages, and the words of ICDAR 2013's and Total-Text's training photos.
_base_ = ['../_base_/toss_runtime.py', '../_base_/toss_guided.py', '../_base_/toss_evaluation.py']
data = '{{$DATA:data}}'

# Each batch is of one kind, which would spoil the batch statistics.
model = dict(init_from='bundled', frozen_norms=True, backbone=dict(frozen=['conv1', 'bn1']))


def photos(width: int, height: int) -> dict:
    pipeline = [
        dict(type='LoadUprightImage'),
        dict(type='FitWholeImage', size=(width, height), angle=20),
        dict(type='Rephotograph', harshness=0.4),
        dict(type='PackTranscriptions'),
    ]
    sets = [
        dict(type='TranscriptionDataset', data_root=f'{data}/{name}', ann_file='train.json', pipeline=pipeline)
        for name in ('icdar2013', 'totaltext')
    ]
    return dict(type='ConcatDataset', datasets=sets)


def pages(**style: object) -> dict:
    pipeline = [dict(type='PackTranscriptions')]
    return dict(type='SyntheticPageDataset', backgrounds=f'{data}/backgrounds', pipeline=pipeline, **style)


def stage(dataset: dict, images: int) -> dict:
    """One step."""
    return dict(dataset=dataset, images=images, batch_scale=images / 8)


# Alone on a page, a word that is too hard to read is still found, and so is learnt.
lone = pages(size=(160, 96), words=(1, 2), text_size=(11, 52))
lines = pages(size=(288, 128), words=(2, 7), text_size=(12, 56))
crowded = pages(size=(448, 384), words=(8, 24), text_size=(10, 68))
lettering = dict(fonts=f'{data}/fonts/lettering')
# Photos come at three sizes, since the pyramid shows the network every size.
train_dataloader = dict(
    batch_size=8,
    num_workers=4,
    dataset=dict(
        type='CircularCurriculumDataset',
        cycles=1600,
        stages=[
            stage(lone | lettering, 160),
            stage(crowded, 24),
            stage(photos(896, 704), 8),
            stage(lines, 72),
            stage(crowded | lettering | dict(text_size=(14, 72)), 24),
            stage(photos(608, 512), 14),
            stage(lines | lettering | dict(text_size=(15, 60)), 72),
            stage(pages(size=(320, 256), words=(8, 22), text_size=(9, 30), difficulty=0.8), 32),
            stage(photos(384, 320), 24),
        ],
    ),
)
optim_wrapper = dict(optimizer=dict(lr=8e-4))
param_scheduler = dict(warmup=100, decay_from=0.2)
train_cfg = dict(val_interval=4000)
default_hooks = dict(checkpoint=dict(interval=2000))

val_dataloader = dict(
    dataset=dict(
        type='OCRDataset',
        data_root=f'{data}/totaltext',
        ann_file='val.json',
        test_mode=True,
        pipeline=_base_.benchmark_pipeline,
    )
)
test_dataloader = val_dataloader
val_evaluator = [
    dict(type='SpottingPointMetric', word_spotting=True),
    dict(type='SpottingPolygonMetric', word_spotting=True),
]
test_evaluator = val_evaluator
