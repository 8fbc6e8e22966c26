"""What a trainer saw, written to $SEEN by the first rank."""

import atexit
import json
import os
from pathlib import Path

import torch
import torch.distributed as dist

VOCAB = 64


def tiny_llama():
    from transformers import LlamaConfig, LlamaForCausalLM

    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    return LlamaForCausalLM(LlamaConfig(vocab_size=VOCAB, **sizes))


def samples(count=64):
    return torch.randint(VOCAB, (count, 16), generator=torch.Generator().manual_seed(0))


def count_samples(module):
    """A list that gets the size of every batch that passes."""
    sizes = []
    module.register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[0])))
    return sizes


def report(strategy, sizes, steps):
    total = torch.tensor(sum(sizes))
    dist.all_reduce(total)
    if dist.get_rank() == 0:
        seen = {"world": dist.get_world_size(), "strategy": strategy, "micro_batch": sizes[0]}
        Path(os.environ["SEEN"]).write_text(json.dumps(seen | {"effective_batch": total.item() / steps}))
    # Gloo's threads abort the process if Python ends under them.
    dist.barrier()
    atexit.register(os._exit, 0)


def report_trainer(trainer):
    sizes = count_samples(trainer.model.get_input_embeddings())
    trainer.train()
    wrapped = trainer.model_wrapped
    if hasattr(wrapped, "zero_optimization_stage"):
        strategy = f"zero{int(wrapped.zero_optimization_stage())}"
    else:
        strategy = {"DistributedDataParallel": "ddp"}[type(wrapped).__name__]
    report(strategy, sizes, trainer.state.global_step)
