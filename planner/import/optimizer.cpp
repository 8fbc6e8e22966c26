#include "planner/import/optimizer.hpp"

#include "base/messages/common.hpp"
#include "base/text.hpp"

namespace meshplan::configs {

void read_optimizer(Source& source, Names names) {
  const Value* value = source.take(names, "training.optimizer");
  if (value == nullptr) return;
  const std::string name = fold(read_string(*value));
  std::string ours =
      std::string(holds(name, "paged") ? "paged-" : "") + (holds(name, "8bit") ? "adamw-8bit" : "adamw");
  for (const char* other : {"lion", "adafactor", "sgd", "muon"}) ours = holds(name, other) ? other : ours;
  if (ours == "sgd" && holds(source.choice({"optim_args"}), "momentum")) ours = "sgd-momentum";
  if (holds(name, "4bit")) ours = "adamw-8bit";
  const bool is_plain_adam =
      holds(name, "adam") && !holds(name, "galore") && !holds(name, "apollo") && !holds(name, "4bit");
  if (holds(ours, "adamw") && !is_plain_adam) source.approximate(names, msg::verbatim(ours));
  source.draft.state("training.optimizer", ours, *value);
  if (name == "adamwtorch") source.draft.assume("stack.optimizer_impl", "foreach");
}

}  // namespace meshplan::configs
