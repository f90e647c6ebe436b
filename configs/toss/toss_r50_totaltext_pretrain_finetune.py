# The paper's table 2, PF: all of SynthText-150k, then Total-Text, for 300 epochs.
_base_ = ['toss_r50_totaltext.py']

easy, _, hard = (stage.dataset for stage in _base_.train_dataloader.dataset.stages)
stages = [dict(dataset=dataset, epochs=300) for dataset in (dict(easy, part='all'), hard.datasets[-1])]
train_dataloader = dict(dataset=dict(cycles=1, stages=stages))
