starts: nodes
partials:
  locate: |
    {{#nodes>1}}
    : "${NODE_RANK:?is the number of this node, from 0}" "${MASTER_ADDR:?is the address of node 0}"
    {{/}}
files:
  launch.sh:
    text: |
      #!/usr/bin/env bash
      {{>heading}}
      # Starts the processes of one node{{#launcher=torchrun}}, for {{launcher_version}}{{/}}. Further arguments go to the program.
      set -euo pipefail
      cd -- "$(dirname -- "$0")"
      cd {{way_back}}

      {{#env}}
      export {{name}}={{value}}
      {{/}}
      export PYTHONPATH={{folder}}"${PYTHONPATH:+:$PYTHONPATH}"

      {{>locate}}
      {{#trainer_starts}}
      {{>own_start}}
      {{/}}
      {{^trainer_starts}}
      exec torchrun --nnodes {{nodes}} --nproc-per-node {{gpus_per_node}} \
        {{^nodes>1}}--standalone --local-addr 127.0.0.1 \{{/}}
        {{#nodes>1}}--node-rank "$NODE_RANK" --master-addr "$MASTER_ADDR" --master-port "${MASTER_PORT:-29500}" \{{/}}
      {{/}}
      {{#program}}
        {{value}} \
      {{/}}
        "$@"
command: "{{#nodes>1}}NODE_RANK=0 MASTER_ADDR=HOST {{/}}bash {{path.launch.sh}}"
notes:
  - when: nodes>1 launcher=by-hand,torchrun
    text: Run the command on each of the {{nodes}} nodes, with its own NODE_RANK, and the address of node 0 for HOST.
