kind: launcher
written_for: serverless_gpu of Databricks environment 5
checked: from-docs
uses: in-process
limits: {cluster.node: GPU_8xH100, cluster.nodes: 1}  # for a job that leaves them open
values:
  accelerator: {of: gpu, h100-sxm: H100, a10: A10, a10g: A10}
refuses:
  - {when: nodes>1, reason: "runs on one node, as @distributed does"}
  - {when: "!accelerator", reason: has only H100 and A10 GPUs}
  - {when: accelerator=A10 gpus>1, reason: has one A10 a node}
files:
  notebook.py:
    text: |
      # Databricks notebook source
      # MAGIC %pip install{{#packages}} {{value}}{{/packages}}

      # COMMAND ----------

      # Written by meshplan for {{launcher_version}}.
      import os

      from serverless_gpu import distributed

      {{>working_folder}}
      {{>settings}}


      @distributed(gpus={{gpus}}, gpu_type="{{accelerator}}", timeout=None)
      {{>train}}


      train.distributed()
command: databricks sync . /Workspace/Shared/{{slug}}
notes:
  - text: After that command, open {{path.notebook.py}} there, attach it to serverless {{accelerator}} GPUs, and run it.
