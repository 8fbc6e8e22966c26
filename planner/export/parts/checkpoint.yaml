# For trainers that load a language model and a data set by name.
conditions:
  other_data: data !data_is_here
refuses:
  - {when: "!causal_lm", reason: trains causal language models only}
partials:
  model_name: |-
    {{#pretrained}}{{pretrained}}{{/pretrained}}{{^pretrained}}YOUR_MODEL{{/pretrained}}
  data_name: |-
    {{#data}}{{data}}{{/data}}{{^data}}YOUR_DATASET{{/data}}
notes:
  - when: "!pretrained"
    text: The job's model has no weights to load. Replace YOUR_MODEL in the files, or give --pretrained.
  - when: "!data"
    text: Replace YOUR_DATASET in the files, or give --data.
  - when: data_loader !data_is_here
    text: "{{data}} is not on this machine, so its columns were not looked at."
  - when: data_is_here !has_lengths !fills_by_packing
    text: The forecast is for samples of full length. With --lengths {{data}} it is for yours.
  - when: fills_by_packing
    text: >-
      The run is counted in tokens, so samples are joined into full rows, in which attention crosses from one to the next.
      With --lengths, samples are kept apart.
