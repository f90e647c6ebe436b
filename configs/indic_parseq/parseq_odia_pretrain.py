_base_ = ['../_base_/parseq_paper.py']

model = dict(decoder=dict(dictionary=dict(parts=['Oriya', 'digits', 'punctuation', 'indic_punctuation', 'space'])))
train_dataloader = dict(dataset=dict(datasets=dict(words=dict(language='odia'))))
val_dataloader = dict(dataset=dict(language='odia'))
test_dataloader = dict(dataset=dict(language='odia'))
