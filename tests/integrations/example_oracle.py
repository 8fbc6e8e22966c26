"""What each tool makes of one of its examples: method, task, batch and strategy.

Scripts run under bash with nothing on the PATH but stand-ins for the tools, which record their arguments. Defaults are
read from the tools' own dataclasses.
"""

import ast
import contextlib
import json
import math
import subprocess
from pathlib import Path

import yaml

STAND_IN = """#!/bin/bash
IFS=$'\\t'; echo "${0##*/}\t$NPROC_PER_NODE\t$NNODES\t${*//$'\\n'/ }" >> "$CALLS"
"""
TASKS = {
    "pt": "pretrain",
    "rm": "reward",
    "gkd": "distill",
    "orpo": "dpo",
    "simpo": "dpo",
    "cpo": "dpo",
    "gdpo": "grpo",
}


def defaults(*files):
    found = {}
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_text()))):
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name) and node.value:
            keywords = {each.arg: each.value for each in getattr(node.value, "keywords", [])}
            value = keywords.get("default", node.value)
            if isinstance(value, ast.Constant) and value.value is not None:
                found.setdefault(node.target.id, value.value)
    return found


def calls_of(script, scratch):
    for name in ("swift", "megatron", "llamafactory-cli", "accelerate", "torchrun", "deepspeed"):
        (scratch / name).write_text(STAND_IN)
        (scratch / name).chmod(0o755)
    log = scratch / "calls"
    log.write_text("")
    (scratch / "bc").write_text("#!/bin/bash\nread -r sum; echo $((sum))\n")
    (scratch / "expr").write_text("#!/bin/bash\necho $(($*))\n")
    for name in ("bc", "expr"):
        (scratch / name).chmod(0o755)
    env = {"PATH": str(scratch), "CALLS": str(log)}
    # Some wait for a server that never comes.
    with contextlib.suppress(subprocess.TimeoutExpired):
        subprocess.run(["/bin/bash", script], env=env, cwd=scratch, capture_output=True, timeout=2)
    return [line.split("\t") for line in log.read_text().splitlines()]


def flags_of(words):
    starts = [index for index, word in enumerate(words) if word.startswith("--")]
    return {words[i][2:]: "true" if i + 1 in [*starts, len(words)] else words[i + 1] for i in starts}


def zero(name, *folders):
    for path in (folder / each for folder in folders for each in (name, f"{name}.json", Path(name).name)):
        if path.is_file():
            stage = json.loads(path.read_text())["zero_optimization"]["stage"]
            return f"zero{stage}" if stage else "ddp"
    return None


def llamafactory(file, root, scratch, gpus):
    given = yaml.safe_load(file.read_text()) if file.suffix == ".yaml" else None
    if not isinstance(given, dict) or not given.get("do_train") or "model_name_or_path" not in given:
        return None
    config = {"per_device_train_batch_size": 8, "gradient_accumulation_steps": 1}
    config |= defaults(*(root / "src/llamafactory/hparams").glob("*_args.py")) | given
    method = "qlora" if config.get("quantization_bit") in (2, 3, 4) else config["finetuning_type"]
    return {
        "method": method,
        "task": TASKS.get(config["stage"], config["stage"]),
        "batch": gpus * config["per_device_train_batch_size"] * config["gradient_accumulation_steps"],
        "strategy": zero(config["deepspeed"], root)
        if config.get("deepspeed")
        else ("fsdp" if "fsdp" in config else "ddp"),
    }


def axolotl(file, root, scratch, gpus):
    given = yaml.safe_load(file.read_text()) if file.suffix in (".yml", ".yaml") else None
    if not isinstance(given, dict) or "base_model" not in given:
        return None
    config = defaults(root / "src/axolotl/utils/schemas/training.py") | {
        k: v for k, v in given.items() if v is not None
    }
    task = config.get("rl", "reward" if config.get("reward_model") else "sft")
    replica = config.get("tensor_parallel_size", 1) * config.get("context_parallel_size", 1)
    strategy = "fsdp" if config.get("fsdp") or config.get("fsdp_config") else "ddp"
    rank_batch = config.get("batch_size", config["micro_batch_size"] * config["gradient_accumulation_steps"])
    in_4_bits = config.get("load_in_4bit") or config.get("gptq")
    return {
        "method": "qlora" if config.get("adapter") and in_4_bits else config.get("adapter", "full"),
        "task": "pretrain" if "pretraining_dataset" in config else TASKS.get(task, task),
        "batch": gpus // replica * rank_batch,
        "strategy": zero(config["deepspeed"], root)
        if "deepspeed" in config
        else ("hsdp" if config.get("dp_replicate_size", 1) > 1 else strategy),
    }


def swift(file, root, scratch, gpus):
    runs = (
        [call for call in calls_of(file, scratch) if call[3] in ("sft", "pt", "rlhf")] if file.suffix == ".sh" else []
    )
    if not runs:
        return None
    program, per_node, nodes, command, *words = runs[0]
    given = flags_of([piece for word in words for piece in (word.split("=", 1) if word[:2] == "--" else [word])])
    if (name := given.get("config", words[0])).endswith((".yaml", ".json")):
        path = root / name if (root / name).exists() else file.parent / Path(name).name
        given = yaml.safe_load(path.read_text()) | given
    files = ["megatron/arguments/megatron_args.py"] if program == "megatron" else []
    files += ["arguments/base_args/base_args.py", "arguments/rlhf_args.py", "trainers/arguments.py"]
    config = defaults(*(root / "swift" / name for name in files)) | given
    task = config["rlhf_type"] if command == "rlhf" else command
    method = (
        "qlora" if str(config.get("quant_bits")) == "4" and config["tuner_type"] == "lora" else config["tuner_type"]
    )
    world = int(per_node or given.get("ENV", {}).get("NPROC_PER_NODE", 1)) * int(nodes or 1)
    micro = int(config["per_device_train_batch_size"])
    accumulation = int(given.get("gradient_accumulation_steps", 1 if task == "grpo" else math.ceil(16 / micro / world)))
    batch = world // int(given.get("sequence_parallel_size", 1)) // int(given.get("deepspeed_autotp_size", 1))
    strategy = zero(given["deepspeed"], root, root / "swift/config") if "deepspeed" in given else "ddp"
    if program == "megatron":
        batch, micro, accumulation = int(config["global_batch_size"]), 1, 1
        strategy = "fsdp" if given.get("use_megatron_fsdp") == "true" else "zero1"
    return {
        "method": method,
        "task": TASKS.get(task, task),
        "batch": batch * micro * accumulation,
        "strategy": "fsdp" if "fsdp" in given else strategy,
    }


def trl(file, root, scratch, gpus):
    """Its examples are Python, each of which shows its commands in its docstring. `file` holds one of those."""
    given = flags_of(file.read_text().replace("\\\n", " ").replace("=", " ").replace("'", "").split())
    script = file.name.rpartition("-")[0]
    launcher = yaml.safe_load((root / given["config_file"]).read_text()) if "config_file" in given else {}
    stage = launcher.get("deepspeed_config", {}).get("zero_stage")
    task = Path(script).stem.partition("_")[0].replace("gspo", "grpo").replace("rloo", "grpo").replace("mpo", "dpo")
    adapts = "qlora" if "load_in_4bit" in given else "lora"
    return {
        "method": adapts if "use_peft" in given else "full",
        "task": TASKS.get(task, task.replace("distillation", "distill")),
        "batch": gpus
        * int(given.get("per_device_train_batch_size", 8))
        * int(given.get("gradient_accumulation_steps", 1)),
        "strategy": f"zero{stage}" if stage else {"FSDP": "fsdp"}.get(launcher.get("distributed_type"), "ddp"),
    }
