import observe
from datasets import Dataset
from tokenizers import Tokenizer, models
from transformers import PreTrainedTokenizerFast
from trl import ModelConfig, ScriptArguments, SFTConfig, SFTTrainer, TrlParser

_, arguments, _ = TrlParser((ScriptArguments, SFTConfig, ModelConfig)).parse_args_and_config()
arguments.save_strategy = "no"
words = Tokenizer(models.WordLevel({str(word): word for word in range(observe.VOCAB)}, unk_token="0"))
tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, eos_token="1", pad_token="1")
data = Dataset.from_dict({"input_ids": observe.samples().tolist()})
observe.report_trainer(SFTTrainer(observe.tiny_llama(), arguments, train_dataset=data, processing_class=tokenizer))
