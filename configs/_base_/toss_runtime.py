_base_ = ['runtime.py']
custom_imports = dict(imports=['toss'])

train_dataloader = dict(
    batch_size=4,
    num_workers=0,
    sampler=dict(type='DefaultSampler', shuffle=False),
    batch_sampler=dict(type='PositionalBatchSampler'),
)
optim_wrapper = dict(
    type='OptimWrapper',
    optimizer=dict(type='MuonAdamW', lr=1e-3, weight_decay=0.05),
    clip_grad=dict(max_norm=5),
)
param_scheduler = dict(type='WarmupDecayLR', by_epoch=False, warmup=50, decay_from=0.4)

# The model scales photos itself, so testing only loads them.
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadOCRAnnotations', with_polygon=True, with_bbox=True, with_label=True, with_text=True),
    dict(type='PackTextDetInputs', meta_keys=('img_path', 'ori_shape', 'img_shape')),
]
# Benchmarks locate their words in the stored pixels, whatever the EXIF orientation says.
benchmark_pipeline = [dict(type='LoadImageFromFile', color_type='color_ignore_orientation'), *test_pipeline[1:]]
val_dataloader = dict(batch_size=1, num_workers=0, sampler=dict(type='DefaultSampler', shuffle=False))
test_dataloader = dict(batch_size=1, num_workers=0, sampler=dict(type='DefaultSampler', shuffle=False))
val_evaluator = [dict(type='SpottingPointMetric'), dict(type='SpottingPolygonMetric')]
test_evaluator = val_evaluator
