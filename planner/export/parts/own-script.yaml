script: train.py
notes:
  - when: "!own_script"
    message: note_starts_train_py
