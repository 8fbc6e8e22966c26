starts: nodes
conditions:
  is_torchrun: launcher=torchrun
partials:
  locate: |-
    {{#needs_node_rank}}
    : "${NODE_RANK:?is the number of this node, from 0}" "${MASTER_ADDR:?is the address of node 0}"
    {{/needs_node_rank}}
files:
  launch.sh:
    text: |
      #!/usr/bin/env bash
      {{>heading}}
      # Starts the processes of one node{{#is_torchrun}}, for {{launcher_version}}{{/is_torchrun}}. Further arguments go to the program.
      {{#warnings}}
      # Note: {{name}}
      {{/warnings}}
      set -euo pipefail
      cd -- "$(dirname -- "$0")"
      cd {{way_back}}

      {{#env}}
      export {{name}}={{value}}
      {{/env}}
      export PYTHONPATH={{folder}}"${PYTHONPATH:+:$PYTHONPATH}"

      {{>locate}}
      {{#trainer_starts}}
      {{>own_start}}
      {{/trainer_starts}}
      {{^trainer_starts}}
      exec torchrun --nnodes {{nodes}} --nproc-per-node {{gpus_per_node}} \
        {{^multi_node}}--standalone --local-addr 127.0.0.1 \{{/multi_node}}
        {{#multi_node}}--node-rank "$NODE_RANK" --master-addr "$MASTER_ADDR" --master-port "${MASTER_PORT:-29500}" \{{/multi_node}}
      {{/trainer_starts}}
      {{#program}}
        {{value}} \
      {{/program}}
        "$@"
command: "{{#needs_node_rank}}NODE_RANK=0 MASTER_ADDR=HOST {{/needs_node_rank}}bash {{path.launch.sh}}"
notes:
  - when: needs_node_rank launcher=by-hand,torchrun
    message: note_run_on_each_node
    arguments: ["{{nodes}}"]
