# With no launcher named, the trainer's own starts the processes, if it has one.
kind: launcher
written_for: bash
checked: run
