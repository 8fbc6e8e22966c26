"""With the worker's weights, transformers' own models give the same loss and gradients."""

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModelForCausalLM

SIZES = {
    "num_hidden_layers": 2,
    "hidden_size": 64,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "intermediate_size": 96,
    "vocab_size": 256,
}
CONFIGS = {
    "llama": SIZES,
    "qwen3": SIZES | {"head_dim": 32, "attention_bias": True, "tie_word_embeddings": True},
    "phi3": SIZES | {"pad_token_id": None, "eos_token_id": None},
    "mixtral": SIZES | {"num_local_experts": 4, "num_experts_per_tok": 2},
}
NORMS = {"input_layernorm": "attention_norm", "post_attention_layernorm": "mlp_norm", "norm": "final_norm"}


def ours(tensors, name, suffix=""):
    """The worker's tensor for one of transformers' parameters."""
    words = name.split(".")
    block = int(words[2]) + 1 if words[1] == "layers" else 0 if "embed" in name else 3
    if words[-2] == "experts":
        return torch.cat([tensors[f"{block}.{each}.matrix.experts{suffix}"] for each in words[-1].split("_")[:-1]], 1)
    module = {**NORMS, "embed_tokens": "embedding", "lm_head": "head", "gate": "router"}.get(words[-2], words[-2])
    role = "bias" if words[-1] == "bias" else "scale" if "norm" in module else "matrix"
    return tensors[f"{block}.{module.removesuffix('_proj')}.{role}{suffix}"]


@pytest.mark.parametrize("family", CONFIGS)
def test_the_same_loss_gradients_and_update(meshplan, tmp_path, family):
    config = AutoConfig.for_model(family, **CONFIGS[family])
    config.save_pretrained(tmp_path)
    job = ["--model", tmp_path, "--seq-len=48", "--global-batch=4", "--device=cpu", "--set=training.precision=fp32"]
    job += ["--set=layout={strategy: ddp, micro_batch: 2}"]
    measured = meshplan.json("run", *job, "--steps=1", "--dump", tmp_path / "step.safetensors")["measured"]
    tensors = load_file(tmp_path / "step.safetensors")

    model = AutoModelForCausalLM.from_config(config, attn_implementation="eager")
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            parameter.copy_(ours(tensors, name))
    logits = model(input_ids=tensors["inputs"], use_cache=False).logits
    loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), tensors["targets"].flatten())
    loss.backward()

    assert measured["losses"][0] == pytest.approx(loss.item(), abs=1e-5)
    for name, parameter in model.named_parameters():
        torch.testing.assert_close(ours(tensors, name, ".grad"), parameter.grad, rtol=1e-3, atol=1e-7, msg=name)
    norm = torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
    assert measured["grad_norms"][0] == pytest.approx(norm.item(), rel=1e-5)

    # With a text of one byte every step has the same batch, so PyTorch's optimizer can follow the worker's.
    (tmp_path / "text").write_text("a")
    report = meshplan.json("run", *job, "--steps=4", "--lr=0.01", "--data", tmp_path / "text")
    tokens = torch.full((4, 48), ord("a"))
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01, betas=(0.9, 0.95), weight_decay=0.1)
    for expected in report["measured"]["losses"]:
        optimizer.zero_grad()
        loss = model(input_ids=tokens, labels=tokens, use_cache=False).loss
        assert loss.item() == pytest.approx(expected, rel=1e-3)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
