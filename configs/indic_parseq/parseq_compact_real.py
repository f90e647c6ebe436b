# The bundled model's run: synthetic words, with real Bengali, Devanagari and English training crops.
_base_ = ['../_base_/parseq_runtime.py', '../_base_/parseq_compact.py']
data = '{{$DATA:data}}'

model = dict(init_from='bundled', encoder=dict(frozen_stem=True))


def synthetic(*languages: str) -> dict:
    backgrounds = f'{data}/backgrounds'
    return dict(
        type='SyntheticWordDataset',
        languages=languages,
        max_length=16,
        backgrounds=backgrounds,
        pipeline=_base_.plain_pipeline,
    )


def real(names: list[str], split: str, pipeline: list[dict]) -> dict:
    sets = [dict(type='WordDataset', data_root=f'{data}/{name}', ann_file=split, pipeline=pipeline) for name in names]
    return dict(type='ConcatDataset', datasets=sets)


train_dataloader = dict(
    batch_size=48,
    dataset=dict(
        type='MixedDataset',
        length=150_000,
        datasets=dict(
            english=synthetic('english'),
            indic=synthetic(
                'bengali', 'gujarati', 'hindi', 'kannada', 'malayalam', 'marathi', 'odia', 'punjabi', 'tamil', 'telugu'
            ),
            real_english=real(['icdar2013_words', 'totaltext_words'], 'train', _base_.augmented_pipeline),
            real_indic=real(['bengali_words', 'devanagari_words'], 'train', _base_.augmented_pipeline),
        ),
        shares=dict(english=10, indic=8, real_english=5, real_indic=1),
    ),
)
optim_wrapper = dict(optimizer=dict(lr=7e-4))
train_cfg = dict(val_interval=400)
default_hooks = dict(checkpoint=dict(interval=100))

val_dataloader = dict(
    dataset=real(['bengali_words', 'devanagari_words', 'totaltext_words'], 'val', _base_.test_pipeline)
)
test_dataloader = val_dataloader
