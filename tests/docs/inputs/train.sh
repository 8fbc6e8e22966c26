#!/bin/bash
[ "$MODE" = lora ] && PEFT=--use_peft
trl sft --model_name_or_path "Qwen/Qwen3-$1" $PEFT --max_length 2048
