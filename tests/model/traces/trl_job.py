"""Trains a job of meshplan's with TRL's own trainer for its task, on micro-batches of the given lengths."""

import json
import sys
from pathlib import Path

import torch
import trl
from datasets import Dataset
from job_setup import arguments_of, dtype_of, load
from peft import LoraConfig
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSequenceClassification, PreTrainedTokenizerFast

job = json.loads(Path(sys.argv[1]).read_text())
lengths = json.loads(sys.argv[2])
training = job["training"]
task, rollout, batching = training["task"], training.get("rollout"), training.get("batching")
name = {"sft": "SFT", "dpo": "DPO", "reward": "Reward", "distill": "Distillation", "grpo": "GRPO"}[task]
arguments = arguments_of(job)


def model(path, kind=AutoModelForCausalLM, dtype=None, **more):
    return load(job, AutoConfig.from_pretrained(path, pad_token_id=0, **more), kind, dtype or dtype_of(job))


def words(count):
    return " word" * count


def rows():
    """A step's rows. TRL ends each text with one more token."""
    if rollout:
        return [{"prompt": words(rollout["prompt_len"])}] * training["global_batch"]
    if task == "sft":
        return [{"input_ids": [2] * length} for length in lengths]
    halves = [words(length - 2) for length in lengths]
    return [{"prompt": words(1), "chosen": halves[i], "rejected": halves[i + 1]} for i in range(0, len(halves), 2)]


vocabulary = Tokenizer(models.WordLevel({"<pad>": 0, "<eos>": 1, "word": 2}, unk_token="word"))
vocabulary.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
micro_batches = arguments["max_steps"] * training["global_batch"] // job["layout"]["micro_batch"]
trainer = {
    "processing_class": PreTrainedTokenizerFast(tokenizer_object=vocabulary, pad_token="<pad>", eos_token="<eos>"),
    "train_dataset": Dataset.from_list(rows() * micro_batches),
}
if "lora" in training:
    kind = "SEQ_CLS" if task == "reward" else "CAUSAL_LM"
    trainer["peft_config"] = LoraConfig(r=training["lora"]["rank"], target_modules="all-linear", task_type=kind)
if "eval_samples" in training:
    trainer["eval_dataset"] = Dataset.from_list((rows() * training["eval_samples"])[: training["eval_samples"]])
    arguments |= {"eval_strategy": "steps", "eval_steps": 1}
if rollout:
    new = rollout["completion_len"]
    arguments |= {"max_completion_length": new, "generation_kwargs": {"min_new_tokens": new}}
else:
    arguments |= {"max_length": training["seq_len"], "train_sampling_strategy": "sequential"}
if batching == "max-length":
    arguments["pad_to_multiple_of"] = training["seq_len"]
elif batching == "padding-free":
    arguments |= {"padding_free": True, "max_length": None}
elif batching == "packed":
    arguments["packing"] = True

if task == "grpo":
    trainer["reward_funcs"] = lambda completions, **_: [float(index % 2) for index in range(len(completions))]
    arguments |= {"num_generations": rollout["generations"], "beta": 0.04 if training.get("reference") else 0.0}

# ZeRO-3 shards a model as it is loaded, so its arguments come first.
trainer["args"] = getattr(trl, name + "Config")(**arguments)
if task == "reward":
    trainer["model"] = model(job["model"], AutoModelForSequenceClassification, num_labels=1)
else:
    trainer["model"] = model(job["model"])
if task == "dpo" and "lora" not in training:
    trainer["ref_model"] = model(job["model"])
if task == "distill":
    trainer["teacher_model"] = model(training["teacher"], dtype=torch.bfloat16)
getattr(trl, name + "Trainer")(**trainer).train()
