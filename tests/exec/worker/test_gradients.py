"""With the worker's weights, PyTorch's autograd gives the same loss and gradients for models that are no decoders."""

import pytest
import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torchvision.models.resnet import Bottleneck, ResNet
from transformers import AutoConfig, AutoModelForMaskedLM, AutoModelForSequenceClassification

BERT = {
    "num_hidden_layers": 2,
    "hidden_size": 64,
    "num_attention_heads": 4,
    "intermediate_size": 96,
    "vocab_size": 200,
    "max_position_embeddings": 40,
}
BERT_NAMES = {
    "word_embeddings": "embedding",
    "position_embeddings": "positions",
    "embeddings.LayerNorm": "norm",
    "self.query": "q",
    "self.key": "k",
    "self.value": "v",
    "attention.output.dense": "o",
    "attention.output.LayerNorm": "attention_output_norm",
    "intermediate.dense": "up",
    "output.dense": "down",
    "output.LayerNorm": "mlp_output_norm",
    "transform.dense": "transform",
    "transform.LayerNorm": "transform_norm",
    "pooler.dense": "transform",
    "predictions": "head",
    "classifier": "classifier",
}
DLRM = {"kind": "dlrm", "rows": [50, 7, 300], "dim": 8, "lookups": 3, "bottom": [5, 16, 8], "top": [16, 1]}


class Step:
    """The worker's first step, with its weights as leaves for autograd."""

    def __init__(self, report, tensors):
        self.measured = report["measured"]
        self.tensors = tensors
        self.leaves = {name[:-5]: tensors[name[:-5]].requires_grad_() for name in tensors if name.endswith(".grad")}
        self.inputs, self.targets = tensors["inputs"], tensors["targets"]

    def linear(self, name, x):
        return F.linear(x, self.leaves[f"{name}.matrix"], self.leaves.get(f"{name}.bias"))

    def vectors(self, block, rows):
        tables = self.leaves[f"{block}.tables.matrix"].split(rows)
        return [table[self.tensors["lookups"][:, i]].sum(1) for i, table in enumerate(tables)]

    def check(self, loss, tolerance=1e-4):
        assert self.measured["losses"][0] == pytest.approx(loss.item(), rel=1e-5)
        loss.backward()
        norm = torch.nn.utils.get_total_norm([leaf.grad for leaf in self.leaves.values()]).item()
        assert self.measured["grad_norms"][0] == pytest.approx(norm, rel=tolerance)
        for name, leaf in self.leaves.items():
            error = (self.tensors[f"{name}.grad"] - leaf.grad).norm()
            assert error <= tolerance * leaf.grad.norm() + 1e-7 * norm, name


@pytest.fixture
def step(meshplan, job_file, tmp_path):
    def run(model, layout=None, options=("--steps=1",), **training):
        job = {
            "model": model,
            "training": {"global_batch": 8, "precision": "fp32"} | training,
            "layout": {"strategy": "ddp", "micro_batch": 4} | (layout or {}),
        }
        dump = tmp_path / "step.safetensors"
        return Step(meshplan.json("run", job_file(job), "--device=cpu", "--dump", dump, *options), load_file(dump))

    return run


@pytest.mark.parametrize("labels", [None, 3, 1])
def test_bert(step, tmp_path, labels):
    head = "BertForSequenceClassification" if labels else "BertForMaskedLM"
    config = AutoConfig.for_model("bert", **BERT, num_labels=labels or 2, architectures=[head], pad_token_id=None)
    config.save_pretrained(tmp_path / "bert")
    ours = step(str(tmp_path / "bert"), seq_len=40)
    model = (AutoModelForSequenceClassification if labels else AutoModelForMaskedLM).from_config(config).eval()

    def weight(name, parameter):
        module, _, role = name.rpartition(".")
        if "token_type" in name:
            return torch.zeros_like(parameter)
        block = int(name.split(".")[3]) + 1 if ".layer." in name else 0 if "embeddings" in name else 3
        module = next(short for long, short in BERT_NAMES.items() if module.endswith(long))
        role = role if role == "bias" else "scale" if "norm" in module else "matrix"
        return ours.leaves[f"{block}.{module}.{role}"][: len(parameter)]

    targets = ours.targets[:, 0] if labels else ours.targets.where(ours.targets >= 0, -100)
    if not labels:
        assert (targets >= 0).sum(1).tolist() == [6] * 8
        assert (ours.inputs[targets >= 0] == 199).all()
    weights = {name: weight(name, parameter) for name, parameter in model.named_parameters()}
    batch = {"input_ids": ours.inputs, "labels": targets.float() if labels == 1 else targets}
    ours.check(torch.func.functional_call(model, weights, kwargs=batch).loss)


@pytest.mark.parametrize(
    ("kind", "head"), [("encoder", "masked-lm"), ("encoder", "classifier"), ("decoder", "classifier")]
)
def test_a_transformer_by_its_shape(step, kind, head):
    shape = {"layers": 1, "hidden": 32, "heads": 2, "ffn": 48, "vocab": 99, "mlp": "gelu", "positions": "learned"}
    ours = step(shape | {"kind": kind, "head": head}, seq_len=20)

    def norm(name, x):
        return F.rms_norm(x, [32], ours.leaves[f"{name}.scale"], 1e-5)

    x = ours.leaves["0.embedding.matrix"][ours.inputs] + ours.leaves["0.positions.matrix"]
    qkv = [ours.linear(f"1.{name}", norm("1.attention_norm", x)).view(8, 20, 2, 16).transpose(1, 2) for name in "qkv"]
    attended = F.scaled_dot_product_attention(*qkv, is_causal=kind == "decoder")
    x = x + ours.linear("1.o", attended.transpose(1, 2).flatten(2))
    x = x + ours.linear("1.down", F.gelu(ours.linear("1.up", norm("1.mlp_norm", x))))
    x = ours.linear("2.transform", norm("2.final_norm", x))
    if head == "classifier":
        token = -1 if kind == "decoder" else 0
        ours.check(F.cross_entropy(ours.linear("2.classifier", x[:, token].tanh()), ours.targets[:, token]))
    else:
        logits = ours.linear("2.head", norm("2.transform_norm", F.gelu(x)))
        ours.check(F.cross_entropy(logits.flatten(0, 1), ours.targets.flatten(), ignore_index=-1))


@pytest.mark.parametrize("outputs", [1, 5])
def test_an_mlp(step, outputs):
    ours = step({"kind": "mlp", "widths": [10, 32, 16, outputs]})
    y = ours.linear("2.classifier", ours.linear("1.dense", ours.linear("0.dense", ours.inputs).relu()).relu())
    ours.check(F.mse_loss(y, ours.targets.float()) if outputs == 1 else F.cross_entropy(y, ours.targets[:, 0]))


def test_a_resnet_is_torchvisions(step):
    stages = [2, 1, 1, 1]
    ours = step({"kind": "resnet", "stages": stages, "classes": 10, "image_size": "64x45"})
    model = ResNet(Bottleneck, stages, num_classes=10)
    names = {"bn": "norm", "downsample.0": "shortcut", "downsample.1": "shortcut_norm", "fc": "classifier"}

    def weight(name, parameter):
        module, _, role = name.rpartition(".")
        if module.startswith("layer"):
            layer, unit, module = module.split(".", 2)
            block = 1 + sum(stages[: int(layer[-1]) - 1]) + int(unit)
        else:
            block, module = 6 if module == "fc" else 0, module.removesuffix("1")
        for theirs, short in names.items():
            module = module.replace(theirs, short)
        leaf = ours.leaves[f"{block}.{module}.{role if role == 'bias' else 'scale' if 'norm' in module else 'matrix'}"]
        return leaf.view(parameter.permute(0, 2, 3, 1).shape).permute(0, 3, 1, 2) if parameter.dim() == 4 else leaf

    weights = {name: weight(name, parameter) for name, parameter in model.named_parameters()}
    # Each micro-batch is normalised by its own statistics.
    batches = ours.inputs.contiguous(memory_format=torch.channels_last).split(4)
    logits = torch.cat([torch.func.functional_call(model, weights, images) for images in batches])
    ours.check(F.cross_entropy(logits, ours.targets[:, 0]))


def dlrm_loss(ours):
    dense = ours.linear("1.dense", ours.linear("0.dense", ours.inputs).relu()).relu()
    vectors = [dense, *ours.vectors(2, DLRM["rows"])]
    pairs = [(a * b).sum(1, keepdim=True) for i, a in enumerate(vectors) for b in vectors[i + 1 :]]
    y = ours.linear("4.classifier", ours.linear("3.dense", torch.cat([dense, *pairs], 1)).relu())
    return F.mse_loss(y, ours.targets.float())


@pytest.mark.parametrize("tables", ["replicated", "table", "row"])
def test_a_dlrm(step, tables):
    ours = step(DLRM, {"tables": tables})
    ours.check(dlrm_loss(ours))


def test_two_towers(step):
    ours = step({"kind": "two-tower", "rows": [40, 9], "dim": 8, "tower": [16, 4]}, {"tables": "table"})
    query, candidate = (
        ours.linear(f"2.{name}", ours.linear(f"1.{name}", x).relu()).relu()
        for name, x in zip(("dense", "other_dense"), ours.vectors(0, [40, 9]), strict=True)
    )
    ours.check(F.binary_cross_entropy_with_logits((query * candidate).sum(1), ours.targets[:, 0].float()))


def test_sharded_tables_learn_as_replicated_ones_where_every_row_is_read(step):
    model = DLRM | {"rows": [2, 3, 2], "lookups": 8}
    options = ["--steps=5", "--lr=0.01"]
    replicated, sharded = (step(model, {"tables": name}, options).measured for name in ("replicated", "row"))
    assert sharded["losses"] == pytest.approx(replicated["losses"], rel=1e-4)
