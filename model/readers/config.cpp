#include "model/readers/config.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/readers/families/keys.hpp"

namespace meshplan {
namespace {

using families::Reader;

std::vector<Reader> all_readers() {
  std::vector<Reader> all;
  for (const families::Readers readers :
       {families::dense_readers(), families::expert_readers(), families::layernorm_readers(),
        families::encoder_readers(), families::hybrid_readers(), families::vision_readers()}) {
    all.insert(all.end(), readers.begin(), readers.end());
  }
  return all;
}

std::optional<Reader> reader_of(std::string_view type) {
  const std::vector<Reader> readers = all_readers();
  const auto found = std::ranges::find(readers, type, &Reader::model_type);
  return found == readers.end() ? std::nullopt : std::optional(*found);
}

const Value* nested_config(const Fields& config) {
  return config.has("text_config") ? config.find("text_config") : config.find("llm_config");
}

// A reader ignores the keys that it does not know, and these would make its count far too small.
void refuse_other_layers(const Fields& config, const Transformer& model) {
  for (const std::string_view key :
       {"num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts"}) {
    if (model.experts || config.maybe_count(key, kNotNegative).value_or(0) <= 1) continue;
    config.at(key).refuse("asks for experts, and the assumed family has none",
                          "Assume one that has, such as mixtral, qwen3_moe or deepseek_v3.");
  }
}

Transformer read_family(const Fields& config, const std::optional<std::string>& assume) {
  const std::string type =
      assume ? config.maybe_string("model_type").value_or("") : config.string("model_type");
  const Value* nested = nested_config(config);
  if (const std::optional<Reader> reader = reader_of(assume.value_or(type));
      reader && (!assume || nested == nullptr || *assume == type)) {
    Transformer model = reader->read(config);
    if (!assume || *assume == type) return model;
    refuse_other_layers(config, model);
    model.whole.notes.push_back(
        fmt::format("The config is read as {}, as asked; whatever {} does differently is not counted. "
                    "Compare the parameter "
                    "count with the checkpoint's.",
                    *assume, type.empty() ? "the model" : type));
    return model;
  }
  if (nested == nullptr) {
    config.at("model_type")
        .refuse(
            "is not a model type that meshplan reads",
            "If it is built like one that is, say so, as with --assume llama; or give its shape in the job.");
  }
  Transformer model = read_family(Fields(*nested), assume);
  model.whole.notes.push_back(
      fmt::format("Only the language model under {} is counted: the other towers of {} are unknown, and need "
                  "memory too.{}",
                  nested->key, type,
                  nested->key == "llm_config" ? " This form has not been tested on a real file." : ""));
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
      model.whole.notes.push_back(fmt::format("The config names {}; it is planned with a head of kind {}.",
                                              name, name_of(model.head.kind)));
    }
  }
}

void read_checkpoint(const Fields& config, Architecture& model) {
  if (const Value* quantisation = config.find("quantization_config")) {
    model.mxfp4_experts = Fields(*quantisation).maybe_string("quant_method") == "mxfp4";
    if (!model.mxfp4_experts) {
      model.notes.emplace_back(
          "The checkpoint is quantised; the forecast holds its weights at the training precision.");
    }
  }
  const Value* nested = nested_config(config);
  const Fields language = nested != nullptr ? Fields(*nested) : config;
  for (const std::string_view key : {"num_nextn_predict_layers", "mtp_num_hidden_layers"}) {
    if (language.maybe_count(key, kNotNegative).value_or(0) == 0) continue;
    model.notes.emplace_back("Multi-token-prediction layers are left out, as transformers leaves them.");
  }
}

}  // namespace

Transformer families::read_language_model(const Fields& config, std::string_view usual_type) {
  const Value* nested = nested_config(config);
  const std::optional<Reader> reader = reader_of(usual_type);
  if (!reader) throw std::logic_error(fmt::format("no reader of {}", usual_type));
  Transformer model = reader->read(nested != nullptr ? Fields(*nested) : config);
  model.embedding.tied = flag_of(config, "tie_word_embeddings", model.embedding.tied);
  return model;
}

Architecture read_config(const Value& config, const std::string& name, const ConfigChoices& choices) {
  const Fields fields(config);
  Transformer transformer = read_family(fields, choices.assume);
  transformer.whole.name = name;
  read_head(fields, choices, transformer);
  read_checkpoint(fields, transformer.whole);
  return arrange(transformer);
}

std::vector<std::string> model_types() {
  std::vector<std::string> types;
  for (const Reader& reader : all_readers()) types.emplace_back(reader.model_type);
  std::ranges::sort(types);
  return types;
}

}  // namespace meshplan
