_base_ = ['../_base_/parseq_paper.py']

model = dict(decoder=dict(dictionary=dict(parts=['Telugu', 'digits', 'punctuation', 'indic_punctuation', 'space'])))
train_dataloader = dict(dataset=dict(datasets=dict(words=dict(language='telugu'))))
val_dataloader = dict(dataset=dict(language='telugu'))
test_dataloader = dict(dataset=dict(language='telugu'))
