# The bundled model's run: synthetic pages, and the transcriptions of ICDAR 2013's and Total-Text's training photos.
_base_ = ['../_base_/toss_runtime.py', '../_base_/toss_guided.py', '../_base_/toss_evaluation.py']
data = '{{$DATA:data}}'

# A few small batches would spoil the batch statistics, and the outer layers cost the most to train.
model = dict(init_from='bundled', frozen_norms=True, backbone=dict(frozen=['conv1', 'bn1', 'layer1', 'layer4']))
efficient_conv_bn_eval = ['backbone', 'queries.glyphs', 'queries.layout']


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


# One step of each stage a cycle. Photos come at two sizes, since the pyramid shows the network every size.
train_dataloader = dict(
    batch_size=4,
    dataset=dict(
        type='CircularCurriculumDataset',
        cycles=950,
        stages=[
            # Alone on a page, a word that is too hard to read is still found, and so is learnt.
            dict(dataset=pages(size=(160, 96), words=(1, 2), text_size=(13, 48)), images=44, batch_scale=11),
            dict(dataset=photos(576, 512), images=4),
            dict(
                dataset=pages(size=(288, 224), words=(6, 12), text_size=(14, 56), difficulty=0.8),
                images=12,
                batch_scale=3,
            ),
            dict(dataset=photos(352, 320), images=10, batch_scale=2.5),
        ],
    ),
)
optim_wrapper = dict(optimizer=dict(lr=6e-4))
param_scheduler = dict(decay_from=0.2)
train_cfg = dict(val_interval=600)
default_hooks = dict(checkpoint=dict(interval=100))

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
