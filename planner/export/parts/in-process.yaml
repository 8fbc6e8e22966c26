# For launchers that call a Python function on every rank.
starts: ranks
partials:
  settings: |-
    ENVIRONMENT = {
        {{#env}}
        "{{name}}": {{value}},
        {{/env}}
    }
    PROGRAM = [
        {{#program}}
        {{value}},
        {{/program}}
    ]
  train: |-
    def train() -> None:
        """Runs on every rank, and starts the program there as `python` would."""
        import os
        import runpy
        import sys

        os.chdir(WORKING_FOLDER)
        os.environ.update(ENVIRONMENT)
        sys.path.insert(0, os.path.abspath({{folder}}))
        is_module = PROGRAM[0] == "-m"
        sys.argv = PROGRAM[1:] if is_module else PROGRAM[:]
        sys.path.insert(0, os.getcwd() if is_module else os.path.dirname(os.path.abspath(PROGRAM[0])))
        try:
            (runpy.run_module if is_module else runpy.run_path)(sys.argv[0], run_name="__main__")
        except SystemExit as stop:
            if stop.code:
                raise RuntimeError(f"{sys.argv[0]} ended with {stop.code}") from stop
  working_folder: |-
    # A notebook has no __file__, and starts in its own folder.
    HERE = os.path.dirname(os.path.abspath(__file__)) if "__file__" in globals() else os.getcwd()
    WORKING_FOLDER = os.path.normpath(os.path.join(HERE, {{way_back}}))
notes:
  - when: nodes>1
    text: Every node has to see this folder at the same path.
