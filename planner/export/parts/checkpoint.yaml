# For trainers that load a language model and a data set by name.
refuses:
  - {when: "!causal_lm", reason: trains causal language models only}
notes:
  - when: "!pretrained"
    text: The job's model has no weights to load. Replace YOUR_MODEL in the files, or give --pretrained.
  - when: "!data"
    text: Replace YOUR_DATASET in the files, or give --data.
