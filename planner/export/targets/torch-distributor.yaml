kind: launcher
written_for: pyspark 4.3.0
checked: run
uses: in-process
conditions:
  one_node: "!nodes>1"
files:
  launch_spark.py:
    text: |
      # Written by meshplan for {{launcher_version}}.
      import os

      from pyspark.ml.torch.distributor import TorchDistributor
      from pyspark.sql import SparkSession

      {{>working_folder}}
      {{>settings}}


      {{>train}}


      if __name__ == "__main__":
          spark = SparkSession.builder.getOrCreate()
          distributor = TorchDistributor(num_processes={{gpus}}, local_mode={{bool.one_node}}, use_gpu={{bool.on_gpus}})
          # On a driver with too few GPUs it would only warn, and train with a smaller batch.
          if distributor.num_processes != {{gpus}}:
              raise RuntimeError(f"the plan is for {{gpus}} GPUs, and the driver has {distributor.num_processes}")
          distributor.run(train)
command: python3 {{path.launch_spark.py}}
notes:
  - when: nodes>1
    text: It needs {{nodes}} workers beside the driver, with spark.task.resource.gpu.amount set to 1.
  - when: "!nodes>1"
    text: It trains on the Spark driver.
