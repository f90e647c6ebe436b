# A larger guided spotter for a GPU, from ImageNet weights, on synthetic pages alone.
_base_ = ['toss_small.py']

model = dict(
    width=288,
    backbone=dict(depth=50, pretrained='timm/resnet50.a1_in1k'),
    decoder=dict(coarse_layers=4, refine_layers=2),
    reader=dict(hidden=256),
)

crowded = dict(_base_.crowded, size=(448, 448), words=(8, 26), text_size=(11, 80))
train_dataloader = dict(
    batch_size=32,
    num_workers=12,
    persistent_workers=True,
    dataset=dict(
        cycles=30_000, stages=[dict(dataset=_base_.lone, images=256, batch_scale=8), dict(dataset=crowded, images=64)]
    ),
)
optim_wrapper = dict(optimizer=dict(lr=1e-3))
env_cfg = dict(cudnn_benchmark=True)
