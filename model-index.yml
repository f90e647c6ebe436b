Collections:
  - Name: TOSS
    Metadata:
      Training Data: Synthetic pages, and transcriptions of ICDAR 2013 and Total-Text
      Architecture: [ResNet-18, CoarseToFineDecoder]
    Paper:
      Title: 'You Can even Annotate Text with Voice: Transcription-only-Supervised Text Spotting'
    README: docs/toss.md
  - Name: Indic PARSeq
    Metadata:
      Training Data: Synthetic words, and real Bengali, Devanagari and English crops
      Architecture: [PARSeqEncoder, PARSeqDecoder]
    Paper:
      Title: Indic Scene Text on the Roadside
    README: docs/parseq.md

Models:
  - Name: toss_small_parseq
    In Collection: TOSS
    Config: configs/toss/two_stage_icdar2013.py
    Weights: projects/toss/weights/toss.safetensors
    Results:
      - Task: Text Spotting
        Dataset: ICDAR2013
        Metrics:
          point/hmean: 0.826
      - Task: Text Spotting
        Dataset: Total-Text
        Metrics:
          point/hmean: 0.662
  - Name: toss_indic_parseq
    In Collection: TOSS
    Config: configs/toss/two_stage_indic.py
    Weights: projects/toss/weights/toss_indic.safetensors
    Results:
      - Task: Text Spotting
        Dataset: Composed Bengali and Devanagari scenes
        Metrics:
          Share of the rightly read crops: 0.870
  - Name: parseq_compact
    In Collection: Indic PARSeq
    Config: configs/indic_parseq/parseq_compact.py
    Weights: projects/indic_parseq/weights/indic_parseq.safetensors
    Results:
      - Task: Text Recognition
        Dataset: SVT
        Metrics:
          word_acc_ignore_case: 0.883
