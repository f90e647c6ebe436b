_base_ = ['guided.py']

mixed = dict(type='ConcatDataset', datasets=[dict(_base_.easy, length=2560), dict(_base_.semi_hard, length=2560)])
stages = [dict(dataset=mixed, epochs=1), dict(dataset=_base_.hard, images=2560)]
train_dataloader = dict(dataset=dict(cycles=1, stages=stages))
