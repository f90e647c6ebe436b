_base_ = ['../_base_/parseq_paper.py']

model = dict(decoder=dict(dictionary=dict(parts=['Bengali', 'digits', 'punctuation', 'indic_punctuation', 'space'])))
train_dataloader = dict(dataset=dict(datasets=dict(words=dict(language='bengali'))))
val_dataloader = dict(dataset=dict(language='bengali'))
test_dataloader = dict(dataset=dict(language='bengali'))
