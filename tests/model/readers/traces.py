import gc
import weakref

import torch


class Held:
    def __init__(self, tensor):
        self.tensor = tensor.detach()


def saved_bytes(module, *arguments, **named):
    """The storage that autograd holds for backward after one forward pass, without the module's own state."""
    held = weakref.WeakSet()

    def pack(tensor):
        held.add(box := Held(tensor))
        return box

    with torch.autograd.graph.saved_tensors_hooks(pack, lambda box: box.tensor):
        result = module.train()(*arguments, **named)
    gc.collect()
    sizes = {box.tensor.untyped_storage().data_ptr(): box.tensor.untyped_storage().nbytes() for box in held}
    del result
    state = {tensor.untyped_storage().data_ptr() for tensor in [*module.parameters(), *module.buffers()]}
    return sum(size for address, size in sizes.items() if address not in state)
