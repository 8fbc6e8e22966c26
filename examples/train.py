"""An ordinary training loop for a small decoder. Try it with: meshplan dry-run --gpu h100 -- examples/train.py"""

import argparse
import json
import os
import time

import torch
from torch import nn

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--layers", type=int, default=16)
parser.add_argument("--hidden", type=int, default=2048)
parser.add_argument("--seq-len", type=int, default=2048)
parser.add_argument("--micro-batch", type=int, default=4)
parser.add_argument("--steps", type=int, default=10)
parser.add_argument("--json", action="store_true", help="print the last step's time and memory")
args = parser.parse_args()
VOCABULARY, HEAD_DIM = 32000, 128


class Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.attention_norm, self.mlp_norm = nn.LayerNorm(hidden), nn.LayerNorm(hidden)
        self.qkv, self.out = nn.Linear(hidden, 3 * hidden), nn.Linear(hidden, hidden)
        self.mlp = nn.Sequential(nn.Linear(hidden, 4 * hidden), nn.GELU(), nn.Linear(4 * hidden, hidden))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        q, k, v = self.qkv(self.attention_norm(x)).unflatten(-1, (3, -1, HEAD_DIM)).permute(2, 0, 3, 1, 4)
        mixed = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.out(mixed.transpose(1, 2).flatten(2))
        return x + self.mlp(self.mlp_norm(x))


class Decoder(nn.Module):  # type: ignore[misc]
    def __init__(self, layers: int, hidden: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, hidden)
        self.layers = nn.Sequential(*(Layer(hidden) for _ in range(layers)))
        self.head = nn.Linear(hidden, VOCABULARY, bias=False)

    def forward(self, tokens: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        logits = self.head(self.layers(self.embedding(tokens)))
        return nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten())


torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
model = Decoder(args.layers, args.hidden).cuda()
if "RANK" in os.environ:
    torch.distributed.init_process_group("nccl")
    model = nn.parallel.DistributedDataParallel(model)
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-4, fused=True)

for _ in range(args.steps):
    torch.cuda.reset_peak_memory_stats()
    start = time.perf_counter()
    batch = torch.randint(VOCABULARY, (args.micro_batch, args.seq_len + 1)).cuda()
    with torch.autocast("cuda", torch.bfloat16):
        loss = model(batch[:, :-1], batch[:, 1:])
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    last = {"loss": loss.item(), "step_seconds": time.perf_counter() - start}

free, total = torch.cuda.mem_get_info()
memory = {"allocated": torch.cuda.max_memory_allocated(), "reserved": torch.cuda.max_memory_reserved()}
last |= {f"peak_{name}_gib": size / 2**30 for name, size in (memory | {"device": total - free}).items()}
print(json.dumps(last) if args.json else f"loss {last['loss']:.3f}")
