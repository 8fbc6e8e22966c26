"""Trains the model of a job on random data with transformers' Trainer, as the job describes it."""

import json
import sys
import tempfile
from pathlib import Path

import torch
import transformers
from batches import inputs

job = json.loads(Path(sys.argv[1]).read_text())
training = job["training"]
mixed = training["precision"] == "bf16-mixed"
arguments = transformers.TrainingArguments(
    output_dir=tempfile.gettempdir(),
    per_device_train_batch_size=1,
    max_steps=10,
    bf16=mixed,
    gradient_checkpointing=job["layout"]["recompute"] == "full",
    remove_unused_columns=False,
    save_strategy="no",
    report_to="none",
)

config = transformers.AutoConfig.from_pretrained(job["model"])
config.use_cache = config.get_text_config().use_cache = False
if config.model_type == "whisper":
    kind = transformers.AutoModelForSpeechSeq2Seq
elif hasattr(config, "vision_config"):
    kind = transformers.AutoModelForImageTextToText
else:
    kind = transformers.AutoModelForCausalLM
dtype = torch.float32 if mixed else torch.bfloat16
with arguments.device:
    model = kind.from_config(config, dtype=dtype)
if "lora" in training:
    import peft

    model = peft.get_peft_model(model, peft.LoraConfig(r=training["lora"]["rank"], target_modules="all-linear"))

media = {key: training[key] for key in ("images", "audio_seconds") if key in training}
batch = inputs(config, training["global_batch"], training["seq_len"], **media)
batch = {name: tensor.to(dtype) if tensor.is_floating_point() else tensor for name, tensor in batch.items()}
transformers.Trainer(model, arguments, lambda _: dict(batch), train_dataset=range(10)).train()
