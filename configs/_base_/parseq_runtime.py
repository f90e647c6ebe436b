_base_ = ['runtime.py']
custom_imports = dict(imports=['indic_parseq'])

train_dataloader = dict(
    batch_size=64,
    num_workers=0,
    sampler=dict(type='DefaultSampler', shuffle=False),
    batch_sampler=dict(type='PositionalBatchSampler'),
    collate_fn=dict(type='stacked_collate'),
)
optim_wrapper = dict(
    type='OptimWrapper', optimizer=dict(type='MuonAdamW', lr=2e-3, weight_decay=0.05), clip_grad=dict(max_norm=5)
)
param_scheduler = dict(type='WarmupDecayLR', by_epoch=False, warmup=50, decay_from=0.3)

plain_pipeline = [dict(type='PackWordInputs', size=(32, 128))]
augmented_pipeline = [dict(type='JitterCrop'), dict(type='Rephotograph', harshness=0.6), *plain_pipeline]
# The data sets decode their own images, and the model resizes them. MMOCR's inferencers look for this loader.
test_pipeline = [dict(type='LoadImageFromNDArray'), dict(type='PackWordInputs')]
val_cfg = dict(type='ValLoop')
test_cfg = dict(type='SideBySideTestLoop')
val_dataloader = dict(batch_size=32, num_workers=0, sampler=dict(type='DefaultSampler', shuffle=False))
test_dataloader = dict(batch_size=32, num_workers=0, sampler=dict(type='DefaultSampler', shuffle=False))

# `valid_symbol` is what MMOCR's metrics delete before comparing: by default every Indic letter, and here nothing.
_nothing = r'[^\s\S]'
val_evaluator = [
    dict(type='RecognitionRateMetric'),
    dict(type='WordMetric', mode=['exact', 'ignore_case'], valid_symbol=_nothing),
    dict(type='CharMetric', valid_symbol=_nothing),
    dict(type='OneMinusNEDMetric', valid_symbol=_nothing),
]
test_evaluator = val_evaluator
