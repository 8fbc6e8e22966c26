kind: launcher
written_for: Kubeflow Trainer 2.3.0
checked: parsed
values:
  gpu_vendor: {of: gpu, mi250x: amd, mi300x: amd, else: nvidia}
partials:
  locate: |-
    {{#multi_node}}
    NODE_RANK=$PET_NODE_RANK
    MASTER_ADDR=$PET_MASTER_ADDR
    MASTER_PORT=$PET_MASTER_PORT
    {{/multi_node}}
files:
  trainjob.yaml:
    syntax: kubernetes
    text: |
      # Written by meshplan for {{launcher_version}}.
      apiVersion: trainer.kubeflow.org/v1alpha1
      kind: TrainJob
      metadata:
        name: {{slug}}
      spec:
        runtimeRef:
          name: torch-distributed
        trainer:
          image: {{#image}}{{image}}{{/image}}{{^image}}YOUR_IMAGE{{/image}}
          command: [bash, {{path.launch.sh}}]
          numNodes: {{nodes}}
          numProcPerNode: {{gpus_per_node}}
          resourcesPerNode:
            requests:
              cpu: "{{gpus_per_node}}"
              memory: {{host_gib}}Gi
            {{^cpu}}
            limits:
              {{gpu_vendor}}.com/gpu: "{{gpus_per_node}}"
            {{/cpu}}
command: kubectl create -f {{path.trainjob.yaml}}
notes:
  - text: >-
      The image needs a copy of this folder as its working folder{{^image}}: replace YOUR_IMAGE, or give --image{{/image}}.
  - when: nodes>1 !network=ethernet
    text: Add your cluster's resource for its {{network}} devices to the limits.
