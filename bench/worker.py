"""Times the worker beside PyTorch's DDP and FSDP2 with transformers, on the same model in one run.

The two take turns, and each figure is the median over the rounds. A ratio of 1 or less is the worker's win.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
FIGURES = ("step_seconds", "peak_allocated_gib")


def llama(layers: int, hidden: int, heads: int, kv_heads: int, ffn: int, vocab: int) -> dict[str, object]:
    return {
        "model_type": "llama",
        "num_hidden_layers": layers,
        "hidden_size": hidden,
        "num_attention_heads": heads,
        "num_key_value_heads": kv_heads,
        "intermediate_size": ffn,
        "vocab_size": vocab,
    }


# For each device: the model, the precision, the sequence length and the micro-batch. The second is Llama 3.2 1B.
SETUPS = {
    "cpu": (llama(4, 512, 8, 2, 1536, 8192), "fp32", 256, 2),
    "cuda": (llama(16, 2048, 32, 8, 8192, 128256) | {"tie_word_embeddings": True}, "bf16-mixed", 2048, 4),
}


def run_worker(args: argparse.Namespace, config: Path, strategy: str) -> dict[str, float]:
    _, precision, seq_len, micro_batch = SETUPS[args.device]
    layout = {"strategy": strategy, "micro_batch": micro_batch, "recompute": "none", "offload": "none"}
    job = {
        "model": str(config),
        "training": {"seq_len": seq_len, "global_batch": micro_batch * args.ranks, "precision": precision},
        "cluster": {"gpus": args.ranks},
        "layout": layout | {"tp": 1, "pp": 1, "cp": 1},
    }
    path = config.with_name("job.json")
    path.write_text(json.dumps(job))
    command = [args.program, "run", path, "--json", f"--device={args.device}", f"--steps={args.steps + 1}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    measured = json.loads(done.stdout)["measured"]
    return {figure: measured[figure] for figure in FIGURES}


def run_peer(args: argparse.Namespace, config: Path, strategy: str) -> dict[str, float]:
    _, precision, seq_len, micro_batch = SETUPS[args.device]
    with tempfile.TemporaryDirectory() as folder:
        options = {"config": config, "strategy": strategy, "precision": precision, "device": args.device}
        options |= {"ranks": args.ranks, "seq-len": seq_len, "micro-batch": micro_batch, "steps": args.steps}
        command = [sys.executable, str(HERE / "peer.py"), f"--folder={folder}"]
        command += [f"--{name}={value}" for name, value in options.items()]
        command += ["--compile"] * args.compile
        ranks = [
            subprocess.Popen([*command, f"--rank={rank}"], stdout=subprocess.DEVNULL) for rank in range(args.ranks)
        ]
        try:
            if any(rank.wait(timeout=600) != 0 for rank in ranks):
                raise SystemExit("the PyTorch peer failed")
        finally:
            for rank in ranks:
                rank.kill()
        results = [json.loads(path.read_text()) for path in Path(folder).glob("*.json")]
    return {figure: max(result[figure] for result in results) for figure in FIGURES}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=HERE.parent / "build/bin/meshplan")
    parser.add_argument("--device", choices=SETUPS, default="cpu")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--steps", type=int, default=6)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--compile", action="store_true", help="give PyTorch's layers torch.compile")
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    args = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.json")
        config.write_text(json.dumps(SETUPS[args.device][0]))
        for strategy in ("ddp", "fsdp"):
            rounds = [
                (run_worker(args, config, strategy), run_peer(args, config, strategy)) for _ in range(args.rounds)
            ]
            for figure in FIGURES:
                ours, theirs = (statistics.median(pair[side][figure] for pair in rounds) for side in (0, 1))
                rows.append((strategy, figure, ours, theirs, ours / theirs))
    if args.json:
        print(
            json.dumps(
                [dict(zip(("strategy", "figure", "worker", "pytorch", "ratio"), row, strict=True)) for row in rows]
            )
        )
        return
    print(f"{args.ranks} ranks on {args.device:<16}{'worker':>10}{'PyTorch':>10}{'ratio':>8}")
    for strategy, figure, ours, theirs, ratio in rows:
        print(f"{strategy:<6}{figure:<21}{ours:10.3f}{theirs:10.3f}{ratio:8.2f}")


if __name__ == "__main__":
    main()
