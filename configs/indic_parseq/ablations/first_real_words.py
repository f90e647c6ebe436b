# What fine-tuning gives a recogniser that has seen no real word: the quickstart's model, on the crops in WORDS.
_base_ = ['../parseq_finetune.py']

model = dict(
    init_from='work_dirs/parseq_quickstart',
    encoder=dict(image_size=(32, 96), width=128, depth=1, heads=2, mlp_ratio=2),
    decoder=dict(
        dictionary=dict(type='Alphabet', parts=['Devanagari', 'digits', 'punctuation']),
        max_seq_len=12,
        width=128,
        heads=4,
        mlp_ratio=2,
    ),
)
pack = [dict(type='PackWordInputs', size=(32, 96))]
train_dataloader = dict(
    dataset=dict(
        datasets=dict(
            real=dict(pipeline=[*_base_.augmented_pipeline[:-1], *pack]),
            synthetic=dict(languages=['hindi'], max_length=12, pipeline=pack),
        )
    )
)
