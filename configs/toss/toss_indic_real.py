# The bundled Indic spotter's run: synthetic signboards, and the transcriptions of English photos.
_base_ = ['toss_small_real.py']

model = dict(dictionary=dict(type='SyllableAlphabet'))
lone, large_photos, crowded, small_photos = _base_.train_dataloader.dataset.stages
# Hindi also comes as a second language, and the southern scripts take the longest to learn.
indian = ['marathi', 'gujarati', 'punjabi'] + 2 * ['bengali', 'odia', 'kannada', 'telugu'] + 3 * ['malayalam', 'tamil']
signs = dict(lone.dataset, languages=indian, fonts=f'{_base_.data}/fonts/training')
words = dict(signs, size=(192, 64), words=(1, 2), text_size=(14, 44))
lines = dict(signs, size=(288, 96), words=(3, 6), text_size=(14, 48))
# The photos teach that blurred text is background, as theirs is marked unreadable.
blurred = dict(words, languages=indian + 3 * ['bengali', 'hindi'], text_size=(18, 48), blur=2.6)
boards = dict(signs, size=(352, 192), words=(6, 12), text_size=(14, 60), difficulty=0.9)
train_dataloader = dict(
    dataset=dict(
        warmup=[dict(dataset=dict(words, difficulty=0.5), images=3600, batch_scale=9, map_only=True)],
        cycles=380,
        stages=[
            dict(dataset=words, images=44, batch_scale=11),
            dict(dataset=lines, images=24, batch_scale=6),
            large_photos,
            dict(dataset=boards, images=12, batch_scale=3),
            dict(dataset=blurred, images=44, batch_scale=11),
            dict(dataset=dict(lines, blur=1.8), images=24, batch_scale=6),
            dict(dataset=boards, images=12, batch_scale=3),
            small_photos,
        ],
    )
)
optim_wrapper = dict(optimizer=dict(lr=9e-4))
param_scheduler = dict(warmup=20, decay_from=0.3)
train_cfg = dict(val_interval=10_000)
del lone, large_photos, crowded, small_photos
