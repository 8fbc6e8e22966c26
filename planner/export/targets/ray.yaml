kind: launcher
written_for: Ray 2.61.0
checked: run
uses: in-process
files:
  launch_ray.py:
    text: |
      # Written by meshplan for {{launcher_version}}.
      import os

      from ray.train import RunConfig, ScalingConfig
      from ray.train.torch import TorchTrainer

      {{>working_folder}}
      {{>settings}}


      {{>train}}


      if __name__ == "__main__":
          TorchTrainer(
              train,
              scaling_config=ScalingConfig(num_workers={{gpus}}, use_gpu={{bool.on_gpus}}, placement_strategy="PACK"),
              run_config=RunConfig(storage_path=os.path.join(WORKING_FOLDER, "outputs", "ray")),
          ).fit()
command: python3 {{path.launch_ray.py}}
notes:
  - text: Ray makes the process group, so a script must not call init_process_group where one exists.
