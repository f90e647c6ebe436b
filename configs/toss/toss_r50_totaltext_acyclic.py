# The paper's table 2, CL: easy, semi-hard and Total-Text, once each, for 150 epochs.
_base_ = ['toss_r50_totaltext.py']

easy, semi_hard, hard = (stage.dataset for stage in _base_.train_dataloader.dataset.stages)
stages = [dict(dataset=dataset, epochs=150) for dataset in (easy, semi_hard, hard.datasets[-1])]
train_dataloader = dict(dataset=dict(cycles=1, stages=stages))
