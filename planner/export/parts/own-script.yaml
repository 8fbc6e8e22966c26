script: train.py
notes:
  - when: "!own_script"
    text: The files start train.py. --script names another.
