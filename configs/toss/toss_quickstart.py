# A narrow spotter that learns to read one or two clean words, from ImageNet weights. It needs no data set and no GPU.
_base_ = ['../_base_/toss_runtime.py', '../_base_/toss_guided.py', '../_base_/toss_evaluation.py']

model = dict(
    width=96,
    max_length=18,
    data_preprocessor=dict(max_zoom=1, levels=1),
    backbone=dict(stages=3),
    decoder=dict(max_tokens=64),
    reader=dict(hidden=64),
)

pages = dict(type='SyntheticPageDataset', difficulty=0, blank=0.08, pipeline=[dict(type='PackTranscriptions')])
characters = dict(pages, size=(64, 64), words=(1, 1), max_length=1, text_size=(20, 40))
short_words = dict(pages, size=(96, 64), words=(1, 1), max_length=3, text_size=(20, 36))
easy = dict(pages, size=(192, 64), words=(1, 2), max_length=11, text_size=(18, 36))
# The character map learns alone at first, with the ink prior to show it where to look.
train_dataloader = dict(
    batch_size=16,
    dataset=dict(
        type='CircularCurriculumDataset',
        warmup=[
            dict(dataset=characters, images=6400, batch_scale=2, ink_prior=(1, 1), map_only=True),
            dict(dataset=short_words, images=6400, batch_scale=2, ink_prior=(1, 1), map_only=True),
            dict(dataset=easy, images=3200, ink_prior=(1, 0), map_only=True),
        ],
        stages=[dict(dataset=easy, images=16_000)],
    ),
)
optim_wrapper = dict(optimizer=dict(lr=3e-3))
param_scheduler = dict(decay_from=0.5)
train_cfg = dict(val_interval=400)

unseen = dict(easy, test_mode=True, pipeline=_base_.synthetic_pipeline)
val_dataloader = dict(batch_size=16, dataset=dict(unseen, length=160, seed=1))
test_dataloader = dict(batch_size=16, dataset=dict(unseen, length=400, seed=2))
