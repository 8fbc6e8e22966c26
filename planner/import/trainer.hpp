// What the trainers that stand on transformers have in common.
#pragma once

#include "planner/import/draft.hpp"
#include "planner/import/optimizer.hpp"

namespace meshplan::configs {

struct TrainerDefaults {
  Count micro_batch = 0;
  Count epochs = 0;
  bool recomputes = false;
  bool is_bf16 = false;
  std::optional<Count> fsdp_version = 2;  // A tool without one reads `fsdp` itself.
};

// TrainingArguments. What a tool has stated before stays.
void read_training_arguments(Source& source, const TrainerDefaults& defaults);

struct AdapterKeys {
  std::string_view rank;
  std::string_view targets;
  std::string_view saved;
  Count usual_rank = 0;
  const char* usual_dropout = "0";
  bool adapts_all = false;  // By default every linear layer has an adapter, and not only q and v.
};

// `bits` are those of the frozen weights, or 0 where they are not quantised.
void read_adapters(Source& source, const AdapterKeys& keys, Count bits);

void read_attention(Source& source, Names names);
void read_dtype(Source& source, Names names);

// The keys that TRL gave to GRPO, and others took up. Axolotl has them under a `prefix`.
void read_rollout(Source& source, const std::string& prefix, const std::string& usual_share);

// A reference is there wherever the KL term has any weight.
void read_kl_weight(Source& source, std::string_view name, double usual);

// A data file that is on this machine gives the samples' lengths, and with them the length of the run.
void read_data_file_name(Draft& draft, const Value* name);

// Reads a value that is a map, or JSON on a command line.
void read_nested(Source& source, std::string_view name, const std::function<void(Source&)>& read);

}  // namespace meshplan::configs
