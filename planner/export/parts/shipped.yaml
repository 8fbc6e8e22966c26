# For launchers that copy the working folder to machines that have nothing installed.
refuses:
  - {when: cpu, reason: "rents GPUs, and the job's cluster has none"}
notes:
  - when: "!portable"
    text: Only the working folder is sent to the machines. Export again into a folder inside it.
