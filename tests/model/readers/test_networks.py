"""Models other than transformers, against the same models in torch.nn and torchvision."""

from itertools import pairwise

import pytest
import torch
import torchvision
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from traces import saved_bytes

BATCH = 64


def layers(widths):
    return [module for pair in pairwise(widths) for module in (nn.Linear(*pair), nn.ReLU())]


class Classifier(nn.Module):
    def __init__(self, body):
        super().__init__()
        self.body = body

    def forward(self, x):
        return cross_entropy(self.body(x), torch.zeros(len(x), dtype=torch.long))


class Dlrm(nn.Module):
    def __init__(self, rows, dim, bottom, top):
        super().__init__()
        self.tables = nn.ModuleList(nn.Embedding(count, dim) for count in rows)
        self.bottom = nn.Sequential(*layers(bottom))
        self.register_buffer("pairs", torch.triu_indices(len(rows) + 1, len(rows) + 1, 1))
        self.top = nn.Sequential(*layers([dim + self.pairs.shape[1], *top])[:-1])

    def forward(self, x):
        dense = self.bottom(x)
        vectors = torch.stack([dense, *(table(torch.ones(len(x), dtype=torch.long)) for table in self.tables)], 1)
        products = (vectors @ vectors.mT)[:, self.pairs[0], self.pairs[1]]
        logits = self.top(torch.cat([dense, products], 1))
        return binary_cross_entropy_with_logits(logits, torch.ones_like(logits))


class TwoTower(nn.Module):
    def __init__(self, rows, dim, tower):
        super().__init__()
        self.towers = nn.ModuleList(nn.Sequential(nn.Embedding(count, dim), *layers([dim, *tower])) for count in rows)

    def forward(self, ids):
        logits = (self.towers[0](ids) * self.towers[1](ids)).sum(1)
        return binary_cross_entropy_with_logits(logits, torch.ones_like(logits))


@pytest.fixture
def agrees(meshplan, job_file):
    def check(shape, module, *inputs):
        result = meshplan.json("estimate", job_file({"model": shape, "training": {"precision": "fp32"}}))
        assert result["parameters"] == sum(parameter.numel() for parameter in module.parameters())
        traced = saved_bytes(module, *inputs) / len(inputs[0])
        assert result["saved_gib_per_sample"] * 2**30 == pytest.approx(traced, rel=0.1)

    return check


def test_an_mlp(agrees):
    widths = [30, 200, 70, 9]
    agrees({"kind": "mlp", "widths": widths}, Classifier(nn.Sequential(*layers(widths)[:-1])), torch.rand(BATCH, 30))


def test_a_resnet(agrees):
    body = torchvision.models.ResNet(torchvision.models.resnet.Bottleneck, [2, 1, 3, 1], num_classes=17)
    shape = {"kind": "resnet", "stages": [2, 1, 3, 1], "classes": 17, "image_size": "96x150"}
    agrees(shape, Classifier(body), torch.rand(2, 3, 96, 150))


def test_a_retinanet(agrees):
    options = {"weights_backbone": None, "num_classes": 30, "min_size": 160, "max_size": 256}
    module = torchvision.models.detection.retinanet_resnet50_fpn(**options)
    target = {"boxes": torch.tensor([[10.0, 10, 90, 90]]), "labels": torch.tensor([1])}
    shape = {"kind": "retinanet", "classes": 30, "image_size": "160x256"}
    agrees(shape, module, [torch.rand(3, 160, 256)] * 2, [target] * 2)


def test_a_dlrm(agrees):
    sizes = {"rows": [50, 900, 7, 300, 20], "dim": 32, "bottom": [13, 64, 32], "top": [96, 48, 1]}
    agrees({"kind": "dlrm"} | sizes, Dlrm(**sizes), torch.rand(BATCH, 13))


def test_two_towers(agrees):
    sizes = {"rows": [500, 90], "dim": 48, "tower": [128, 64]}
    agrees({"kind": "two-tower"} | sizes, TwoTower(**sizes), torch.ones(BATCH, dtype=torch.long))


def test_the_planner_shards_tables_that_one_gpu_cannot_hold(meshplan, job_file):
    def tables(rows):
        shape = {"kind": "dlrm", "rows": rows, "dim": 128, "bottom": [13, 128], "top": [64, 1]}
        training = {"global_batch": 4096, "optimizer": "rowwise-adagrad", "precision": "fp32"}
        job = {"model": shape, "training": training, "cluster": {"gpu": "a10g", "gpus": 4}}
        best = meshplan.json("plan", job_file(job))["plans"][0]
        return best["job"]["layout"]["tables"], best["memory"]["resting_gib"]

    # 2^26 rows of 128 floats are 32 GiB, and a float of Adagrad state for each row is 0.25 GiB more.
    assert tables([2**26, 1000]) == ("row", pytest.approx(32.25 / 4, rel=0.01))
    assert tables([2**24] * 4) == ("table", pytest.approx(32.25 / 4, rel=0.01))
