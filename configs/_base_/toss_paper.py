# The paper's model and recipe (section 4.3), for 32 GPUs.
_base_ = ['toss_runtime.py']
data = '{{$DATA:data}}'

model = dict(
    type='TOSS',
    dictionary=dict(type='Alphabet', parts=['digits', 'lower', 'upper', 'punctuation']),
    max_length=25,
    width=256,
    data_preprocessor=dict(type='PyramidDataPreprocessor', short_side=960, long_side=2048),
    backbone=dict(type='DeformableResNet', depth=50, pretrained='timm/resnet50.a1_in1k'),
    queries=dict(type='LearnedQueries', count=80),
    decoder=dict(type='CoarseToFineDecoder', heads=8, coarse_layers=4, refine_layers=2, refine_stages=1, threshold=0.1),
    reader=dict(type='QueryReader', hidden=256),
    postprocessor=dict(type='TOSSPostprocessor', threshold=0.5),
    module_loss=dict(type='TextMatchingModuleLoss', matcher=dict(type='HungarianTextMatcher'), alpha=0.75),
)

train_pipeline = [
    dict(type='LoadUprightImage'),
    dict(type='RandomChoiceResize', scales=[(2048, side) for side in range(672, 1281, 32)], keep_ratio=True),
    dict(type='RandomRotate', max_angle=15, use_canvas=True),
    dict(type='TorchVisionWrapper', op='ColorJitter', brightness=0.3, contrast=0.3),
    dict(type='PackTranscriptions'),
]


def photos(name: str, **settings: str) -> dict:
    return dict(
        type='TranscriptionDataset',
        data_root=f'{data}/{name}',
        ann_file='train.json',
        pipeline=train_pipeline,
        **settings,
    )


real = dict(
    type='ConcatDataset',
    datasets=[photos(name) for name in ('cocotext', 'mlt19', 'icdar2013', 'icdar2015', 'totaltext')],
)
train_dataloader = dict(
    batch_size=4,
    num_workers=4,
    persistent_workers=True,
    dataset=dict(
        type='CircularCurriculumDataset',
        cycles=10,
        stages=[
            dict(dataset=photos('synthtext150k', part='easy'), epochs=10),
            dict(dataset=photos('synthtext150k', part='rest'), epochs=10),
            dict(dataset=real, epochs=10),
        ],
    ),
)
optim_wrapper = dict(
    optimizer=dict(_delete_=True, type='AdamW', lr=1e-4, weight_decay=1e-4), clip_grad=dict(max_norm=0.1)
)
param_scheduler = dict(warmup=0, decay_from=0.8, final=0.1, abrupt=True)
