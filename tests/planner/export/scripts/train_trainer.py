import os

import observe
from transformers import HfArgumentParser, Trainer, TrainingArguments

(arguments,) = HfArgumentParser(TrainingArguments).parse_yaml_file(os.environ["MESHPLAN_TRAINING_ARGUMENTS"])
arguments.save_strategy = "no"
data = [{"input_ids": row, "labels": row} for row in observe.samples()]
observe.report_trainer(Trainer(observe.tiny_llama(), arguments, train_dataset=data))
