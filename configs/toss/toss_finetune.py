# Fine-tunes the bundled model on what `toss convert` wrote to the folder that PHOTOS names.
_base_ = ['../_base_/toss_runtime.py', '../_base_/toss_guided.py', '../_base_/toss_evaluation.py']
photos = dict(type='TranscriptionDataset', data_root='{{$PHOTOS:data/my_photos}}')

# Small batches would spoil the batch statistics, and the outer layers cost the most to train.
model = dict(init_from='bundled', frozen_norms=True, backbone=dict(frozen=['conv1', 'bn1', 'layer1', 'layer4']))
efficient_conv_bn_eval = ['backbone', 'queries.glyphs', 'queries.layout']


def training_photos(width: int, height: int) -> dict:
    pipeline = [
        dict(type='LoadUprightImage'),
        dict(type='FitWholeImage', size=(width, height), angle=20),
        dict(type='Rephotograph', harshness=0.4),
        dict(type='PackTranscriptions'),
    ]
    return dict(photos, ann_file='train.json', pipeline=pipeline)


# Synthetic pages keep what the photos lack from being forgotten.
pages = dict(
    type='SyntheticPageDataset',
    size=(288, 224),
    words=(6, 12),
    text_size=(14, 56),
    pipeline=[dict(type='PackTranscriptions')],
)
train_dataloader = dict(
    batch_size=4,
    dataset=dict(
        type='CircularCurriculumDataset',
        cycles=100,
        stages=[
            dict(dataset=training_photos(640, 576), images=4),
            dict(dataset=training_photos(384, 352), images=8, batch_scale=2),
            dict(dataset=pages, images=8, batch_scale=2),
        ],
    ),
)
optim_wrapper = dict(optimizer=dict(lr=2e-4))
param_scheduler = dict(warmup=10, decay_from=0.1)
default_hooks = dict(checkpoint=dict(interval=100))

pipeline = [dict(type='LoadUprightImage'), dict(type='PackTranscriptions')]
val_dataloader = dict(dataset=dict(photos, ann_file='val.json', test_mode=True, pipeline=pipeline))
test_dataloader = val_dataloader
val_evaluator = test_evaluator = [dict(type='TranscriptionMetric')]
