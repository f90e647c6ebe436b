_base_ = ['../_base_/parseq_paper.py']

model = dict(decoder=dict(dictionary=dict(parts=['Devanagari', 'digits', 'punctuation', 'indic_punctuation', 'space'])))
train_dataloader = dict(dataset=dict(datasets=dict(words=dict(language='hindi'))))
val_dataloader = dict(dataset=dict(language='hindi'))
test_dataloader = dict(dataset=dict(language='hindi'))
