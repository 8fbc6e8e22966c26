import lightning
import meshplan_lightning as plan
import observe
import torch


class Module(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.model = observe.tiny_llama()

    def training_step(self, tokens):
        return self.model(input_ids=tokens, labels=tokens).loss

    def configure_optimizers(self):
        return torch.optim.AdamW(self.parameters())


module = Module()
sizes = observe.count_samples(module.model.get_input_embeddings())
trainer = lightning.Trainer(**plan.trainer_arguments(set()), logger=False, enable_checkpointing=False)
trainer.fit(module, torch.utils.data.DataLoader(observe.samples(), batch_size=plan.MICRO_BATCH))
observe.report({"DDPStrategy": "ddp"}[type(trainer.strategy).__name__], sizes, trainer.global_step)
