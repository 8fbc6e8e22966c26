kind: trainer
written_for: Lightning 2.6.6
checked: run
frameworks: [pytorch]
uses: [own-script, pytorch-collectives]
runs:
  - {with: [], recompute: [none, full], precisions: [fp32, tf32, fp16-mixed, bf16-mixed, fp16, bf16]}
  - {when: "precision=fp16,bf16", strategies: [ddp, fsdp, hsdp]}
  - {when: precision=fp16-mixed, strategies: [ddp, zero1, zero2, zero3]}  # ModelParallelStrategy scales no loss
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
      {{#fsdp}}
      from torch.distributed import fsdp
      from torch.distributed._composable import checkpoint
      from torch.distributed.device_mesh import init_device_mesh
      {{/fsdp}}

      MICRO_BATCH = {{micro_batch}}
      SEQ_LEN = {{seq_len}}
      CHECKPOINT_LAYERS = {{bool.model_checkpoints}}  # if so, the module has to do it itself


      {{#fsdp}}
      class FullyShard(strategies.ModelParallelStrategy):
          """FSDP2. Lightning's FSDPStrategy is the first FSDP, which keeps whole gradients while it accumulates."""

          def __init__(self, layers: set[type[torch.nn.Module]]) -> None:
              super().__init__(data_parallel_size={{gpus}}, tensor_parallel_size=1)
              self.layers = tuple(layers)

          def connect(self, model: Any) -> None:
              build = model.configure_model

              def configure_model() -> None:
                  build()
                  if not isinstance(model, fsdp.FSDPModule):
                      self.shard(model)

              model.configure_model = configure_model
              super().connect(model)

          def shard(self, model: torch.nn.Module) -> None:
              {{#strategy.fsdp}}mesh = init_device_mesh("cuda", ({{gpus}},)){{/strategy.fsdp}}
              {{#strategy.hsdp}}mesh = init_device_mesh("cuda", ({{dp_replicate}}, {{dp_shard}}), mesh_dim_names=("replicate", "shard")){{/strategy.hsdp}}
              policy = fsdp.MixedPrecisionPolicy(param_dtype=torch.{{compute_dtype}}, reduce_dtype=torch.{{reduce_dtype}})
              blocks = [module for module in model.modules() if isinstance(module, self.layers)]
              {{#recompute.full}}
              for block in blocks:
                  checkpoint(block)
              {{/recompute.full}}
              for module in [*reversed(blocks), model]:
                  fsdp.fully_shard(module, mesh=mesh, mp_policy=policy{{#offload.all}}, offload_policy=fsdp.CPUOffloadPolicy(){{/offload.all}})
              for step in ("training_step", "validation_step", "test_step", "predict_step"):
                  fsdp.register_fsdp_forward_method(model, step)


      {{/fsdp}}
      def trainer_arguments(layers: set[type[torch.nn.Module]]) -> dict[str, Any]:
          """`layers` are the classes of the model's repeated blocks."""
          torch.backends.cuda.matmul.allow_tf32 = {{bool.precision.tf32}}
          {{#strategy.ddp}}strategy = strategies.DDPStrategy(){{/strategy.ddp}}
          {{#fsdp}}strategy = FullyShard(layers){{/fsdp}}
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
