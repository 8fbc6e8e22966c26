extends: transformers
timed_in_runs: true
covers: LLaMA-Factory 0.9.5
tasks: [dpo, reward]  # hparams/finetuning_args.py: stage
autocast: true
skips_kbit_upcast: true  # model/model_utils/checkpointing.py: upcast_layernorm is off
narrows_reference: true  # model/adapter.py raises only what trains to fp32
only_pads_pairs: true  # hiyouga/LlamaFactory#6686
fused_experts: true  # transformers 5
keeps_pair_logits: true  # train/trainer_utils.py: get_batch_logps
# Fitted to the reference runs, with those of trl.
pointwise_efficiency: 0.884
