"""Times the planner beside llm-analysis, in CPU time, taking turns so that both meet the same machine.

Given the `build/bin` of another version, it times the planner beside that instead.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from llm_analysis.analysis import train
from llm_analysis.logger import logger

BIN = Path(__file__).resolve().parent.parent / "build" / "bin"
ROUNDS = 7
MEGATRON = "--set=training.framework=megatron"
GPT3_SHAPE = (
    "model={layers: 96, hidden: 12288, heads: 96, ffn: 49152, vocab: 51200, mlp: gelu, norm: layernorm, "
    "positions: learned, bias: true, tied_embeddings: true}"
)
GPT3 = ["--set", GPT3_SHAPE, "--gpu=a100-sxm-80gb", "--gpus=4096", "--global-batch=4096", MEGATRON]
LLAMA = ["--model=llama-3.1-70b", "--node=dgx-h100", MEGATRON, "--seq-len=8192"]
THREE_D = ["estimate", *LLAMA, "--set=layout={strategy: zero1, tp: 4, pp: 4}"]


def peer(level: str = "INFO") -> float:
    """One evaluation of GPT-3 175B on 4,096 A100s, in a warm process. By default it also logs its report."""
    repeats = 100
    job = {"model_name": "megatron-lm-175b", "gpu_name": "a100-sxm-80gb", "total_num_gpus": 4096, "seq_len": 2048}
    layout = {
        "tp_size": 8,
        "pp_size": 8,
        "global_batch_size": 4096,
        "batch_size_per_gpu": 1,
        "activation_recomputation": 2,
    }
    start = time.process_time()
    for _ in range(repeats):
        train(**job, **layout, log_level=level)
    return (time.process_time() - start) / repeats


def process(*words: str, repeats: int = 1, folder: Path = BIN) -> Callable[[], float]:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def measure() -> float:
        start = spent()
        for _ in range(repeats):
            subprocess.run([folder / "meshplan", *words], check=True, stdout=subprocess.DEVNULL)
        return (spent() - start) / repeats

    return measure


def function(name: str, folder: Path = BIN) -> Callable[[], float]:
    def measure() -> float:
        options = [f"--benchmark_filter=^{name}$", "--benchmark_format=json", "--benchmark_min_time=0.1"]
        result = json.loads(subprocess.check_output([folder / "meshplan-bench", *options]))
        return float(result["benchmarks"][0]["cpu_time"]) * 1e-9

    return measure


def compare(
    name: str, ours: Callable[[], float], unit: Callable[[], float], target: float, rounds: int = ROUNDS
) -> bool:
    pairs = [(ours(), unit()) for _ in range(rounds)]
    ratio = statistics.median(one / other for one, other in pairs)
    milliseconds = 1e3 * statistics.median(one for one, _ in pairs)
    print(
        f"{name:<36}{milliseconds:>10.4g} ms{ratio:>10.3g}   target {target:<6g} {'' if ratio <= target else 'missed'}"
    )
    return ratio <= target


def peak_megabytes(*words: str) -> float:
    """Through time(1), because a child of this process would start with its memory."""
    done = subprocess.run(
        ["/usr/bin/time", "-f%M", BIN / "meshplan", *words], check=True, capture_output=True, text=True
    )
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def measures(folder: Path) -> dict[str, tuple[Callable[[], float], float]]:
    """How to time each thing, and its target in evaluations of the peer."""
    estimate = process(*THREE_D, "--nodes=16", "--global-batch=512", repeats=20, folder=folder)
    catalogue = process("plan", "--model=llama-3.1-8b", "--tokens=2B", folder=folder)
    return {
        "Searching GPT-3, whole process": (process("plan", *GPT3, folder=folder), 250),
        "Bounding one layout": (function("bound_one_layout", folder), 0.001),
        "Simulating Llama 3.1 70B": (function("simulate_one_layout", folder), 1),
        "meshplan estimate, start to exit": (estimate, 15),
        "The catalogue up to 64 nodes, 8B": (catalogue, 500),
    }


def lengths_cost_little() -> list[bool]:
    """Each kind of batching, and a data file, against the same job without lengths."""
    file = BIN.parent.parent / "examples" / "data" / "chat-lengths.csv"
    spread = "--lengths={mean: 600, std: 500}"
    kinds = {name: [spread, f"--set=training.batching={name}"] for name in ("padded", "padding-free", "packed")}
    jobs = {
        "8B": ["--model=llama-3.1-8b", "--node=p5.48xlarge", "--nodes=1"],
        "70B": ["--model=llama-3.1-70b", "--node=p5.48xlarge", "--nodes=8", "--global-batch=512"],
        "AWS": ["--model=llama-3.1-8b", "--providers=aws", "--gpu-types=a100,h100", "--max-nodes=8"],
    }
    print("Ratios to the same plan without lengths:")
    held = []
    for job, words in jobs.items():
        plan = ["plan", *words, "--seq-len=4096", "--samples=100k", "--json"]
        for kind, more in (kinds | {"a data file": [f"--lengths={file}"]}).items():
            held.append(compare(f"{job}, {kind}", process(*plan, *more), process(*plan), 1.5))
    return held


def catalogue_beside(folder: Path) -> list[bool]:
    """The open cluster for four models, and one large cluster. The targets are for release 212af89."""

    def words(model: str) -> list[str]:
        return ["plan", f"--model={model}", "--tokens=10B"]

    rows = [("qwen3-8b", 0.4), ("llama-3.1-70b", 0.25), ("qwen3-30b-a3b", 0.25)]
    held = [compare(name, process(*words(name)), process(*words(name), folder=folder), most, 3) for name, most in rows]
    unit = process(*words("qwen3-8b"), folder=folder)
    held.append(compare("deepseek-v3, to their qwen3-8b", process(*words("deepseek-v3")), unit, 4, 3))
    peak = peak_megabytes(*words("deepseek-v3"))
    print(f"Its peak memory: {peak:.0f} MB, target 200.")
    gpt3 = ["plan", *GPT3]
    held.append(compare("GPT-3 on 4,096 A100s", process(*gpt3), process(*gpt3, folder=folder), 0.7))
    return [*held, peak <= 200]


def beside_version(folder: Path) -> int:
    theirs = measures(folder)
    held = catalogue_beside(folder)
    held += [compare(name, ours, theirs[name][0], 1) for name, (ours, _) in measures(BIN).items()]
    return 0 if all(held) else 1


def beside_peer() -> int:
    for handler in logger.handlers:
        handler.setStream(Path(os.devnull).open("w"))  # noqa: SIM115
    loud, quiet = (1e3 * min(peer(level) for _ in range(ROUNDS)) for level in ("INFO", "ERROR"))
    print(f"One llm-analysis evaluation: {loud:.3f} ms, or {quiet:.3f} ms without its report. Ratios are to the first.")
    search = json.loads(subprocess.check_output([BIN / "meshplan", "plan", *GPT3, "--json"]))["search"]
    print(f"The search of GPT-3 has {search['layouts']:,} layouts, and a gap of {search['gap']:.1%}.")
    held = [search["gap"] <= 0.01]
    held += [compare(name, ours, peer, target) for name, (ours, target) in measures(BIN).items()]
    estimate, _ = measures(BIN)["meshplan estimate, start to exit"]
    print("Ratios to that estimate:")
    for name, nodes in (("Ten times the GPUs", 160), ("Ten times the micro-batches", 16)):
        held.append(
            compare(name, process(*THREE_D, f"--nodes={nodes}", "--global-batch=5120", repeats=20), estimate, 2)
        )
    held += lengths_cost_little()
    peak = peak_megabytes("plan", "--model=llama-3.1-405b", "--node=dgx-h100", "--gpus=131072", "--global-batch=16384")
    print(f"Peak memory, planning 131,072 GPUs: {peak:.0f} MB, target 200.")
    return 0 if all(held) and peak <= 200 else 1


if __name__ == "__main__":
    sys.exit(beside_version(Path(sys.argv[1])) if len(sys.argv) > 1 else beside_peer())
