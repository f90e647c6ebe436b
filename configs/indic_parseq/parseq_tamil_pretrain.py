_base_ = ['../_base_/parseq_paper.py']

model = dict(decoder=dict(dictionary=dict(parts=['Tamil', 'digits', 'punctuation', 'indic_punctuation', 'space'])))
train_dataloader = dict(dataset=dict(datasets=dict(words=dict(language='tamil'))))
val_dataloader = dict(dataset=dict(language='tamil'))
test_dataloader = dict(dataset=dict(language='tamil'))
