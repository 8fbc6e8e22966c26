kind: launcher
written_for: the Databricks CLI's AI Runtime of August 2026
checked: from-docs
uses: shipped
limits: {cluster.node: GPU_8xH100}  # for a job that leaves it open
values:
  accelerator: {of: gpu, h100-sxm: H100, a10: A10, a10g: A10}
refuses:
  - {when: "!accelerator", reason: has only H100 and A10 GPUs}
  - {when: accelerator=A10 gpus_per_node>1, reason: "has one A10 a node, as in GPU_1xA10"}
  - {when: "accelerator=H100 gpus>1 !gpus_per_node=8", reason: "has one H100, or nodes of 8 as in GPU_8xH100"}
partials:
  locate: ""
shell_commands:
  shipped_command: cd "$CODE_SOURCE_PATH" && bash {{path.launch.sh}}
files:
  workload.yaml:
    text: |
      # Written by meshplan for {{launcher_version}}.
      experiment_name: {{slug}}
      compute:
        accelerator_type: GPU_{{gpus_per_node}}x{{accelerator}}
        num_accelerators: {{gpus}}
      environment:
        dependencies:
          {{#packages}}
          - {{value}}
          {{/packages}}
      code_source:
        root_path: {{way_back}}
      max_retries: 0  # a run that is out of memory would be paid for again
      {{#has_time_limit}}timeout_minutes: {{minutes}}{{/has_time_limit}}
      command: {{shipped_command}}
command: databricks air run -f {{path.workload.yaml}}
