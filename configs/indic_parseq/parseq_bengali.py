_base_ = ['parseq_bengali_pretrain.py']

model = dict(init_from='{{$PRETRAINED:work_dirs/parseq_bengali_pretrain}}')
train_dataloader = dict(dataset=dict(epochs=33, datasets=dict(words=_base_.real_words)))
val_dataloader = dict(dataset=dict(data_root=_base_.real_words.data_root))
