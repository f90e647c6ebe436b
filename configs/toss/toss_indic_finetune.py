# Fine-tunes the bundled Indic spotter on what `toss convert` wrote to the folder that PHOTOS names.
_base_ = ['toss_finetune.py']

model = dict(init_from='bundled_indic', dictionary=dict(type='SyllableAlphabet'))
indian = ['bengali', 'gujarati', 'hindi', 'kannada', 'malayalam', 'marathi', 'odia', 'punjabi', 'tamil', 'telugu']
_base_.train_dataloader.dataset.stages[2].dataset.languages = indian
# Alone, this spotter does not spell Indic words, so there is nothing to compare with their labels.
val_cfg = val_dataloader = val_evaluator = None
