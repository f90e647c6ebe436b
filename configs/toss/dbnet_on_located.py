# MMOCR's stock DBNet, trained on what `toss locate --out` wrote to the folder that LOCATED names.
_base_ = ['mmocr::textdet/dbnet/dbnet_resnet18_fpnc_1200e_icdar2015.py']
custom_imports = dict(imports=['toss'])  # for its repairs to MMOCR

located = dict(data_root='{{$LOCATED:data/located}}', ann_file='textdet_train.json')
train_dataloader = dict(dataset=located)
val_cfg = val_dataloader = val_evaluator = test_cfg = test_dataloader = test_evaluator = None
