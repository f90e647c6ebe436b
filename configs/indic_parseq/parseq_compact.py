# The bundled model's architecture from nothing, on synthetic words in all eleven languages. Meant for a GPU.
_base_ = ['../_base_/parseq_runtime.py', '../_base_/parseq_compact.py']

model = dict(encoder=dict(halvings=(1, 5)))

words = dict(type='SyntheticWordDataset')
train_dataloader = dict(
    batch_size=512,
    num_workers=12,
    dataset=dict(
        type='MixedDataset',
        length=20_000_000,
        datasets=dict(
            hard=dict(words, pipeline=_base_.plain_pipeline),
            clean=dict(words, difficulty=0.3, pipeline=_base_.plain_pipeline),
            english=dict(words, languages=['english'], pipeline=_base_.plain_pipeline),
        ),
        shares=dict(hard=6, clean=1, english=1),
    ),
)
param_scheduler = dict(warmup=200)

val_dataloader = dict(dataset=dict(words, length=2200, seed=1, test_mode=True, pipeline=_base_.test_pipeline))
test_dataloader = dict(dataset=dict(words, length=3300, seed=2, test_mode=True, pipeline=_base_.test_pipeline))
