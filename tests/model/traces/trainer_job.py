"""Trains the model of a job on random data with transformers' Trainer, as the job describes it."""

import json
import sys
from pathlib import Path

import transformers
from batches import inputs
from job_setup import arguments_of, dtype_of, load

job = json.loads(Path(sys.argv[1]).read_text())
training, dtype = job["training"], dtype_of(job)
arguments = transformers.TrainingArguments(**arguments_of(job), remove_unused_columns=False)

config = transformers.AutoConfig.from_pretrained(job["model"])
config.use_cache = config.get_text_config().use_cache = False
if config.model_type == "whisper":
    kind = transformers.AutoModelForSpeechSeq2Seq
elif hasattr(config, "vision_config"):
    kind = transformers.AutoModelForImageTextToText
else:
    kind = transformers.AutoModelForCausalLM
model = load(job, config, kind, dtype)
if "lora" in training:
    import peft

    if training.get("method") == "qlora" and job["layout"]["strategy"] == "ddp":
        peft.prepare_model_for_kbit_training(model, use_gradient_checkpointing=False)
    model = peft.get_peft_model(model, peft.LoraConfig(r=training["lora"]["rank"], target_modules="all-linear"))

media = {key: training[key] for key in ("images", "audio_seconds") if key in training}
batch = inputs(config, job["layout"]["micro_batch"], training["seq_len"], **media)
batch = {name: tensor.to(dtype) if tensor.is_floating_point() else tensor for name, tensor in batch.items()}
transformers.Trainer(model, arguments, lambda _: dict(batch), train_dataset=range(1024)).train()
