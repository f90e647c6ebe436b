_base_ = ['guided.py']

stages = [dict(stage, images=2560) for stage in _base_.train_dataloader.dataset.stages]
train_dataloader = dict(dataset=dict(cycles=1, stages=stages))
