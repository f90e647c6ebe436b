# The model scales photos itself, so testing only loads them.
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadOCRAnnotations', with_polygon=True, with_bbox=True, with_label=True, with_text=True),
    dict(type='PackTextDetInputs', meta_keys=('img_path', 'ori_shape', 'img_shape')),
]
synthetic_pipeline = [dict(type='LoadImageFromNDArray'), *test_pipeline[1:]]
# Benchmarks locate their words in the stored pixels, whatever the EXIF orientation says.
benchmark_pipeline = [dict(type='LoadImageFromFile', color_type='color_ignore_orientation'), *test_pipeline[1:]]
val_cfg = dict(type='ValLoop')
test_cfg = dict(type='SideBySideTestLoop')
val_dataloader = dict(batch_size=1, num_workers=0, sampler=dict(type='DefaultSampler', shuffle=False))
test_dataloader = dict(batch_size=1, num_workers=0, sampler=dict(type='DefaultSampler', shuffle=False))
val_evaluator = [dict(type='SpottingPointMetric'), dict(type='SpottingPolygonMetric')]
test_evaluator = val_evaluator
