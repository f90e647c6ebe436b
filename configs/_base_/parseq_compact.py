# The bundled model: one recogniser for the ten languages and English.
model = dict(
    type='PARSeq',
    encoder=dict(type='PARSeqEncoder', patch_size=None, width=256, depth=8, heads=4),
    decoder=dict(
        type='PARSeqDecoder',
        dictionary=dict(
            type='FoldedAlphabet', parts=['digits', 'lower', 'upper', 'punctuation', 'space', 'indic_punctuation']
        ),
        max_seq_len=25,
        width=256,
        heads=8,
        dropout=0.0,
        module_loss=dict(type='PermutationModuleLoss', permutations=6),
    ),
)
