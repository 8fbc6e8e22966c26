# The help of each switch of the stack that a job may set.
help_attention: "The attention kernel"
help_fused_loss: "The fp32 logits never exist whole"
help_fused_kernels: "torch.compile, Liger, Transformer Engine or Apex"
help_overlap: "Communication overlaps compute"
help_reduce_dtype: "What gradients are reduced in"
help_loading: "Which processes hold the whole model while it loads"
