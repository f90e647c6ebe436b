# Fine-tunes the bundled model on what `indic-parseq convert` wrote to the folder that WORDS names.
_base_ = ['../_base_/parseq_runtime.py', '../_base_/parseq_compact.py']
words = dict(type='WordDataset', data_root='{{$WORDS:data/my_words}}')

model = dict(init_from='bundled', encoder=dict(frozen_stem=True))
# Synthetic words keep the other scripts from being forgotten.
train_dataloader = dict(
    batch_size=32,
    dataset=dict(
        type='MixedDataset',
        length=6400,
        datasets=dict(
            real=dict(words, ann_file='train', pipeline=_base_.augmented_pipeline),
            synthetic=dict(type='SyntheticWordDataset', max_length=16, pipeline=_base_.plain_pipeline),
        ),
    ),
)
optim_wrapper = dict(optimizer=dict(lr=2e-4))
param_scheduler = dict(warmup=10, decay_from=0.1)

val_dataloader = dict(dataset=dict(words, ann_file='val', test_mode=True, pipeline=_base_.test_pipeline))
test_dataloader = dict(dataset=dict(words, ann_file='test', test_mode=True, pipeline=_base_.test_pipeline))
