kind: trainer
written_for: PyTorch 2.11.0
checked: run
frameworks: [pytorch]
usual_for: pytorch
uses: own-script
honours: [training.fused_kernels, stack.optimizer_impl]
runs:
  - {strategies: [ddp, fsdp, hsdp], with: [], recompute: [none, full],
     precisions: [fp32, tf32, fp16-mixed, bf16-mixed, fp16, bf16]}
prefers: {layout.tables: replicated}
conditions:
  imports_hooks: "!fsdp !usual_reduce_dtype"
  reduces_in_16_bits: "!usual_reduce_dtype !reduce_dtype=float32"
refuses:
  - {when: "!tables=replicated", reason: does not shard embedding tables}
packages: |
  - torch==2.11.0
program: |
  - {{script}}
files:
  meshplan_pytorch.py:
    text: |
      {{>heading}}
      """The plan for a training loop of your own.

          import meshplan_pytorch as plan
          device = plan.start()
          model = plan.prepare(model, model.layers, device)  # before the optimizer is made
          for i in range(plan.ACCUMULATION):
              with plan.micro_step(model, i, device):
                  loss = ...  # of plan.MICRO_BATCH samples
                  (loss / plan.ACCUMULATION).backward()
          optimizer.step()
      """

      import contextlib
      import os
      from collections.abc import Iterable, Iterator

      import torch
      import torch.distributed as dist
      {{#recompute.full}}from torch.distributed._composable import checkpoint{{/recompute.full}}
      {{#fsdp}}from torch.distributed.device_mesh import init_device_mesh{{/fsdp}}
      {{#fsdp}}from torch.distributed.fsdp import {{#offload.all}}CPUOffloadPolicy, {{/offload.all}}MixedPrecisionPolicy, fully_shard{{/fsdp}}
      {{#imports_hooks}}from torch.distributed.algorithms.ddp_comm_hooks import default_hooks{{/imports_hooks}}

      MICRO_BATCH = {{micro_batch}}
      ACCUMULATION = {{accumulation}}
      SEQ_LEN = {{seq_len}}


      def start() -> torch.device:
          {{#cpu}}device = torch.device("cpu"){{/cpu}}
          {{^cpu}}
          device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
          torch.cuda.set_device(device)
          torch.backends.cuda.matmul.allow_tf32 = {{bool.precision.tf32}}
          {{/cpu}}
          if not dist.is_initialized():
              dist.init_process_group({{#cpu}}"gloo"{{/cpu}}{{^cpu}}"cuda:nccl,cpu:gloo"{{/cpu}})
          if dist.get_world_size() != {{gpus}}:
              raise RuntimeError(f"the plan is for {{gpus}} processes, not {os.environ['WORLD_SIZE']}")
          return device


      def prepare(model: torch.nn.Module, layers: Iterable[torch.nn.Module], device: torch.device) -> torch.nn.Module:
          """`layers` are the repeated blocks of the model, each a unit of sharding and recomputation."""
          {{#method.full}}model.to(torch.{{weights_dtype}}){{/method.full}}
          layers = list(layers)
          {{#recompute.full}}
          for layer in layers:
              checkpoint(layer)
          {{/recompute.full}}
          {{#fused_kernels}}
          for layer in layers:
              layer.compile()
          {{/fused_kernels}}
          {{#fsdp}}
          {{#strategy.fsdp}}mesh = init_device_mesh(device.type, ({{gpus}},)){{/strategy.fsdp}}
          {{#strategy.hsdp}}mesh = init_device_mesh(device.type, ({{dp_replicate}}, {{dp_shard}}), mesh_dim_names=("replicate", "shard")){{/strategy.hsdp}}
          policy = MixedPrecisionPolicy(param_dtype=torch.{{compute_dtype}}, reduce_dtype=torch.{{reduce_dtype}})
          for module in [*layers, model]:
              fully_shard(module, mesh=mesh, mp_policy=policy{{#offload.all}}, offload_policy=CPUOffloadPolicy(){{/offload.all}})
          return model
          {{/fsdp}}
          {{^fsdp}}
          model = torch.nn.parallel.DistributedDataParallel(model.to(device))
          {{#reduces_in_16_bits}}model.register_comm_hook(None, default_hooks.{{#reduce_dtype.float16}}fp16{{/reduce_dtype.float16}}{{#reduce_dtype.bfloat16}}bf16{{/reduce_dtype.bfloat16}}_compress_hook){{/reduces_in_16_bits}}
          return model
          {{/fsdp}}


      @contextlib.contextmanager
      def micro_step(model: torch.nn.Module, index: int, device: torch.device) -> Iterator[None]:
          """Around the forward and backward passes of one micro-batch."""
          {{#fsdp}}
          {{#strategy.hsdp}}model.set_requires_all_reduce(index == ACCUMULATION - 1){{/strategy.hsdp}}
          yield
          {{/fsdp}}
          {{^fsdp}}
          with contextlib.nullcontext() if index == ACCUMULATION - 1 else model.no_sync():
              {{#mixed}}with torch.autocast(device.type, torch.{{compute_dtype}}):{{/mixed}}
              {{#mixed}}    yield{{/mixed}}
              {{^mixed}}yield{{/mixed}}
          {{/fsdp}}
notes:
  - {when: fused_optimizer optimizer=adamw !cpu, text: "The forecast is for torch.optim.AdamW with fused=True."}
  - text: "{{script}} applies the plan with `import meshplan_pytorch`, whose first lines show how."
  - when: compute_dtype=float16
    text: "{{script}} has to scale the loss, as fp16 needs."
  - when: "!overlap"
    text: PyTorch always overlaps communication, so the run will differ from the forecast.
