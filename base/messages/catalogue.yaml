# What is wrong with a hardware profile, or with the name of one.
catalogue_ambiguous_gpu: "could be more than one GPU"
catalogue_gpu_not_node: "is a GPU, not a node"
catalogue_give_as_gpu: "Give it as gpu, or as gpu_types to search the nodes that have it."
catalogue_cannot_detect: "cannot be looked at from here"
catalogue_name_node_or_gpu: "Name a node or a GPU."
catalogue_constant_unused: "describes something that this node lacks"
