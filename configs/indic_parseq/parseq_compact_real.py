# The bundled model's run: synthetic words, with real Bengali, Devanagari and English training crops.
_base_ = ['../_base_/parseq_runtime.py', '../_base_/parseq_compact.py']
data = '{{$DATA:data}}'

model = dict(init_from='bundled', encoder=dict(frozen_stem=True, halvings=(1, 5)))


def synthetic(*languages: str, unjoined: float = 0.02, wobble: float = 0.3) -> dict:
    return dict(
        type='SyntheticWordDataset',
        languages=languages,
        max_length=16,
        fonts=f'{data}/fonts/training',
        backgrounds=f'{data}/backgrounds',
        common_words=f'{data}/common_words',
        unjoined=unjoined,
        freehand=0.6,
        pipeline=[dict(type='WobbleCrop', share=wobble), *_base_.plain_pipeline],
    )


def real(names: list[str], split: str, pipeline: list[dict]) -> dict:
    sets = [dict(type='WordDataset', data_root=f'{data}/{name}', ann_file=split, pipeline=pipeline) for name in names]
    return dict(type='ConcatDataset', datasets=sets)


odia = synthetic('odia', unjoined=0.2, wobble=0.7)  # it has the fewest fonts
train_dataloader = dict(
    batch_size=96,
    dataset=dict(
        type='MixedDataset',
        length=432_000,
        datasets=dict(
            english=synthetic('english'),
            devanagari=synthetic('hindi', 'hindi', 'marathi'),
            bengali=synthetic('bengali'),
            odia=odia,
            old_odia=odia | dict(fonts=f'{data}/fonts/old_odia', bundled_fonts=False),
            others=synthetic('gujarati', 'kannada', 'malayalam', 'punjabi', 'punjabi', 'tamil', 'telugu'),
            boxed_english=real(['icdar2013_words', 'totaltext_words'], 'train', _base_.augmented_pipeline),
            straight_english=real(['totaltext_strips'], 'train', _base_.augmented_pipeline),
            real_indic=real(['bengali_words', 'devanagari_words'], 'train', _base_.augmented_pipeline),
        ),
        shares=dict(
            english=11,
            devanagari=12,
            bengali=6,
            odia=24,
            old_odia=18,
            others=21,
            boxed_english=5,
            straight_english=6,
            real_indic=2,
        ),
    ),
)
optim_wrapper = dict(optimizer=dict(lr=2e-4))
param_scheduler = dict(warmup=30, decay_from=0.05)
train_cfg = dict(val_interval=750)
default_hooks = dict(checkpoint=dict(interval=100))

val_dataloader = dict(
    dataset=real(['bengali_words', 'devanagari_words', 'totaltext_words'], 'val', _base_.test_pipeline)
)
test_dataloader = val_dataloader
