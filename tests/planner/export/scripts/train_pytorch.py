import os

import meshplan_pytorch as plan
import observe
import torch
from torch.distributed.fsdp import FSDPModule

device = plan.start()
model = observe.tiny_llama()
sizes = observe.count_samples(model.get_input_embeddings())
model = plan.prepare(model, model.model.layers, device)
optimizer = torch.optim.AdamW(model.parameters())
steps = int(os.environ["MESHPLAN_STEPS"])
for _ in range(steps):
    for index in range(plan.ACCUMULATION):
        tokens = observe.samples(plan.MICRO_BATCH)
        with plan.micro_step(model, index, device):
            model(input_ids=tokens, labels=tokens).loss.backward()
    optimizer.step()
    optimizer.zero_grad()
is_ddp = isinstance(model, torch.nn.parallel.DistributedDataParallel)
observe.report("fsdp" if isinstance(model, FSDPModule) else "ddp" if is_ddp else "none", sizes, steps)
