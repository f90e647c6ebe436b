# The bundled Indic spotter's run: synthetic signboards, and the transcriptions of English photos.
_base_ = ['toss_small_real.py']

model = dict(dictionary=dict(type='SyllableAlphabet'))
lone, large_photos, crowded, small_photos = _base_.train_dataloader.dataset.stages
indian = ['bengali', 'gujarati', 'hindi', 'kannada', 'malayalam', 'marathi', 'odia', 'punjabi', 'tamil', 'telugu']
signs = dict(lone.dataset, languages=indian, fonts=f'{_base_.data}/fonts/training')
words = dict(signs, size=(160, 80), words=(1, 2), text_size=(14, 48))
lines = dict(signs, size=(256, 112), words=(3, 6), text_size=(14, 44))
boards = dict(signs, size=(288, 224), words=(6, 12), text_size=(14, 56), difficulty=0.9)
train_dataloader = dict(
    dataset=dict(
        warmup=[dict(dataset=dict(words, difficulty=0.5), images=3600, batch_scale=9, map_only=True)],
        cycles=400,
        stages=[
            dict(dataset=words, images=44, batch_scale=11),
            large_photos,
            dict(dataset=lines, images=24, batch_scale=6),
            small_photos,
            dict(dataset=boards, images=12, batch_scale=3),
        ],
    )
)
optim_wrapper = dict(optimizer=dict(lr=7e-4))
param_scheduler = dict(warmup=20, decay_from=0.3)
train_cfg = dict(val_interval=10_000)
del lone, large_photos, crowded, small_photos
