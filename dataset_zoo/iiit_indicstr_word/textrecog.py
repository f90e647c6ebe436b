# For tools/prepare_dataset.py. Unpack the data set into data_root first; it cannot be downloaded by a script.
data_root = '{{$DATA:data}}/iiit_indicstr_word'

train_preparer = dict(
    gatherer=dict(type='IndicSTRWordGatherer'),
    parser=dict(type='IndicSTRWordParser', format='iiit'),
    packer=dict(type='TextRecogPacker'),
    dumper=dict(type='JsonDumper'),
)
val_preparer = test_preparer = train_preparer
config_generator = dict(
    type='TextRecogConfigGenerator', val_anns=[dict(ann_file='textrecog_val.json', dataset_postfix='')]
)
