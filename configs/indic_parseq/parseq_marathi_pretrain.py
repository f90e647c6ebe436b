_base_ = ['../_base_/parseq_paper.py']

model = dict(decoder=dict(dictionary=dict(parts=['Devanagari', 'digits', 'punctuation', 'indic_punctuation', 'space'])))
train_dataloader = dict(dataset=dict(datasets=dict(words=dict(language='marathi'))))
val_dataloader = dict(dataset=dict(language='marathi'))
test_dataloader = dict(dataset=dict(language='marathi'))
