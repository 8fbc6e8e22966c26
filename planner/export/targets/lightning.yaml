kind: trainer
written_for: Lightning 2.6.6
checked: run
frameworks: [pytorch]
uses: [own-script, pytorch-collectives]
runs:
  - {with: [], recompute: [none, full], precisions: [fp32, tf32, fp16-mixed, bf16-mixed, fp16, bf16]}
  - {when: "precision=fp16,bf16", strategies: [ddp, fsdp, hsdp]}
  - {when: cpu, strategies: [ddp]}  # its other strategies refuse CPUs
prefers: {layout.tables: replicated}
refuses:
  - {when: "!tables=replicated", reason: does not shard embedding tables}
spells:
  lightning_precision:
    {of: precision, bf16-mixed: bf16-mixed, fp16-mixed: 16-mixed, bf16: bf16-true, fp16: 16-true, else: 32-true}
packages: |
  - lightning==2.6.6
  {{#zero_stage}}- deepspeed==0.20.3{{/}}
program: |
  - {{script}}
files:
  meshplan_lightning.py:
    text: |
      {{>heading}}
      """The plan as arguments of Lightning's Trainer.

          import meshplan_lightning as plan
          trainer = lightning.Trainer(**plan.trainer_arguments({YourLayer}))
          trainer.fit(module, DataLoader(data, batch_size=plan.MICRO_BATCH))
      """

      import os
      from typing import Any

      import torch
      from lightning.pytorch import strategies
      {{#fsdp}}from torch.distributed.fsdp import MixedPrecision{{/}}

      MICRO_BATCH = {{micro_batch}}
      SEQ_LEN = {{seq_len}}
      CHECKPOINT_LAYERS = {{?recompute=full !fsdp}}  # if so, the module has to do it itself


      def trainer_arguments(layers: set[type[torch.nn.Module]]) -> dict[str, Any]:
          """`layers` are the classes of the model's repeated blocks."""
          torch.backends.cuda.matmul.allow_tf32 = {{?precision=tf32}}
          {{#strategy=ddp}}strategy = strategies.DDPStrategy(){{/}}
          {{#fsdp}}
          strategy = strategies.FSDPStrategy(
              sharding_strategy="{{#strategy=fsdp}}FULL_SHARD{{/}}{{#strategy=hsdp}}HYBRID_SHARD{{/}}",
              {{#strategy=hsdp}}device_mesh=({{dp_replicate}}, {{dp_shard}}),{{/}}
              auto_wrap_policy=layers,
              activation_checkpointing_policy={{#recompute=full}}layers{{/}}{{^recompute=full}}None{{/}},
              cpu_offload={{?offload=all}},
              mixed_precision=MixedPrecision(param_dtype=torch.{{compute_dtype}}, reduce_dtype=torch.{{reduce_dtype}}),
              state_dict_type="sharded",
          )
          {{/}}
          {{#zero_stage}}
          strategy = strategies.DeepSpeedStrategy(
              stage={{zero_stage}},
              offload_optimizer={{?!offload=none}},
              offload_parameters={{?offload=all}},
              pin_memory=True,
              overlap_comm={{?overlap}},
              reduce_bucket_size={{#bucket}}{{bucket}}{{/}}{{^bucket}}{{hidden_squared}}{{/}},
              sub_group_size=1_000_000_000,
              logging_batch_size_per_gpu=MICRO_BATCH,
          )
          {{/}}
          # Spark makes a node of every process.
          devices = int(os.environ.get("LOCAL_WORLD_SIZE", {{gpus_per_node}}))
          return {
              "accelerator": "{{#cpu}}cpu{{/}}{{^cpu}}gpu{{/}}",
              "devices": devices,
              "num_nodes": {{gpus}} // devices,
              "strategy": strategy,
              "precision": "{{lightning_precision}}",
              "accumulate_grad_batches": {{accumulation}},
              {{#steps}}"max_steps": {{steps}},{{/}}
          }
notes:
  - text: "{{script}} applies the plan with `import meshplan_lightning`, whose first lines show how."
  - when: recompute=full !fsdp
    text: "{{script}} has to checkpoint every layer: only Lightning's FSDP strategy does that itself."
  - when: zero_stage !offload=none
    text: With offload, configure_optimizers has to return DeepSpeedCPUAdam.
  - when: fsdp
    text: Lightning's FSDPStrategy is the first FSDP, and the forecast is for FSDP2.
