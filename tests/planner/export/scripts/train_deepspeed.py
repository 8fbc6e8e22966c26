import argparse
import os

import deepspeed
import observe
import torch

arguments = deepspeed.add_config_arguments(argparse.ArgumentParser()).parse_args()
model = observe.tiny_llama()
sizes = observe.count_samples(model.get_input_embeddings())
engine, *_ = deepspeed.initialize(arguments, model, torch.optim.AdamW(model.parameters()))
while engine.global_steps < int(os.environ["MESHPLAN_STEPS"]):
    tokens = observe.samples(engine.train_micro_batch_size_per_gpu())
    engine.backward(engine(input_ids=tokens, labels=tokens).loss)
    engine.step()
observe.report(f"zero{int(engine.zero_optimization_stage())}", sizes, engine.global_steps)
