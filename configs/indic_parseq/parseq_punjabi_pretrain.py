_base_ = ['../_base_/parseq_paper.py']

model = dict(decoder=dict(dictionary=dict(parts=['Gurmukhi', 'digits', 'punctuation', 'indic_punctuation', 'space'])))
train_dataloader = dict(dataset=dict(datasets=dict(words=dict(language='punjabi'))))
val_dataloader = dict(dataset=dict(language='punjabi'))
test_dataloader = dict(dataset=dict(language='punjabi'))
