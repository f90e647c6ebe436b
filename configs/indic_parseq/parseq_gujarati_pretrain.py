_base_ = ['../_base_/parseq_paper.py']

model = dict(decoder=dict(dictionary=dict(parts=['Gujarati', 'digits', 'punctuation', 'indic_punctuation', 'space'])))
train_dataloader = dict(dataset=dict(datasets=dict(words=dict(language='gujarati'))))
val_dataloader = dict(dataset=dict(language='gujarati'))
test_dataloader = dict(dataset=dict(language='gujarati'))
