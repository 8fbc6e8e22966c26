// Decoders whose attention chooses or pools its keys.
#include <algorithm>

#include "model/readers/families/keys.hpp"

namespace meshplan::families {
namespace {

KeySelection read_selection(const Fields& config) {
  return {config.count("index_topk", kSequenceRange), config.count("index_n_heads", kHeadRange),
          width_of(config, "index_head_dim")};
}

Transformer deepseek_v32(const Fields& config) {
  require_flag(config, "mlp_bias", false);
  Transformer model = like_deepseek(config, {.dense_layers = 3});
  model.attention.selection = read_selection(config);
  model.attention.needs_sdpa = true;
  model.attention.heads_first = false;
  return model;
}

// Which layers use the choice of an earlier one.
std::vector<bool> borrowing_layers(const Fields& config, const Transformer& model) {
  const Value* pattern = config.find("index_topk_pattern");
  const bool has_letters = pattern != nullptr && !pattern->is_list() && !config.has("indexer_types");
  if (has_letters && pattern->text.size() != model.layers.size())
    pattern->refuse(msg::model_not_one_entry_a_layer, msg::model_match_layer_count);
  const std::string_view key =
      config.has("indexer_types") || has_letters ? "indexer_types" : "index_topk_pattern";
  const std::span<const Value> types = layer_list(config, key, model);
  const Count period =
      std::max<Count>(1, config.maybe_count("index_topk_freq", or_zero(kLayerRange)).value_or(1));
  const Count offset = config.maybe_count("index_skip_topk_offset", or_zero(kLayerRange)).value_or(2);
  std::vector<bool> borrows(model.layers.size());
  for (Count i = 0; i < std::ssize(borrows); ++i) {
    if (has_letters) {
      borrows[i] = pattern->text[i] == 'S';
    } else {
      borrows[i] = types.empty() ? std::max<Count>(0, i - offset + 1) % period != 0
                                 : read_choice(types[i], names("full", "shared")) == 1;
    }
  }
  return borrows;
}

Transformer glm_moe_dsa(const Fields& config) {
  Transformer model = deepseek_v32(config);
  model.refine = [borrows = borrowing_layers(config, model)](std::vector<Part>& parts, Count layer) {
    std::get<Attention>(parts.front()).selection->borrowed = borrows[layer];
  };
  return model;
}

// These are the kinds of DeepSeek-V4's layers. Only a `sparse` one has an indexer.
enum class Pooling : std::uint8_t { none, sparse, heavy };
constexpr auto kPoolingNames =
    names("sliding_attention", "compressed_sparse_attention", "heavily_compressed_attention");

std::vector<Pooling> read_pooling(const Fields& config, Count layers) {
  const bool named = config.has("layer_types");
  const Value* listed = config.find(named ? "layer_types" : "compress_ratios");
  // The list also covers the layers of multi-token prediction.
  if (listed != nullptr && std::ssize(read_list(*listed)) < layers)
    listed->refuse(msg::model_not_one_entry_a_layer, msg::model_match_layer_count);
  std::vector<Pooling> kinds(layers, Pooling::heavy);
  for (Count i = 0; i < layers; ++i) {
    if (listed != nullptr) {
      kinds[i] =
          static_cast<Pooling>(read_choice(listed->items[i], named ? kPoolingNames : names("0", "4", "128")));
    } else if (i > 2 && i % 2 == 1) {
      kinds[i] = Pooling::sparse;
    }
  }
  return kinds;
}

Transformer deepseek_v4(const Fields& config) {
  require_flag(config, "mlp_bias", false);
  Transformer model =
      like_llama(config, {.kv_heads = 1, .head_dim = 512, .ffn_key = "moe_intermediate_size"});
  model.arch.norm.scales_in_fp32 = model.arch.lacks_sdpa = true;
  model.arch.streams = config.maybe_count("hc_mult", kFactorRange).value_or(4);
  Attention& attention = model.attention;
  attention.window = window_of(config, 128);
  attention.sinks = true;  // They are held in fp32, which raises the scores that they join.
  attention.compressed = {.q_rank = width_of(config, "q_lora_rank"),
                          .rope_dim = width_of(config, "qk_rope_head_dim", ceil_div(attention.head_dim, 8)),
                          .out_groups = read_kv_heads(config.at("o_groups"), attention.heads),
                          .out_rank = width_of(config, "o_lora_rank")};
  Experts& experts = add_experts(config, model, model.mlp.width);
  experts.expert.activation = Activation::clamped;
  experts.shared_width = experts.expert.width;

  const Fields rates = config.has("compress_rates") ? Fields(config.at("compress_rates")) : config;
  const Count sparse = width_of(rates, kPoolingNames[1], width_of(config, "compress_rate_csa", 4));
  const Count heavy = width_of(rates, kPoolingNames[2], width_of(config, "compress_rate_hca", 128));
  const StreamStep weigh{StreamStep::Kind::weigh, layers_of(config, "hc_sinkhorn_iters", 20)};
  model.after_embedding = {StreamStep{StreamStep::Kind::copy}};
  model.before_head = {StreamStep{StreamStep::Kind::sum}};
  model.refine = [=, kinds = read_pooling(config, std::ssize(model.layers)),
                  selection = read_selection(config)](std::vector<Part>& parts, Count layer) {
    auto own = std::get<Attention>(parts.front());
    if (kinds[layer] != Pooling::none)
      own.compressed->ratio = kinds[layer] == Pooling::sparse ? sparse : heavy;
    if (kinds[layer] == Pooling::sparse) own.selection = selection;
    const StreamStep spread{StreamStep::Kind::spread};
    parts = {weigh, own, spread, weigh, parts.back(), spread};
  };
  return model;
}

}  // namespace

Readers sparse_readers() {
  return {{"deepseek_v32", deepseek_v32}, {"deepseek_v4", deepseek_v4}, {"glm_moe_dsa", glm_moe_dsa}};
}

}  // namespace meshplan::families
