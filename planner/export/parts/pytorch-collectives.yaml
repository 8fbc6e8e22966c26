# For trainers that leave DDP and FSDP as PyTorch sets them up.
cannot:
  - {when: shards_cut_context, reason: needs cp to divide the shard group}
notes:
  - when: "!zero !usual_reduce_dtype"
    text: "{{trainer}} has no setting for this reduce_dtype, so the run will differ from the forecast."
  - when: "!zero !overlap"
    text: "{{trainer}} always overlaps communication, so the run will differ from the forecast."
