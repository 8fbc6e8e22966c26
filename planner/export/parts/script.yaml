# A script that reads the plan from the environment, under any framework's profile.
kind: trainer
written_for: a script of your own
checked: run
uses: own-script
relaxations: [training.gradient_compression, training.local_steps, training.parameter_servers, training.async_pipeline]
conditions:
  has_local_steps: local_steps>1
  has_servers: parameter_servers>0
env: |
  {{#gradient_compression}}MESHPLAN_GRADIENT_COMPRESSION: {{gradient_compression}}{{/gradient_compression}}
  {{#has_local_steps}}MESHPLAN_LOCAL_STEPS: {{local_steps}}{{/has_local_steps}}
  {{#has_servers}}MESHPLAN_PARAMETER_SERVERS: {{parameter_servers}}{{/has_servers}}
  {{#async_pipeline}}MESHPLAN_ASYNC_PIPELINE: true{{/async_pipeline}}
packages: |
  - torch
program: |
  - {{script}}
notes:
  - text: "{{script}} has to apply the plan itself, from the MESHPLAN_ variables."
  - when: gradient_compression
    text: The forecast needs {{script}} to send gradients {{gradient_compression}} times smaller.
  - when: has_local_steps
    text: The forecast needs {{script}} to average the weights only every {{local_steps}} steps.
  - when: has_servers
    text: The forecast needs {{parameter_servers}} parameter servers, which these files do not start.
  - when: async_pipeline
    text: The forecast needs {{script}} to run a pipeline that never drains.
