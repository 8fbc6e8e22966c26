// What the virtual GPU's Python part knows of a script: its operations, its modules and its job.
#pragma once

#include <filesystem>

#include "model/arch/traced.hpp"
#include "planner/search/dry_run.hpp"

namespace meshplan {

struct TensorShape {
  std::string text;  // "bf16[4, 4096]"
  double elements = 0;
  Bytes bytes;
  Count last = 0;  // It is the size of the last dimension, if there are several.
};

struct CallProduct {
  Gemm gemm;
  bool sums_batch = false;  // It is a convolution's weight gradient.
};

// An operator on tensors of certain shapes.
struct Call {
  std::string name;
  std::vector<CallProduct> products;
  std::optional<FlashAttention> attention;
  Bytes traffic;  // It moves this besides.
  bool modelled = true;
  bool on_host = false;
  std::vector<TensorShape> writes;
};

struct Site {
  std::size_t module = 0;
  std::string line;
};

struct ScriptModule {
  std::string name;
  std::string pattern;    // It is the name with `*` for its index among modules of one class.
  std::size_t block = 0;  // It lies in this child of a list of modules, or in none.
  std::vector<TracedParameter> parameters;
};

struct ScriptReport {
  std::filesystem::path log;
  std::string torch;
  std::vector<Call> calls;  // The first of each of these three stands for none.
  std::vector<Site> sites;
  std::vector<ScriptModule> modules;
  std::vector<MadeUpRead> made_up;
  std::vector<std::string> blocked;
  bool deals_experts = false;
  bool lacks_hub_kernels = false;

  JobEdits job;
  std::string model_class;
  std::string model_name;
  std::string config;  // It is the text of a config.json, where the model is from transformers.
  Count ranks = 1;
  Count micro_batches = 0;
  Count vocabulary = 0;
  Count parameters = 0;
  Count trainable = 0;

  // With `merges_layers`, the module is given by its pattern.
  [[nodiscard]] Place place(std::size_t site, std::size_t call, bool merges_layers) const;

  // The value of a key of `job`, or the default one.
  template <class T>
  [[nodiscard]] T key(std::string_view name, T otherwise) const {
    for (const JobEdit& edit : job) {
      if (edit.key != name) continue;
      if constexpr (NamedEnum<T>)
        return read_enum<T>(scalar(std::get<std::string>(edit.value), {}));
      else
        return std::get<T>(edit.value);
    }
    return otherwise;
  }
};

ScriptReport read_script_report(const std::filesystem::path& file);

}  // namespace meshplan
