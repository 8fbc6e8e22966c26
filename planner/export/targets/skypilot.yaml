kind: launcher
written_for: SkyPilot 0.14.1
checked: parsed
uses: shipped
values:
  accelerator:
    {of: gpu, a10: A10, a10g: A10G, a40: A40, a100-pcie-40gb: A100, a100-sxm-40gb: A100, a100-pcie-80gb: A100-80GB,
     a100-sxm-80gb: A100-80GB, b200: B200, h100-nvl: H100, h100-pcie: H100, h100-sxm: H100, h200-sxm: H200, l4: L4, l40s: L40S,
     mi300x: MI300X, rtx-3090: RTX3090, rtx-4090: RTX4090, rtx-a6000: A6000, t4: T4, v100-sxm-16gb: V100,
     v100-sxm-32gb: V100-32GB}
  infra: {of: provider, aws: aws, gcp: gcp, azure: azure, lambda: lambda}
conditions:
  whole_instances: infra whole_nodes
  fast_network: nodes>1 !network=ethernet
refuses:
  - {when: "!accelerator", reason: has no name for this GPU}
partials:
  locate: |-
    {{#multi_node}}
    NODE_HOSTS=$SKYPILOT_NODE_IPS
    MASTER_ADDR=${NODE_HOSTS%%$'\n'*}
    NODE_RANK=$SKYPILOT_NODE_RANK
    {{/multi_node}}
shell_commands:
  node_command: bash {{path.launch.sh}}
files:
  skypilot.yaml:
    text: |
      # Written by meshplan for {{launcher_version}}.
      name: {{slug}}
      workdir: .
      num_nodes: {{nodes}}
      resources:
        {{#infra}}infra: {{infra}}{{/infra}}
        {{#whole_instances}}instance_type: {{node}}{{/whole_instances}}
        accelerators: "{{accelerator}}:{{gpus_per_node}}"
        {{^whole_instances}}memory: "{{host_gib}}+"{{/whole_instances}}
        use_spot: {{bool.spot}}
        {{#fast_network}}network_tier: best{{/fast_network}}
      setup: |
        pip install{{#packages}} {{value}}{{/packages}}
      run: {{node_command}}
command: sky launch --cluster {{slug}} {{path.skypilot.yaml}}
notes:
  - text: The machines are billed until `sky down {{slug}}`. Add your script's own packages to the setup.
