# The base of the ablations: guided queries and reader, one refine stage and the circular curriculum, on 16,000 images.
_base_ = ['../toss_quickstart.py']

easy = dict(_base_.easy, words=(1, 1), size=(160, 64), max_length=8)
semi_hard = dict(easy, words=(1, 2), difficulty=0.25)
hard = dict(easy, words=(1, 2), difficulty=0.5, text_size=(16, 36))
train_dataloader = dict(
    dataset=dict(
        warmup=[
            dict(dataset=_base_.characters, images=3200, batch_scale=2, ink_prior=(1, 1), map_only=True),
            dict(dataset=_base_.short_words, images=3200, batch_scale=2, ink_prior=(1, 1), map_only=True),
            dict(dataset=easy, images=1920, ink_prior=(1, 0), map_only=True),
        ],
        cycles=10,
        stages=[dict(dataset=pages, images=256) for pages in (easy, semi_hard, hard)],
    )
)
val_cfg = val_dataloader = val_evaluator = None
test_dataloader = dict(dataset=dict(hard, test_mode=True, pipeline=_base_.synthetic_pipeline, length=600, seed=2))
