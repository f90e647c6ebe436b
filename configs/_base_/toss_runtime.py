_base_ = ['runtime.py']
custom_imports = dict(imports=['toss'])

train_dataloader = dict(
    batch_size=4,
    num_workers=0,
    sampler=dict(type='DefaultSampler', shuffle=False),
    batch_sampler=dict(type='PositionalBatchSampler'),
    collate_fn=dict(type='stacked_collate'),
)
optim_wrapper = dict(
    type='OptimWrapper', optimizer=dict(type='MuonAdamW', lr=1e-3, weight_decay=0.05), clip_grad=dict(max_norm=5)
)
param_scheduler = dict(type='WarmupDecayLR', by_epoch=False, warmup=50, decay_from=0.4)
