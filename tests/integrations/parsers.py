"""Hands the files in launch/ to the tool that the argument names."""

import dataclasses
import importlib.util
import itertools
import json
import shlex
import sys
from pathlib import Path

import yaml


def load(name):
    return yaml.safe_load(Path("launch", name).read_text())


def axolotl():
    from axolotl.integrations.liger.args import LigerArgs
    from axolotl.utils.schemas.config import AxolotlInputConfig

    given = load("axolotl.yaml")
    config = AxolotlInputConfig(**given)
    seen = {"micro_batch": config.micro_batch_size, "accumulation": config.gradient_accumulation_steps}
    fields = AxolotlInputConfig.model_fields | LigerArgs.model_fields
    unknown = sorted(set(given) - set(fields) - {field.alias for field in fields.values()})
    return seen | {"adapter": config.adapter, "fsdp": config.fsdp_version, "unknown": unknown}


def automodel():
    from nemo_automodel.components.config.loader import load_yaml_config
    from nemo_automodel.recipes._dist_utils import parse_distributed_section

    config = load_yaml_config("launch/automodel.yaml")
    mesh = parse_distributed_section(config.distributed.to_dict())
    steps = config.step_scheduler
    return {"batch": [steps.local_batch_size, steps.global_batch_size], "tp": mesh["tp_size"], "dp": mesh["dp_size"]}


def torchtitan():
    """Building the config runs torchtitan's own checks of it."""
    sys.path.insert(0, "launch")
    import meshplan_titan
    from torch.distributed.pipelining.schedules import get_schedule_class

    meshplan_titan.assets = lambda: "."
    config = meshplan_titan.plan()
    mesh, training = config.parallelism, config.training
    degrees = {"tp": mesh.tensor_parallel_degree, "pp": mesh.pipeline_parallel_degree}
    degrees["schedule"] = get_schedule_class(mesh.pipeline_parallel_schedule).__name__
    degrees["chunks"] = [len(modules) for modules in mesh.pipeline_parallel_module_fqns_per_model_part or []]
    dp = mesh.data_parallel_shard_degree * mesh.data_parallel_replicate_degree
    return degrees | {"dp": dp, "batch": training.num_tokens_per_train_step // training.max_context_length}


def verl():
    """Hydra composes the file with verl's defaults, as `--config-dir` has it do."""
    import hydra
    from omegaconf import OmegaConf

    defaults = Path(importlib.util.find_spec("verl").origin).parent / "trainer/config"
    with hydra.initialize_config_dir(str(Path("launch").resolve()), version_base=None):
        config = hydra.compose("verl", [f"hydra.searchpath=[file://{defaults}]"])
    # A struct refuses any key that the defaults lack.
    usual = OmegaConf.load(defaults / "_generated_ppo_trainer.yaml")
    OmegaConf.set_struct(usual, True)
    OmegaConf.merge(usual, {key: value for key, value in load("verl.yaml").items() if key != "defaults"})
    actor = config.actor_rollout_ref
    return {"batch": actor.actor.ppo_mini_batch_size * actor.rollout.n, "nodes": config.trainer.nnodes}


def megatron():
    """Its wheel lacks the argument parser, so the flags go to the configuration class that checks them."""
    import torch
    from megatron.core.transformer import TransformerConfig

    words = shlex.split(Path("launch/launch.sh").read_text().partition("pretrain_gpt.py")[2].replace("\\\n", " "))
    flags = {word[2:].replace("-", "_"): after for word, after in itertools.pairwise(words) if word[:2] == "--"}
    fields = {field.name for field in dataclasses.fields(TransformerConfig)}
    counts = {name: int(value) for name, value in flags.items() if name in fields and value.isdigit()}
    config = TransformerConfig(**counts, pipeline_dtype=torch.bfloat16)
    degrees = {"tp": config.tensor_model_parallel_size, "pp": config.pipeline_model_parallel_size}
    return degrees | {"layers": config.num_layers, "groups": config.num_query_groups}


def skypilot():
    from sky.utils import common_utils, schemas

    task = load("skypilot.yaml")
    common_utils.validate_schema(task, schemas.get_task_schema(), "")
    common_utils.validate_schema(task["resources"], schemas.get_resources_schema(), "")
    return {"nodes": task["num_nodes"], "instance": task["resources"]["instance_type"]}


def kubeflow():
    from kubeflow_trainer_api.models import TrainerV1alpha1TrainJob

    given = load("trainjob.yaml")
    job = TrainerV1alpha1TrainJob.from_dict(given).to_dict()
    trainer = job["spec"]["trainer"]
    whole = set(trainer) == set(given["spec"]["trainer"]) and set(job["spec"]) >= set(given["spec"])
    return {
        "nodes": trainer["numNodes"],
        "gpus": int(trainer["resourcesPerNode"]["limits"]["nvidia.com/gpu"]),
        "whole": whole,
    }


Path("understood.json").write_text(json.dumps(globals()[sys.argv[1]]()))
