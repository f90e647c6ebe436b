_base_ = ['../toss_evaluation.py']

# A benchmark has no validation split, and its test split must not choose a model.
val_cfg = val_dataloader = val_evaluator = None
test_dataloader = dict(
    dataset=dict(type='OCRDataset', ann_file='test.json', test_mode=True, pipeline=_base_.benchmark_pipeline)
)
