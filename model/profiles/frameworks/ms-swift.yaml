extends: llamafactory
covers: ms-swift 4.6.0, without Megatron-SWIFT
tasks: [dpo, reward, distill, grpo]  # arguments/rlhf_args.py: rlhf_type
engine_share: 0.9  # rlhf_trainers/args_mixin.py, where sleep_level is 0
only_pads_pairs: false
keeps_pair_logits: false
