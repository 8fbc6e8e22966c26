format: 1
title: A10G
device_names: [NVIDIA A10G]
generation: ampere-rtx
sm_count: 80
memory_mib: 23028
memory_gb_s: 600
tflop_s: {fp32: 35, tf32: 35, fp16: 70, bf16: 70}
gemm_efficiency: 0.9  # best measured shape 69.7 TFLOP/s, less a tenth for ordinary shapes
power_w: 300
pcie_gen: 4
note: An A10G has 70 TFLOP/s, not the A10's 125, and no NVLink.
sources:
  - "full-stack-deep-learning/website:docs/cloud-gpus/index.md (quoting https://d1.awsstatic.com/product-marketing/ec2/NVIDIA_AWS_A10G_DataSheet_FINAL_02_17_2022.pdf)"
  - "https://www.baseten.co/blog/nvidia-a10-vs-a10g-for-ml-model-inference/"
  - "mag-/gpu_benchmark:README.md"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md"
  - "reports from g5 instances in public GitHub files (repositories unnamed)"
