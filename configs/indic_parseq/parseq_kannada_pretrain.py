_base_ = ['../_base_/parseq_paper.py']

model = dict(decoder=dict(dictionary=dict(parts=['Kannada', 'digits', 'punctuation', 'indic_punctuation', 'space'])))
train_dataloader = dict(dataset=dict(datasets=dict(words=dict(language='kannada'))))
val_dataloader = dict(dataset=dict(language='kannada'))
test_dataloader = dict(dataset=dict(language='kannada'))
