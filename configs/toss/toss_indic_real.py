# The bundled Indic spotter's run on a GPU: synthetic signboards, and the transcriptions of English photos.
_base_ = ['toss_small_real.py']

model = dict(init_from='bundled_indic', dictionary=dict(type='SyllableAlphabet'))
# Hindi also comes as a second language, and the southern scripts take the longest to learn.
indian = ['hindi', 'marathi', 'gujarati', 'punjabi'] + 2 * [
    'bengali',
    'odia',
    'kannada',
    'telugu',
    'malayalam',
    'tamil',
]
signs = dict(_base_.lone, languages=indian, fonts=f'{_base_.data}/fonts/training')
words = dict(signs, size=(192, 64), words=(1, 2), text_size=(14, 44))
lines = dict(signs, size=(288, 96), words=(3, 6), text_size=(14, 48))
# The photos teach that blurred text is background, as theirs is marked unreadable.
blurred = dict(words, languages=indian + 3 * ['bengali', 'hindi'], text_size=(18, 48), blur=2.6)
boards = dict(signs, size=(352, 256), words=(6, 14), text_size=(13, 64))
large_photos, middling_photos, small_photos = _base_.train_dataloader.dataset.stages[2::3]
train_dataloader = dict(
    num_workers=2,
    dataset=dict(
        cycles=1400,
        stages=[
            dict(dataset=words, images=96, batch_scale=12),
            dict(dataset=lines, images=48, batch_scale=6),
            large_photos,
            dict(dataset=boards, images=24, batch_scale=3),
            dict(dataset=blurred, images=96, batch_scale=12),
            dict(dataset=dict(lines, blur=1.8), images=48, batch_scale=6),
            middling_photos,
            dict(dataset=boards, images=24, batch_scale=3),
            dict(dataset=dict(_base_.lines, **_base_.lettering), images=48, batch_scale=6),
            dict(small_photos, images=16, batch_scale=2),
        ],
    ),
)
del large_photos, middling_photos, small_photos
