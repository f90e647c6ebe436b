# What fine-tuning gives a spotter that has seen no real photo: the quickstart's model, on the photos in PHOTOS.
_base_ = ['../toss_finetune.py']

model = dict(
    init_from='work_dirs/toss_quickstart',
    width=96,
    max_length=18,
    backbone=dict(stages=3, frozen=['conv1', 'bn1', 'layer1']),
    decoder=dict(max_tokens=64),
    reader=dict(hidden=64),
)
val_cfg = val_dataloader = val_evaluator = None
test_dataloader = dict(dataset=dict(ann_file='test.json'))
