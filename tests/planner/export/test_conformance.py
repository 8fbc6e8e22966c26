"""A sample of tests/integrations/test_conformance_grid.py."""


def test_fsdp_that_accumulates_under_the_written_script(conformance):
    assert conformance("accelerate", "layout.strategy=fsdp stack.sync_each_batch=true") == {}


def test_dpo_with_adapters_under_trl(conformance):
    assert conformance("trl", "training.task=dpo training.method=lora layout.recompute=full") == {}
