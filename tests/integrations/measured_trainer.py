"""IBM's fms-acceleration benchmark as a Trainer script: takes the job of one of its rows, as JSON."""

import json
import sys
import tempfile

import peft
import torch
import transformers

job = json.loads(sys.argv[1])
shape, training, layout = job["model"], job["training"], job["layout"]
method, is_sharded = training["method"], layout["strategy"] == "fsdp"
arguments = transformers.TrainingArguments(
    output_dir=tempfile.gettempdir(),
    per_device_train_batch_size=layout["micro_batch"],
    max_steps=10,
    optim="adamw_torch",
    gradient_checkpointing=True,
    gradient_checkpointing_kwargs={"use_reentrant": True},
    bf16=method == "qlora" or training["fused_loss"],
    save_strategy="no",
    **({"fsdp": True, "fsdp_config": {"version": 1, "use_orig_params": False}} if is_sharded else {}),
)

sizes = {"vocab_size": shape["vocab"], "tie_word_embeddings": shape["tied_embeddings"], "use_cache": False}
if shape["positions"] == "learned":
    config = transformers.GPTBigCodeConfig(
        n_embd=shape["hidden"], n_layer=shape["layers"], n_head=shape["heads"], n_positions=2048, **sizes
    )
else:
    sizes |= {
        "hidden_size": shape["hidden"],
        "num_hidden_layers": shape["layers"],
        "num_attention_heads": shape["heads"],
        "num_key_value_heads": shape["kv_heads"],
        "intermediate_size": shape["ffn"],
    }
    # No sequence is longer than Mistral's window, so it is a Llama.
    config = (transformers.MixtralConfig if shape.get("experts") else transformers.LlamaConfig)(**sizes)
if training["fused_loss"]:
    from liger_kernel.transformers import apply_liger_kernel_to_llama

    apply_liger_kernel_to_llama(swiglu=False)

folder = tempfile.TemporaryDirectory()
config.save_pretrained(folder.name)
nf4 = transformers.BitsAndBytesConfig(
    load_in_4bit=True,
    bnb_4bit_quant_type="nf4",
    bnb_4bit_compute_dtype=torch.bfloat16,
    bnb_4bit_quant_storage=torch.bfloat16,
)
options = {"quantization_config": nf4} if method == "qlora" else {}
model = transformers.AutoModelForCausalLM.from_pretrained(folder.name, dtype=torch.bfloat16, **options)


def loss_of_the_time(logits, labels, vocab_size, **_):
    """Until version 4.48, transformers shifted a copy of the logits and not the labels."""
    logits = logits.float()
    shifted = logits[..., :-1, :].contiguous()
    return torch.nn.functional.cross_entropy(shifted.view(-1, vocab_size), labels[..., 1:].reshape(-1))


model.loss_function = loss_of_the_time
if method != "full":
    if method == "qlora" and not is_sharded:
        peft.prepare_model_for_kbit_training(model)  # As TRL's trainer did.
    model.enable_input_require_grads()
    targets = [f"{name}_proj" for name in training["lora"]["targets"]]
    lora = peft.LoraConfig(r=training["lora"]["rank"], target_modules=targets, lora_dropout=0.1, task_type="CAUSAL_LM")
    model = peft.get_peft_model(model, lora)

rows = torch.randint(shape["vocab"], (10 * training["global_batch"], training["seq_len"]))
transformers.Trainer(model, arguments, train_dataset=[{"input_ids": row, "labels": row} for row in rows]).train()
