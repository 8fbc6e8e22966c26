kind: launcher
written_for: Open MPI 4.1 and MPICH 4.0
checked: run
partials:
  locate: |-
    {{#multi_node}}
    NODE_RANK=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
    {{/multi_node}}
files:
  mpirun.sh:
    text: |
      #!/usr/bin/env bash
      # Written by meshplan for {{launcher_version}}.
      # Starts one process on each node, which starts that node's ranks. Further arguments go to mpirun.
      set -euo pipefail
      if [[ $(mpirun --version) == *"Open MPI"* ]]; then
        placement=(--map-by node --bind-to none)
      else
        placement=(-ppn 1)
      fi
      exec mpirun -np {{nodes}} "${placement[@]}" "$@" \
        env MASTER_ADDR="${MASTER_ADDR:-$(hostname)}" MASTER_PORT="${MASTER_PORT:-29500}" bash {{path.launch.sh}}
command: bash {{path.mpirun.sh}}
notes:
  - when: nodes>1
    text: Start it on the first of the nodes, and add --hostfile or -host for them all. Every node has to see this folder.
