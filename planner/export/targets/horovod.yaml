kind: launcher
written_for: HorovodRunner of Databricks Runtime 15.4 LTS ML
checked: from-docs
deprecated: true
uses: in-process
trainer: pytorch  # the script does its own all-reduce, and this framework's DDP forecasts it
runs:
  - strategies: [ddp]
files:
  launch_horovod.py:
    text: |
      # Written by meshplan for {{launcher_version}}. HorovodRunner is deprecated.
      import os

      from sparkdl import HorovodRunner

      {{>working_folder}}
      {{>settings}}


      {{>train}}


      # A negative count is that many processes on the driver.
      HorovodRunner(np={{^multi_node}}-{{/multi_node}}{{gpus}}).run(train)
command: python3 {{path.launch_horovod.py}}
notes:
  - text: HorovodRunner is deprecated, and absent after Databricks Runtime 15.4 LTS ML. torch-distributor replaces it.
  - text: "{{script}} has to call hvd.init() and wrap its optimizer, with backward_passes_per_step={{accumulation}}."
