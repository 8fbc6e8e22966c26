kind: launcher
written_for: PyTorch 2.11.0
checked: run
starts: ranks
