default_scope = 'mmocr'
runner_type = 'DependableRunner'
env_cfg = dict(
    cudnn_benchmark=False, mp_cfg=dict(mp_start_method='fork', opencv_num_threads=0), dist_cfg=dict(backend='nccl')
)
randomness = dict(seed=0)
# Warm-up stages and batches without words leave some heads unused, which would stall the other ranks.
find_unused_parameters = True

train_cfg = dict(type='PositionalTrainLoop', val_interval=1000)

default_hooks = dict(
    timer=dict(type='IterTimerHook'),
    logger=dict(type='LoggerHook', interval=50, log_metric_by_epoch=False),
    param_scheduler=dict(type='ParamSchedulerHook'),
    checkpoint=dict(type='CheckpointHook', by_epoch=False, interval=500, max_keep_ckpts=2),
    label_audit=dict(type='LabelAuditHook'),
    visualization=dict(type='BatchVisualizationHook', enable=False, interval=1),
)
log_level = 'INFO'
log_processor = dict(type='LogProcessor', window_size=50, by_epoch=False)
visualizer = dict(type='ShapedTextVisualizer', name='visualizer', vis_backends=[dict(type='LocalVisBackend')])
load_from = None
resume = False
