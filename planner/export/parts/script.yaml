# A script that reads the plan from the environment, under any framework's profile.
kind: trainer
written_for: a script of your own
checked: run
uses: own-script
packages: |
  - torch
program: |
  - {{script}}
notes:
  - text: "{{script}} has to apply the plan itself, from the MESHPLAN_ variables."
