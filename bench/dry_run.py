"""Times a dry run of an 8B fine-tune beside importing its libraries, in CPU time, taking turns."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = 3
IMPORTS = "import torch; from peft import LoraConfig; from trl import SFTConfig, SFTTrainer; import datasets"
SCRIPT = f"""{IMPORTS}
import resource, tokenizers, transformers
words = tokenizers.Tokenizer(tokenizers.models.WordLevel({{"<eos>": 0}}, unk_token="<eos>"))
def report(*_):
    print("peak", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
from torch.optim.optimizer import register_optimizer_step_post_hook
register_optimizer_step_post_hook(report)
SFTTrainer(
    transformers.AutoModelForCausalLM.from_pretrained(".", dtype=torch.bfloat16),
    SFTConfig("out", max_length=4096, per_device_train_batch_size=1, bf16=True),
    train_dataset=datasets.Dataset.from_dict({{"input_ids": torch.randint(1000, (8, 4096)).tolist()}}),
    processing_class=transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<eos>"),
    peft_config=LoraConfig(r=16, target_modules="all-linear") if {{lora}} else None,
).train()
"""
LLAMA_8B = {"model_type": "llama", "hidden_size": 4096, "intermediate_size": 14336, "num_hidden_layers": 32}
HEADS = {"num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": 128256}
ENVIRONMENT = os.environ | {"HF_HUB_OFFLINE": "1", "USE_HUB_KERNELS": "0", "OMP_NUM_THREADS": "1"}


def cpu_seconds(command: list[str], folder: str) -> float:
    before = os.times()
    subprocess.run(command, cwd=folder, env=ENVIRONMENT, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parent.parent / "build/bin/meshplan")
    program = parser.parse_args().program.resolve()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(json.dumps(LLAMA_8B | HEADS))
        dry_run = [str(program), "dry-run", "--gpu=h200", f"--python={sys.executable}", "--log=log", "--", "train.py"]
        for name, lora in (("full", False), ("LoRA", True)):
            Path(folder, "train.py").write_text(SCRIPT.replace("{lora}", str(lora)))
            imports, runs = [], []
            for _ in range(ROUNDS):
                imports.append(cpu_seconds([sys.executable, "-c", IMPORTS], folder))
                runs.append(cpu_seconds(dry_run, folder))
            peak = int(Path(folder, "log").read_text().rpartition("peak ")[2].split()[0]) * 1024 / 1e9
            run, importing = statistics.median(runs), statistics.median(imports)
            print(f"{name}: {run:.1f} s, {run / importing:.2f} times its imports' {importing:.1f} s, in {peak:.2f} GB")


if __name__ == "__main__":
    main()
