kind: trainer
written_for: TensorFlow 2.22.0
checked: run
frameworks: [pytorch]
uses: own-script
runs:
  - {strategies: [ddp], recompute: [none], methods: [full], precisions: [fp32, tf32, fp16-mixed, bf16-mixed]}
prefers: {layout.tables: replicated}
values:
  keras_policy: {of: precision, bf16-mixed: mixed_bfloat16, fp16-mixed: mixed_float16, else: float32}
conditions:
  allows_tf32: "!precision=fp32"
refuses:
  - {when: "!tables=replicated", reason: replicates every variable}
  - {when: "!trainer_starts", reason: "needs one process a node, as slurm, skypilot or no launcher starts it"}
  - {when: "nodes>1 !launcher=by-hand,slurm,skypilot", reason: "needs every node's address, as slurm and skypilot give"}
packages: |
  - "tensorflow[and-cuda]==2.22.0"
program: |
  - {{script}}
partials:
  own_start: |-
    {{#multi_node}}export NODE_RANK NODE_HOSTS="${NODE_HOSTS:?is the addresses of all nodes in order, apart by spaces}"{{/multi_node}}
    exec python3 \
files:
  meshplan_tensorflow.py:
    text: |
      {{>heading}}
      """The plan as a tf.distribute strategy.

          import meshplan_tensorflow as plan
          strategy = plan.strategy()  # before any other use of TensorFlow
          with strategy.scope():
              model, optimizer = ...
          step = plan.train_step(strategy, model, optimizer, loss)
          batches = iter(strategy.experimental_distribute_dataset(data.batch(plan.BATCH).repeat()))
          for _ in range(steps):
              step(batches)

      Keras's own gradient accumulation does not work under a strategy, so `fit` would do only for one micro-batch.
      """

      {{#multi_node}}import json{{/multi_node}}
      {{#multi_node}}import os{{/multi_node}}
      import keras
      import tensorflow as tf

      MICRO_BATCH = {{micro_batch}}
      BATCH = {{gpus}} * MICRO_BATCH  # the strategy splits it among the replicas
      ACCUMULATION_STEPS = {{accumulation}}


      def strategy() -> tf.distribute.Strategy:
          {{#cpu}}
          cpu = tf.config.list_physical_devices("CPU")[0]
          tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * {{gpus_per_node}})
          {{/cpu}}
          tf.config.experimental.enable_tensor_float_32_execution({{bool.allows_tf32}})
          keras.mixed_precision.set_global_policy("{{keras_policy}}")
          {{#multi_node}}
          port = os.environ.get("MASTER_PORT", "29500")
          workers = [f"{host}:{port}" for host in os.environ["NODE_HOSTS"].split()]
          task = {"type": "worker", "index": int(os.environ["NODE_RANK"])}
          os.environ["TF_CONFIG"] = json.dumps({"cluster": {"worker": workers}, "task": task})
          return tf.distribute.MultiWorkerMirroredStrategy()
          {{/multi_node}}
          {{^multi_node}}
          return tf.distribute.MirroredStrategy([f"{{#cpu}}CPU{{/cpu}}{{^cpu}}GPU{{/cpu}}:{i}" for i in range({{gpus}})])
          {{/multi_node}}


      def train_step(strategy, model, optimizer, loss):
          """One optimizer step on an iterator of (inputs, labels). `loss(labels, outputs)` is a mean over its batch."""
          with strategy.scope():
              optimizer.build(model.trainable_variables)
              own = dict(trainable=False, synchronization=tf.VariableSynchronization.ON_READ)
              sums = [tf.Variable(tf.zeros(each.shape), **own) for each in model.trainable_variables]

          def accumulate(inputs, labels):
              with tf.GradientTape() as tape:
                  share = loss(labels, model(inputs, training=True)) / ({{gpus}} * ACCUMULATION_STEPS)
                  scaled = optimizer.scale_loss(share)
              for total, gradient in zip(sums, tape.gradient(scaled, model.trainable_variables)):
                  total.assign_add(tf.convert_to_tensor(gradient))

          def update():
              optimizer.apply([total.read_value() for total in sums], model.trainable_variables)
              for total in sums:
                  total.assign(tf.zeros_like(total))

          @tf.function
          def step(batches):
              for _ in tf.range(ACCUMULATION_STEPS):
                  strategy.run(accumulate, next(batches))
              strategy.run(update)

          return step
notes:
  - text: "{{script}} applies the plan with `import meshplan_tensorflow`, whose first lines show how."
  - text: The forecast is for PyTorch's DDP, which replicates in the same way. TensorFlow's kernels are not modelled.
  - when: nodes>1 launcher=by-hand
    text: Also set NODE_HOSTS to the addresses of all nodes, in order.
