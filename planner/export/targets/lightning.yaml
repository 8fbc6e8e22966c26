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
conditions:
  offloads: "!offload=none"
  has_bucket: bucket>0
refuses:
  - {when: "!tables=replicated", reason: does not shard embedding tables}
values:
  default_bucket: hidden * hidden
  lightning_precision:
    {of: precision, bf16-mixed: bf16-mixed, fp16-mixed: 16-mixed, bf16: bf16-true, fp16: 16-true, else: 32-true}
packages: |
  - lightning==2.6.6
  {{#zero}}- deepspeed==0.20.3{{/zero}}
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
      {{#fsdp}}from torch.distributed.fsdp import MixedPrecision{{/fsdp}}

      MICRO_BATCH = {{micro_batch}}
      SEQ_LEN = {{seq_len}}
      CHECKPOINT_LAYERS = {{bool.model_checkpoints}}  # if so, the module has to do it itself


      def trainer_arguments(layers: set[type[torch.nn.Module]]) -> dict[str, Any]:
          """`layers` are the classes of the model's repeated blocks."""
          torch.backends.cuda.matmul.allow_tf32 = {{bool.precision.tf32}}
          {{#strategy.ddp}}strategy = strategies.DDPStrategy(){{/strategy.ddp}}
          {{#fsdp}}
          strategy = strategies.FSDPStrategy(
              sharding_strategy="{{#strategy.fsdp}}FULL_SHARD{{/strategy.fsdp}}{{#strategy.hsdp}}HYBRID_SHARD{{/strategy.hsdp}}",
              {{#strategy.hsdp}}device_mesh=({{dp_replicate}}, {{dp_shard}}),{{/strategy.hsdp}}
              auto_wrap_policy=layers,
              activation_checkpointing_policy={{#recompute.full}}layers{{/recompute.full}}{{^recompute.full}}None{{/recompute.full}},
              cpu_offload={{bool.offload.all}},
              mixed_precision=MixedPrecision(param_dtype=torch.{{compute_dtype}}, reduce_dtype=torch.{{reduce_dtype}}),
              state_dict_type="sharded",
          )
          {{/fsdp}}
          {{#zero}}
          strategy = strategies.DeepSpeedStrategy(
              stage={{zero_stage}},
              offload_optimizer={{bool.offloads}},
              offload_parameters={{bool.offload.all}},
              pin_memory=True,
              overlap_comm={{bool.overlap}},
              reduce_bucket_size={{#has_bucket}}{{bucket}}{{/has_bucket}}{{^has_bucket}}{{default_bucket}}{{/has_bucket}},
              sub_group_size=1_000_000_000,
              logging_batch_size_per_gpu=MICRO_BATCH,
          )
          {{/zero}}
          # Spark makes a node of every process.
          devices = int(os.environ.get("LOCAL_WORLD_SIZE", {{gpus_per_node}}))
          return {
              "accelerator": "{{#cpu}}cpu{{/cpu}}{{^cpu}}gpu{{/cpu}}",
              "devices": devices,
              "num_nodes": {{gpus}} // devices,
              "strategy": strategy,
              "precision": "{{lightning_precision}}",
              "accumulate_grad_batches": {{accumulation}},
              {{#has_steps}}"max_steps": {{steps}},{{/has_steps}}
          }
notes:
  - text: "{{script}} applies the plan with `import meshplan_lightning`, whose first lines show how."
  - when: recompute=full !fsdp
    text: "{{script}} has to checkpoint every layer: only Lightning's FSDP strategy does that itself."
  - when: zero !offload=none
    text: With offload, configure_optimizers has to return DeepSpeedCPUAdam.
  - when: fsdp
    text: Lightning's FSDPStrategy is the first FSDP, and the forecast is for FSDP2.
