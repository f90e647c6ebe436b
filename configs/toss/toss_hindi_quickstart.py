# The quickstart in Hindi, with a spotter that spells the words itself.
_base_ = ['toss_quickstart.py']

model = dict(dictionary=dict(parts=['digits', 'lower', 'upper', 'punctuation', 'Devanagari']))
stages = _base_.train_dataloader.dataset
for stage in [*stages.warmup, *stages.stages, _base_.val_dataloader, _base_.test_dataloader]:
    stage.dataset.languages = ['hindi']
del stage, stages
