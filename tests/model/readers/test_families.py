"""Every family's reader against transformers itself: counts on the meta device, and saved tensors on a CPU."""

import random
import re

import pytest
import torch
import transformers
from traces import saved_bytes

CAUSAL = transformers.AutoModelForCausalLM


class Draw(random.Random):
    def of(self, *choices):
        return self.choice(choices)

    def flag(self):
        return self.of(True, False)

    def width(self):
        return 32 * self.randint(2, 6)

    def core(self):
        heads = self.of(2, 4, 8)
        return {
            "num_hidden_layers": self.randint(2, 7),
            "hidden_size": heads * self.of(16, 32),
            "num_attention_heads": heads,
            "intermediate_size": self.width(),
            "vocab_size": self.randint(200, 400),
            "max_position_embeddings": self.randint(300, 400),
            "pad_token_id": 1,
        }

    def plain(self):
        return self.core() | {"tie_word_embeddings": self.flag()}

    def grouped(self):
        return self.plain() | {"num_key_value_heads": self.of(1, 2)}

    def llama(self):
        return self.grouped() | {"head_dim": self.of(16, 32, 64), "attention_bias": self.flag()}

    def experts(self, key):
        return {key: self.of(4, 6, 8), "num_experts_per_tok": self.of(1, 2), "moe_intermediate_size": self.width()}

    def deepseek_experts(self):
        dense = {"n_shared_experts": self.of(1, 2), "first_k_dense_replace": self.of(0, 1)}
        return self.experts("n_routed_experts") | dense | {"n_group": 1, "topk_group": 1}

    def deepseek(self):
        config = self.plain() | self.deepseek_experts()
        ranks = {"q_lora_rank": self.of(None, 48), "kv_lora_rank": self.of(32, 64), "v_head_dim": self.of(16, 32)}
        dims = {"qk_rope_head_dim": self.of(8, 16), "qk_nope_head_dim": self.of(16, 32)}
        return config | ranks | dims | {"num_key_value_heads": config["num_attention_heads"]}

    def delta_net(self):
        heads = {"linear_num_key_heads": 2, "linear_num_value_heads": self.of(2, 4), "full_attention_interval": 2}
        return self.llama() | heads | {"linear_key_head_dim": self.of(32, 64), "linear_value_head_dim": self.of(32, 64)}

    def mamba(self):
        pattern = "M*" + "".join(self.choices("M-E", k=3))
        mixer = {"mamba_num_heads": self.of(4, 8), "mamba_head_dim": self.of(16, 32), "n_groups": self.of(1, 2)}
        mixer |= {"ssm_state_size": self.of(16, 32), "chunk_size": self.of(32, 64)}
        shared = {"moe_shared_expert_intermediate_size": self.width(), "moe_latent_size": self.of(None, 32)}
        layers = {"hybrid_override_pattern": pattern, "num_hidden_layers": len(pattern), "head_dim": 32}
        return (
            self.grouped() | mixer | self.experts("n_routed_experts") | shared | layers | {"tie_word_embeddings": False}
        )

    def indexed(self):
        config = self.deepseek() | {"q_lora_rank": 48, "index_topk": 32, "index_n_heads": self.of(2, 4)}
        return config | {"index_head_dim": self.of(16, 32), "index_topk_freq": self.of(1, 2, 3)}

    def deepseek_v4(self):
        config = self.plain() | self.experts("n_routed_experts") | {"head_dim": 64, "qk_rope_head_dim": 8}
        del config["intermediate_size"]  # It is another name for the experts' width.
        ranks = {"q_lora_rank": self.width(), "o_lora_rank": self.width(), "o_groups": self.of(1, 2)}
        indexer = {"index_topk": 8, "index_n_heads": self.of(2, 4), "index_head_dim": self.of(16, 32)}
        ratios = {"compress_ratios": self.choices([0, 4, 128], k=8)} if self.flag() else {}
        return config | ranks | indexer | ratios | {"hc_mult": self.of(2, 4), "sliding_window": 16}

    def mixers(self, config, *names):
        return config | {"layer_types": [names[i % 2] for i in range(config["num_hidden_layers"])]}

    def granite_hybrid(self):
        mixer = {"mamba_n_heads": self.of(4, 8), "mamba_n_groups": self.of(1, 2), "mamba_d_state": self.of(16, 32)}
        mixer |= {"mamba_chunk_size": 32, "mamba_proj_bias": self.flag(), "shared_intermediate_size": self.width()}
        experts = {"num_local_experts": self.of(0, 4, 6), "num_experts_per_tok": 2}
        return self.mixers(self.grouped(), "mamba", "attention") | mixer | experts

    def lfm2(self):
        widths = {"block_auto_adjust_ff_dim": self.flag(), "block_ffn_dim_multiplier": self.of(None, 1.0, 1.5)}
        conv = {"conv_bias": self.flag(), "conv_L_cache": self.of(3, 4), "block_multiple_of": 16}
        return self.mixers(self.grouped(), "conv", "full_attention") | widths | conv

    def shared_keys(self):
        config = self.llama() | {"num_hidden_layers": self.randint(4, 7), "num_kv_shared_layers": self.of(0, 2)}
        inputs = {"hidden_size_per_layer_input": self.of(16, 32), "vocab_size_per_layer_input": 400}
        return self.mixers(config, "sliding_attention", "full_attention") | inputs | {"sliding_window": 256}

    def gemma3n(self):
        config = self.shared_keys() | {"altup_num_inputs": self.of(2, 4), "laurel_rank": self.of(8, 16)}
        layers = range(config["num_hidden_layers"])
        sparsity = {"activation_sparsity_pattern": [self.of(0.0, 0.95) for _ in layers]}
        return config | sparsity | {"intermediate_size": [self.width() for _ in layers]}

    def gemma4(self):
        heads = {"global_head_dim": 64, "num_global_key_value_heads": 1, "attention_k_eq_v": self.flag()}
        experts = self.experts("num_experts") | {"top_k_experts": 2, "enable_moe_block": self.flag()}
        del experts["num_experts_per_tok"]
        return self.shared_keys() | heads | experts | {"use_double_wide_mlp": self.flag()}

    def conformer(self, prefix=""):
        sizes = {"num_hidden_layers": self.of(1, 2), "num_attention_heads": 2, "conv_kernel_size": self.of(3, 5)}
        sizes |= {"attention_chunk_size": 12, "attention_context_left": 13, "attention_context_right": 0}
        return {prefix + key: size for key, size in sizes.items()} | {"hidden_size": self.width()}

    def gemma4_towers(self):
        vision = self.core() | {"num_key_value_heads": 2, "head_dim": 32, "patch_size": 8}
        audio = self.conformer() | {"subsampling_conv_channels": [self.of(16, 32), 8], "output_proj_dims": 48}
        return self.nested(self.gemma4(), vision) | {"audio_config": self.of(audio, audio, None)}

    def nested(self, text, vision):
        return {"text_config": text, "vision_config": vision, "tie_word_embeddings": text["tie_word_embeddings"]}

    def deep_stack(self, text):
        config = self.qwen_tower(text)
        config["vision_config"]["deepstack_visual_indexes"] = self.of([0], [0, 1])
        return config

    def internvl(self):
        vision = self.core() | {"image_size": [56, 56], "patch_size": [14, 14], "attention_bias": self.flag()}
        vision |= self.of({}, {"norm_type": "rms_norm", "use_qk_norm": True}, {"use_mean_pooling": False})
        return self.nested(self.grouped() | {"model_type": self.of("qwen2", "llama")}, vision)

    def kimi_k25(self):
        vision = self.core() | {"patch_size": 14, "pos_emb_height": 8, "pos_emb_width": self.of(4, 8)}
        return self.nested(self.deepseek(), vision) | {"projection_hidden_size": vision["hidden_size"]}

    def mistral3(self):
        text = self.of(self.llama() | {"model_type": "ministral3"}, self.deepseek() | {"model_type": "mistral4"})
        vision = self.core() | {"model_type": "pixtral", "patch_size": 14}
        return self.nested(text, vision) | {"multimodal_projector_bias": self.flag()}

    def whisper(self):
        config = {"d_model": 64, "num_mel_bins": self.of(80, 128), "vocab_size": self.randint(200, 400)}
        for side in ("encoder", "decoder"):
            config |= {f"{side}_layers": self.randint(1, 3), f"{side}_attention_heads": self.of(2, 4)}
            config |= {f"{side}_ffn_dim": self.width()}
        tokens = {f"{name}_token_id": 1 for name in ("pad", "bos", "eos", "decoder_start")}
        return config | tokens | {"max_source_positions": self.randint(150, 200), "max_target_positions": 128}

    def renamed(self, **names):
        core = self.plain()
        kept = {key: core[key] for key in ("vocab_size", "tie_word_embeddings")}
        return kept | {name: core[key] for name, key in names.items()}

    def qwen_tower(self, text):
        sizes = {"depth": self.randint(2, 4), "hidden_size": 64, "num_heads": 2, "intermediate_size": self.width()}
        tower = sizes | {"patch_size": self.of(14, 16), "out_hidden_size": text["hidden_size"]}
        return {"text_config": text, "vision_config": tower, "tie_word_embeddings": text["tie_word_embeddings"]}

    def gemma3(self):
        tower = self.core() | {"image_size": 56, "patch_size": self.of(7, 14), "vision_use_head": False}
        text = self.llama() | {"tie_word_embeddings": True}
        return {"text_config": text, "vision_config": tower, "mm_tokens_per_image": 4}

    def llama4(self):
        sizes = {"intermediate_size_mlp": self.width(), "interleave_moe_layer_step": self.of(1, 2)}
        return self.llama() | self.experts("num_local_experts") | sizes

    def llama4_vision(self):
        tower = self.core() | {"image_size": 56, "patch_size": 14}
        out = self.width()
        ends = {"projector_input_dim": out, "projector_output_dim": out, "vision_output_dim": out}
        text = self.llama4() | {"tie_word_embeddings": False}
        return {"text_config": text, "vision_config": tower | ends | {"intermediate_size": 4 * tower["hidden_size"]}}

    def t5(self):
        names = {"d_model": "hidden_size", "num_heads": "num_attention_heads", "d_ff": "intermediate_size"}
        own = {"d_kv": self.of(16, 32), "num_decoder_layers": self.randint(1, 4), "decoder_start_token_id": 0}
        own |= {"feed_forward_proj": self.of("relu", "gated-gelu"), "tie_word_embeddings": True, "dropout_rate": 0}
        return self.renamed(num_layers="num_hidden_layers", **names) | own

    def bert(self):
        # Untied, transformers keeps a second copy of the head's bias, which nothing uses.
        return self.core() | {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}


GPT2 = {"n_layer": "num_hidden_layers", "n_head": "num_attention_heads"}
QWEN_EXPERTS = "shared_expert_intermediate_size"
DECODERS = {
    "bloom": lambda d: d.renamed(hidden_size="hidden_size", **GPT2),
    "deepseek_v2": Draw.deepseek,
    "deepseek_v3": Draw.deepseek,
    "deepseek_v32": Draw.indexed,
    "deepseek_v4": Draw.deepseek_v4,
    "falcon": lambda d: (
        d.plain() | {"new_decoder_architecture": d.flag(), "num_kv_heads": 2, "bias": d.flag(), "multi_query": True}
    ),
    "gemma": Draw.llama,
    "gemma2": Draw.llama,
    "gemma3_text": Draw.llama,
    "gemma3n_text": Draw.gemma3n,
    "gemma4_text": Draw.gemma4,
    "glm4": Draw.llama,
    "glm4_moe": lambda d: d.llama() | d.deepseek_experts() | {"use_qk_norm": d.flag()},
    "glm4_moe_lite": Draw.deepseek,
    "glm_moe_dsa": Draw.indexed,
    "gpt2": lambda d: d.renamed(n_embd="hidden_size", n_positions="max_position_embeddings", **GPT2),
    "gpt_neox": lambda d: d.plain() | {"attention_bias": d.flag()},
    "gpt_oss": lambda d: d.llama() | d.experts("num_local_experts"),
    "granite": lambda d: d.grouped() | {"mlp_bias": d.flag()},
    "granitemoehybrid": Draw.granite_hybrid,
    "lfm2": Draw.lfm2,
    "lfm2_moe": lambda d: d.lfm2() | d.experts("num_experts") | {"num_dense_layers": d.of(0, 1)},
    "llama": lambda d: d.llama() | {"mlp_bias": d.flag()},
    "llama4_text": Draw.llama4,
    "minimax_m2": lambda d: d.llama() | d.experts("num_local_experts"),
    "ministral3": Draw.llama,
    "mistral": Draw.grouped,
    "mixtral": lambda d: d.grouped() | d.experts("num_local_experts"),
    "mpt": lambda d: d.renamed(d_model="hidden_size", n_layers="num_hidden_layers", n_heads="num_attention_heads"),
    "nemotron_h": Draw.mamba,
    "olmo2": Draw.grouped,
    "olmo3": Draw.grouped,
    "opt": lambda d: d.plain() | {"ffn_dim": d.width(), "word_embed_proj_dim": d.of(32, 64), "dropout": 0},
    "phi3": Draw.grouped,
    "qwen2": Draw.grouped,
    "qwen2_moe": lambda d: d.grouped() | d.experts("num_experts") | {QWEN_EXPERTS: d.width()},
    "qwen3": Draw.llama,
    "qwen3_5_moe_text": lambda d: d.delta_net() | d.experts("num_experts") | {QWEN_EXPERTS: d.width()},
    "qwen3_5_text": Draw.delta_net,
    "qwen3_moe": lambda d: d.llama() | d.experts("num_experts") | {"decoder_sparse_step": d.of(1, 2)},
    "qwen3_next": lambda d: d.delta_net() | d.experts("num_experts") | {QWEN_EXPERTS: d.width()},
    "smollm3": lambda d: d.grouped() | {"mlp_bias": d.flag(), "no_rope_layer_interval": 2},
}
WITH_TOWER = {
    "gemma4": Draw.gemma4_towers,
    "internvl": Draw.internvl,
    "kimi_k25": Draw.kimi_k25,
    "mistral3": Draw.mistral3,
    "qwen3_vl": lambda d: d.deep_stack(d.llama()),
    "qwen3_vl_moe": lambda d: d.deep_stack(d.llama() | d.experts("num_experts")),
    "gemma3": Draw.gemma3,
    "llama4": Draw.llama4_vision,
    "qwen2_5_vl": lambda d: d.qwen_tower(d.grouped()),
    "qwen3_5": lambda d: d.qwen_tower(d.delta_net()),
    "qwen3_5_moe": lambda d: d.qwen_tower(DECODERS["qwen3_5_moe_text"](d)),
}
ENCODERS = {"bert": Draw.bert, "modernbert": Draw.plain, "roberta": Draw.bert, "xlm-roberta": Draw.bert}
FAMILIES = {
    **{name: (draw, CAUSAL) for name, draw in DECODERS.items()},
    **{name: (draw, transformers.AutoModelForImageTextToText) for name, draw in WITH_TOWER.items()},
    **{name: (draw, transformers.AutoModelForMaskedLM) for name, draw in ENCODERS.items()},
    "t5": (Draw.t5, transformers.AutoModelForSeq2SeqLM),
    "whisper": (Draw.whisper, transformers.AutoModelForSpeechSeq2Seq),
    "vit": (
        lambda d: d.core() | {"image_size": 96, "patch_size": d.of(8, 16), "num_labels": d.randint(2, 50)},
        transformers.AutoModelForImageClassification,
    ),
}


def config_of(family, seed):
    return FAMILIES[family][0](Draw(f"{family} {seed}")) | {"model_type": family}


def build(config, kind=None, **options):
    kind = kind or FAMILIES[config["model_type"]][1]
    return kind.from_config(transformers.AutoConfig.for_model(**config), **options)


def size_on_meta(config, kind=None):
    with torch.device("meta"):
        return sum(parameter.numel() for parameter in build(config, kind).parameters())


def test_every_reader_is_listed_here_and_in_the_manual(root):
    sources = "".join(path.read_text() for path in (root / "model/readers/families").glob("*.cpp"))
    tables = re.findall(r"^Readers \w+\(\) \{(.*?);", sources, re.S | re.M)
    readers = {name for table in tables for name in re.findall(r'"(.+?)"', table)}
    # transformers builds the first four only inside their whole models, and lacks `kimi_k2`. `gemma3n` needs timm.
    others = {"qwen2_5_vl_text", "qwen3_vl_text", "qwen3_vl_moe_text", "mistral4", "kimi_k2", "gemma3n"}
    assert readers - others == set(FAMILIES)
    manual = (root / "docs/models.md").read_text()
    assert [name for name in FAMILIES if f"`{name.removesuffix('_text')}`" not in manual] == []


@pytest.mark.parametrize("family", FAMILIES)
def test_random_shapes_have_transformers_count(meshplan, job_file, family):
    for seed in range(4):
        config = config_of(family, seed)
        counted = meshplan.json("estimate", "--model", job_file(config, "config.json"))["parameters"]
        assert counted == size_on_meta(config), config


@pytest.mark.parametrize("family", ["bert", "roberta", "modernbert", "llama", "gpt2"])
def test_a_classifier_has_transformers_count(meshplan, job_file, family):
    config = config_of(family, 0)
    counted = meshplan.json("estimate", "--model", job_file(config, "config.json"), "--set", "model.labels=7")
    kind = transformers.AutoModelForSequenceClassification
    assert counted["parameters"] == size_on_meta(config | {"num_labels": 7}, kind)


def predicted(meshplan, job_file, config, attention, **training):
    training |= {"precision": "bf16", "attention": "eager" if attention == "eager" else "flash2"}
    job = {"model": str(job_file(config, "config.json")), "training": training}
    return meshplan.json("estimate", job_file(job))["saved_gib_per_sample"] * 2**30


# A CPU's dropout saves a wider mask than a GPU's, so none of these has any.
TRACED = [
    *((family, "sdpa") for family in ["bert", "deepseek_v3", "gemma3_text", "glm4_moe", "gpt_neox", "llama4_text"]),
    *((family, "sdpa") for family in ["modernbert", "olmo3", "opt", "phi3", "qwen2_moe"]),
    *((family, "eager") for family in ["bloom", "gemma2", "gpt_oss", "nemotron_h", "qwen3_5_text", "t5"]),
]


@pytest.mark.parametrize(("family", "attention"), TRACED)
def test_saved_activations_match_a_trace(meshplan, job_file, family, attention):
    config = config_of(family, 1)
    model = build(config, attn_implementation=attention, dtype=torch.bfloat16)
    tokens = torch.randint(2, config["vocab_size"], (2, 128))
    traced = saved_bytes(model, input_ids=tokens, labels=tokens) / len(tokens)
    # NeoX's two branches read one input, which is counted for each: the safe side.
    most = 1.15 if family == "gpt_neox" else 1.1
    assert 0.9 < predicted(meshplan, job_file, config, attention, seq_len=128) / traced < most


def test_a_vits_activations_match_a_trace(meshplan, job_file):
    config = config_of("vit", 1)
    model = build(config, dtype=torch.bfloat16)
    pixels = torch.rand(1, 3, 96, 96, dtype=torch.bfloat16)
    traced = saved_bytes(model, pixel_values=pixels, labels=torch.tensor([1]))
    assert predicted(meshplan, job_file, config, "sdpa") == pytest.approx(traced, rel=0.1)


@pytest.mark.parametrize("frozen", [False, True])
def test_a_vision_towers_activations_match_a_trace(meshplan, job_file, frozen):
    config = config_of("gemma3", 1) | {"image_token_index": 5}
    model = build(config, dtype=torch.bfloat16)
    model.model.vision_tower.requires_grad_(not frozen)
    model.model.multi_modal_projector.requires_grad_(not frozen)
    tokens = torch.tensor([[5] * 12 + [7] * 20])
    pixels = torch.rand(3, 3, 56, 56, dtype=torch.bfloat16)
    inputs = {"input_ids": tokens, "labels": tokens, "pixel_values": pixels, "token_type_ids": torch.zeros_like(tokens)}
    ours = predicted(meshplan, job_file, config, "sdpa", seq_len=32, images=3, freeze_vision=frozen)
    assert ours == pytest.approx(saved_bytes(model, **inputs), rel=0.1)
