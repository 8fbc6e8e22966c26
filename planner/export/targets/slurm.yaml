kind: launcher
written_for: Slurm 22.05
checked: run
partials:
  locate: |-
    {{#multi_node}}
    NODE_HOSTS=$(scontrol show hostnames "$SLURM_JOB_NODELIST")
    MASTER_ADDR=${NODE_HOSTS%%$'\n'*}
    NODE_RANK=$SLURM_NODEID
    {{/multi_node}}
    # Jobs that share a node get ports of their own.
    export MASTER_PORT=${MASTER_PORT:-$((20000 + ${SLURM_JOB_ID:-9500} % 10000))}
files:
  job.sbatch:
    text: |
      #!/usr/bin/env bash
      # Written by meshplan for {{launcher_version}}.
      #SBATCH --job-name={{slug}}
      #SBATCH --nodes={{nodes}}
      #SBATCH --ntasks-per-node=1
      {{^cpu}}#SBATCH --gres=gpu:{{gpus_per_node}}{{/cpu}}
      {{#whole_nodes}}#SBATCH --exclusive{{/whole_nodes}}
      {{#whole_nodes}}#SBATCH --mem=0{{/whole_nodes}}
      {{^whole_nodes}}#SBATCH --cpus-per-task={{vcpus}}{{/whole_nodes}}
      {{^whole_nodes}}#SBATCH --mem={{host_share_gib}}G{{/whole_nodes}}
      {{#has_time_limit}}#SBATCH --time={{minutes}}{{/has_time_limit}}
      set -euo pipefail
      exec srun --kill-on-bad-exit=1 --cpus-per-task="$SLURM_CPUS_ON_NODE" bash {{path.launch.sh}} "$@"
command: sbatch {{path.job.sbatch}}
notes:
  - text: Every node has to see this folder. Give sbatch any --partition and --account that your cluster needs.
