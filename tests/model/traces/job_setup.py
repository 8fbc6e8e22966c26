"""What a job of meshplan's means to transformers: its TrainingArguments, and how its model is loaded."""

import tempfile

import torch
import transformers

OPTIMIZERS = {"adamw": "adamw_torch_fused", "adamw-8bit": "adamw_bnb_8bit", "adafactor": "adafactor"}


def arguments_of(job):
    training, layout, stack = job["training"], job["layout"], job.get("stack", {})
    strategy = layout.get("strategy", "ddp")
    is_foreach = stack.get("optimizer_impl") == "foreach"
    arguments = {
        "output_dir": tempfile.gettempdir(),
        "per_device_train_batch_size": layout["micro_batch"],
        "gradient_accumulation_steps": training["global_batch"] // (layout["micro_batch"] * job["cluster"]["gpus"]),
        "max_steps": 4,
        "bf16": training["precision"] == "bf16-mixed" or (training["framework"] == "trl" and strategy == "ddp"),
        "gradient_checkpointing": layout["recompute"] == "full",
        "use_liger_kernel": training.get("fused_kernels", False),
        "optim": "adamw_torch" if is_foreach else OPTIMIZERS[training.get("optimizer", "adamw")],
        "save_strategy": "no",
        "report_to": "none",
    }
    if strategy == "fsdp":
        arguments |= {"fsdp": True, "fsdp_config": {"version": stack.get("fsdp_version", 2)}}
        if "reshard_after_forward" in stack:
            arguments["fsdp_config"]["reshard_after_forward"] = stack["reshard_after_forward"]
    if stack.get("sync_each_batch"):
        arguments["accelerator_config"] = {"gradient_accumulation_kwargs": {"sync_each_batch": True}}
    if arguments["use_liger_kernel"] and not training.get("fused_loss"):
        arguments["liger_kernel_config"] = {"fused_linear_cross_entropy": False}
    if layout.get("offload_activations"):
        arguments["activation_offloading"] = True
    if strategy.startswith("zero"):
        # These are the settings of transformers' own examples.
        zero = {"stage": int(strategy[-1]), "contiguous_gradients": True, "overlap_comm": strategy == "zero3"}
        if strategy != "zero3":
            zero |= {"reduce_bucket_size": 2e8, "allgather_bucket_size": 2e8}
        if layout.get("offload", "none") != "none":
            zero["offload_optimizer"] = {"device": "cpu", "pin_memory": True}
        automatic = ["train_micro_batch_size_per_gpu", "gradient_accumulation_steps", "gradient_clipping"]
        arguments["deepspeed"] = dict.fromkeys(automatic, "auto") | {
            "zero_optimization": zero,
            "bf16": {"enabled": True},
            "optimizer": {"type": "AdamW", "params": {"lr": "auto"}},
        }
    return arguments


def dtype_of(job):
    training = job["training"]
    is_cast = job["layout"].get("strategy", "ddp").startswith("zero")
    is_wide = training["precision"] == "bf16-mixed" and "lora" not in training and not is_cast
    return torch.float32 if is_wide else torch.bfloat16


def load(job, config, kind, dtype):
    options = {"dtype": dtype}
    if job["training"].get("attention") == "eager":
        options["attn_implementation"] = "eager"
    is_quantised = job["training"].get("method") == "qlora"
    if not is_quantised and job["layout"].get("strategy") != "zero3":
        with torch.device("cuda"):
            return kind.from_config(config, **options)
    if is_quantised:
        options["quantization_config"] = transformers.BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=dtype,
            bnb_4bit_quant_storage=dtype,
        )
    with tempfile.TemporaryDirectory() as folder:
        config.save_pretrained(folder)
        return kind.from_pretrained(folder, **options)
