"""A sample of tests/integrations/test_conformance_grid.py."""


def test_fsdp_that_accumulates_under_the_written_script(conformance):
    assert conformance("accelerate", "layout.strategy=fsdp stack.sync_each_batch=true") == {}


def test_flash_attention_needs_no_flash_attn(conformance, tmp_path):
    lengths = "training.lengths.mean=4000 training.lengths.std=1 training.batching=padding-free"
    assert conformance("trl", f"training.attention=flash2 layout.recompute=none {lengths}") == {}
    assert "flash_attention_2" in (tmp_path / "launch/sft.yaml").read_text()


def test_dpo_with_adapters_under_trl(conformance):
    assert conformance("trl", "training.task=dpo training.method=lora layout.recompute=full") == {}
