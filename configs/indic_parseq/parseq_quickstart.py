# A very small Hindi recogniser, trained from nothing on synthetic words. It needs no data set and no GPU.
_base_ = ['../_base_/parseq_runtime.py']

model = dict(
    type='PARSeq',
    encoder=dict(type='PARSeqEncoder', image_size=(32, 96), patch_size=None, width=128, depth=1, heads=2, mlp_ratio=2),
    decoder=dict(
        type='PARSeqDecoder',
        dictionary=dict(type='Alphabet', parts=['Devanagari', 'digits', 'punctuation']),
        max_seq_len=12,
        width=128,
        heads=4,
        mlp_ratio=2,
        dropout=0.0,
        module_loss=dict(type='PermutationModuleLoss', permutations=6),
    ),
)

words = dict(type='SyntheticWordDataset', languages=['hindi'], max_length=10, difficulty=0.4)
train_dataloader = dict(
    batch_size=64,
    num_workers=1,
    dataset=dict(
        type='MixedDataset',
        length=128_000,
        datasets=dict(words=dict(words, pipeline=[dict(type='PackWordInputs', size=(32, 96))])),
    ),
)
optim_wrapper = dict(optimizer=dict(lr=4e-3))
train_cfg = dict(val_interval=500)

val_dataloader = dict(dataset=dict(words, length=200, seed=1, test_mode=True, pipeline=_base_.test_pipeline))
test_dataloader = dict(dataset=dict(words, length=500, seed=2, test_mode=True, pipeline=_base_.test_pipeline))
