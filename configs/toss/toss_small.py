# The bundled model's architecture from ImageNet weights, on synthetic pages alone: a night's work for a CPU.
_base_ = ['toss_quickstart.py']

model = dict(
    width=192,
    max_length=24,
    data_preprocessor=dict(max_zoom=2, levels=4),
    backbone=dict(stages=4),
    decoder=dict(max_tokens=160),
    reader=dict(hidden=128),
)

# Alone on a page, a word that is too hard to read is still found, and so is learnt.
lone = dict(_base_.pages, size=(160, 96), words=(1, 2), text_size=(13, 48), difficulty=1)
crowded = dict(_base_.pages, size=(320, 256), words=(6, 14), text_size=(13, 64), difficulty=1)
train_dataloader = dict(
    dataset=dict(
        cycles=8000,
        stages=[dict(dataset=lone, images=48, batch_scale=3), dict(dataset=crowded, images=12, batch_scale=0.75)],
    )
)
optim_wrapper = dict(optimizer=dict(lr=1.5e-3))
train_cfg = dict(val_interval=2000)

unseen = dict(crowded, test_mode=True, pipeline=_base_.synthetic_pipeline)
val_dataloader = dict(batch_size=1, dataset=unseen)
test_dataloader = dict(batch_size=1, dataset=unseen)
