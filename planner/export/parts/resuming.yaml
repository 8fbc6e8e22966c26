# start.py, which starts a program that stands on transformers' Trainer.
uses: rows
conditions:
  starts_program: "!own_script"
  prepares_rows: renames_columns trainer=trl
files:
  start.py:
    when: starts_program
    text: |
      {{>heading}}
      """Runs `-m MODULE` or a script. Its Trainer goes on from the newest whole checkpoint, and saves a whole model."""

      import json
      import os
      import runpy
      import sys
      from pathlib import Path
      from typing import Any

      from transformers import Trainer
      {{#prepares_rows}}import trl{{/prepares_rows}}

      train, save_model = Trainer.train, Trainer.save_model


      def newest_checkpoint(folder: str) -> str | None:
          """Trainer writes trainer_state.json last, so a checkpoint that was cut short has none."""
          whole = {}
          for path in Path(folder).glob("checkpoint-*/trainer_state.json"):
              try:
                  whole[json.loads(path.read_text())["global_step"]] = str(path.parent)
              except ValueError:
                  continue
          return whole[max(whole)] if whole and os.environ.get("MESHPLAN_RESUME") != "no" else None


      def train_on(self: Trainer, resume_from_checkpoint: Any = None, *args: Any, **kwargs: Any) -> Any:
          checkpoint = resume_from_checkpoint or newest_checkpoint(self.args.output_dir)
          if checkpoint and self.is_world_process_zero():
              print(f"Resuming from {checkpoint}", flush=True)
          return train(self, checkpoint, *args, **kwargs)


      def save_whole(self: Trainer, output_dir: str | None = None, _internal_call: bool = False) -> None:
          """FSDP's checkpoints are shards, from which Trainer would save no model at the end."""
          if self.is_fsdp_enabled and not _internal_call:
              self.accelerator.state.fsdp_plugin.set_state_dict_type("FULL_STATE_DICT")
          save_model(self, output_dir, _internal_call)


      {{#prepares_rows}}
      {{>usual_row}}


      def with_usual_rows(mixture: Any, load: Any = trl.get_dataset) -> Any:
          data = load(mixture)
          return data.map(usual_row{{^generates}}, remove_columns=data["train"].column_names{{/generates}})


      trl.get_dataset = with_usual_rows
      {{/prepares_rows}}
      Trainer.train, Trainer.save_model = train_on, save_whole
      is_module = sys.argv[1] == "-m"
      sys.argv = sys.argv[2:] if is_module else sys.argv[1:]
      (runpy.run_module if is_module else runpy.run_path)(sys.argv[0], run_name="__main__")
notes:
  - when: starts_program
    text: >-
      It saves to outputs/{{slug}} every {{save_steps}} steps and at the end. Started again, it goes on from there: move that
      folder to start afresh.
