# The paper's recipe: PARSeq-S, pretrained on IndicSTR12's synthetic words without augmentation.
_base_ = ['parseq_runtime.py']
data = '{{$DATA:data}}'

model = dict(
    type='PARSeq',
    encoder=dict(type='PARSeqEncoder', image_size=(32, 128), patch_size=(4, 8), width=384, depth=12, heads=6),
    decoder=dict(
        type='PARSeqDecoder',
        dictionary=dict(type='Alphabet'),
        max_seq_len=30,
        width=384,
        heads=12,
        module_loss=dict(type='PermutationModuleLoss', permutations=6),
    ),
)

synthetic_root = f'{data}/indicstr12_synthetic'
# Each language's fine-tuning config swaps these in.
real_words = dict(data_root=f'{data}/iiit', pipeline=_base_.augmented_pipeline)
train_dataloader = dict(
    batch_size=128,
    num_workers=4,
    dataset=dict(
        type='MixedDataset',
        epochs=20,
        datasets=dict(
            words=dict(type='WordDataset', data_root=synthetic_root, ann_file='train', pipeline=_base_.plain_pipeline)
        ),
    ),
)
# The paper gives no learning rate. The rate, the warm-up and the clipping are those of baudm/parseq.
optim_wrapper = dict(optimizer=dict(_delete_=True, type='Adam', lr=7e-4), clip_grad=dict(max_norm=20))
param_scheduler = dict(_delete_=True, type='OneCycleLR', eta_max=7e-4, pct_start=0.075, by_epoch=False)

val_dataloader = dict(
    dataset=dict(
        type='WordDataset', data_root=synthetic_root, ann_file='val', test_mode=True, pipeline=_base_.test_pipeline
    )
)
# Table 4 tests on iiit, and table 5 on indicstr12, mlt17 and mlt19.
test_dataloader = dict(dataset=dict(val_dataloader['dataset'], data_root=data + '/{{$TEST_SET:iiit}}', ann_file='test'))
