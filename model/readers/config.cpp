#include "model/readers/config.hpp"

#include "model/readers/families/keys.hpp"

namespace meshplan {
namespace {

const families::Readers& all_readers() {
  static const families::Readers kAll = [] {
    using namespace families;
    Readers all;
    for (const auto readers : {dense_readers, expert_readers, layernorm_readers, encoder_readers,
                               hybrid_readers, vision_readers, sparse_readers, gemma_readers})
      all.merge(readers());
    return all;
  }();
  return kAll;
}

const Value* nested_config(const Fields& config) {
  return config.has("text_config") ? config.find("text_config") : config.find("llm_config");
}

Fields language_config(const Fields& config) {
  const Value* nested = nested_config(config);
  return nested != nullptr ? Fields(*nested) : config;
}

// A reader ignores the keys that it does not know, and these would make its count far too small.
void refuse_other_layers(const Fields& config, const Transformer& model) {
  for (const std::string_view key :
       {"num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts"}) {
    if (model.experts || config.maybe_count(key, kNotNegative).value_or(0) <= 1) continue;
    config.at(key).refuse(msg::model_assumed_lacks_experts, msg::model_assume_experts);
  }
}

Transformer read_family(const Fields& config, const std::optional<std::string>& assume) {
  const std::string type =
      assume ? config.maybe_string("model_type").value_or("") : config.string("model_type");
  const Value* nested = nested_config(config);
  const bool assumes = assume && *assume != type;
  const auto reader = all_readers().find(assume.value_or(type));
  if (reader != all_readers().end() && (!assumes || nested == nullptr)) {
    Transformer model = reader->second(config);
    if (!assumes) return model;
    refuse_other_layers(config, model);
    model.arch.notes.push_back(
        msg::model_read_as(reader->first, type.empty() ? Argument(msg::model_without_type) : Argument(type)));
    return model;
  }
  if (nested == nullptr) config.at("model_type").refuse(msg::model_unknown_type, msg::model_trace_or_assume);
  Transformer model = read_family(Fields(*nested), assume);
  const Message note = msg::model_only_language_model(nested->key, type);
  model.arch.notes.push_back(nested->key == "llm_config" ? msg::model_form_untested(note) : note);
  return model;
}

void read_head(const Fields& config, const ConfigChoices& choices, Transformer& model) {
  if (choices.labels) {
    model.classify(*choices.labels);
    return;
  }
  for (const std::string& name : config.strings("architectures")) {
    const auto is = [&](std::string_view ending) { return name.ends_with(ending); };
    if (is("ForSequenceClassification") || is("ForImageClassification")) {
      model.classify(families::labels_of(config));
    } else if (!is("ForCausalLM") && !is("LMHeadModel") && !is("ForMaskedLM") &&
               !is("ForConditionalGeneration")) {
      model.arch.notes.push_back(msg::model_other_head(name, model.head.kind));
    }
  }
}

void read_checkpoint(const Fields& config, Architecture& model) {
  const Value* outer = config.find("quantization_config");
  if (const Value* quantisation =
          outer != nullptr ? outer : language_config(config).find("quantization_config")) {
    model.mxfp4_experts = Fields(*quantisation).maybe_string("quant_method") == "mxfp4";
    if (!model.mxfp4_experts) model.notes.push_back(msg::model_checkpoint_quantised());
  }
  for (const std::string_view key : {"num_nextn_predict_layers", "mtp_num_hidden_layers"}) {
    if (language_config(config).maybe_count(key, kNotNegative).value_or(0) > 0)
      model.notes.push_back(msg::model_mtp_left_out());
  }
}

}  // namespace

Transformer families::read_language_model(const Fields& config, std::string_view usual_type) {
  Transformer model = all_readers().at(usual_type)(language_config(config));
  model.embedding.tied = flag_of(config, "tie_word_embeddings", model.embedding.tied);
  return model;
}

Transformer families::read_any_language_model(const Fields& config, std::string_view usual_type) {
  const Fields text(config.at("text_config"));
  const std::string type = text.maybe_string("model_type").value_or(std::string(usual_type));
  if (!all_readers().contains(type))
    text.at("model_type").refuse(msg::model_unknown_type, msg::model_trace_or_assume);
  Transformer model = all_readers().at(type)(text);
  // These classes tie the head unless the outer config says otherwise, but loading a checkpoint that has its
  // own head unties it again. The inner config may say which it has.
  if (!config.has("tie_word_embeddings") && !text.has("tie_word_embeddings"))
    model.arch.notes.push_back(msg::model_tie_unstated(model.embedding.vocab * model.arch.hidden));
  model.embedding.tied = flag_of(config, "tie_word_embeddings", flag_of(text, "tie_word_embeddings", true));
  return model;
}

Architecture read_config(const Value& config, const ConfigChoices& choices) {
  const Fields fields(config);
  Transformer transformer = read_family(fields, choices.assume);
  read_head(fields, choices, transformer);
  read_checkpoint(fields, transformer.arch);
  transformer.arch.model_type = fields.maybe_string("model_type").value_or("unknown");
  return arrange(transformer);
}

std::vector<std::string_view> model_types() {
  std::vector<std::string_view> types;
  for (const auto& [type, reader] : all_readers()) types.emplace_back(type);
  return types;
}

}  // namespace meshplan
