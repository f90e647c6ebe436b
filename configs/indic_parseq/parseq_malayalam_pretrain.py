_base_ = ['../_base_/parseq_paper.py']

model = dict(decoder=dict(dictionary=dict(parts=['Malayalam', 'digits', 'punctuation', 'indic_punctuation', 'space'])))
train_dataloader = dict(dataset=dict(datasets=dict(words=dict(language='malayalam'))))
val_dataloader = dict(dataset=dict(language='malayalam'))
test_dataloader = dict(dataset=dict(language='malayalam'))
