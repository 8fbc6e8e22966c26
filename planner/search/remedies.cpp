#include "planner/search/remedies.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "model/arch/limits.hpp"
#include "planner/job/job_file.hpp"

namespace meshplan {
namespace {

constexpr Count kShortestSequence = 128;

// More than this many times the nodes is another job, not a small change.
constexpr Count kMostGrowth = 256;

// Host memory is offered in steps of this size.
constexpr Bytes kHostStep = 64 * kGiB;

struct Change {
  std::string words;
  std::vector<std::string> settings;
};

Job changed(const Job& job, const std::vector<std::string>& settings) {
  Value document = job.document;
  for (const std::string& setting : settings) apply_setting(document, setting);
  // A shape's position table follows the sequence.
  const bool is_fixed = !std::holds_alternative<Shape>(job.model.source);
  return read_job(std::move(document), job.catalogue, is_fixed ? std::optional(job.model) : std::nullopt);
}

// Each list goes from the smallest change of its kind to the largest.
std::vector<Change> adapters(const Job& job) {
  std::vector<Change> changes;
  if (!job.model.architecture->is_transformer()) return changes;
  if (job.recipe.method == Method::full) changes.push_back({"LoRA", {"training.method=lora"}});
  if (job.recipe.method != Method::qlora) changes.push_back({"QLoRA", {"training.method=qlora"}});
  return changes;
}

std::vector<Change> open_layout(const Job& job) {
  std::vector<Change> changes;
  if (job.layout.offload == Offload::none) changes.push_back({"Offload", {"layout.offload=null"}});
  if (const Value* layout = job.document.find("layout")) {
    for (const Value& pin : layout->items) {
      changes.push_back({fmt::format("Leaving {} open", pin.path), {pin.path + "=null"}});
    }
    changes.push_back({"Leaving the layout open", {"layout=null"}});
  }
  return changes;
}

std::vector<Change> more_host_memory(const Job& job) {
  const Job roomy = changed(job, {fmt::format("cluster.host_memory_gib={}", kGibRange.most)});
  const std::optional<SearchResult> found = PlanSearch(roomy).recommend();
  if (!found || found->memory.host <= job.cluster->node.host_memory) return {};
  const double gib = std::ceil(found->memory.host / kSafeFullness / kHostStep) * (kHostStep / kGiB);
  return {{fmt::format("Offload, with {} GiB of host memory a node", gib),
           {fmt::format("cluster.host_memory_gib={}", gib)}}};
}

std::vector<Change> more_gpus(const Job& job) {
  const Cluster& cluster = *job.cluster;
  const Count per_node = cluster.node.gpus;
  std::vector<Change> changes;
  for (Count gpus = cluster.gpus + 1; gpus <= per_node; ++gpus) {
    if (per_node % gpus == 0)
      changes.push_back({fmt::format("{} GPUs", gpus), {fmt::format("cluster.gpus={}", gpus)}});
  }
  // Every count up to 8, and then four for each doubling.
  const auto next = [](Count nodes) {
    return nodes +
           std::max<Count>(1, static_cast<Count>(std::bit_floor(static_cast<std::uint64_t>(nodes))) / 4);
  };
  for (Count nodes = next(cluster.nodes());
       nodes <= kMostGrowth * cluster.nodes() && real(nodes * per_node) <= kGpuRange.most;
       nodes = next(nodes)) {
    Change change{fmt::format("{} nodes", nodes), {fmt::format("cluster.nodes={}", nodes)}};
    // Left to its default, the size of an unnamed node would grow with the count.
    if (cluster.node.name.empty())
      change.settings.push_back(fmt::format("cluster.gpus_per_node={}", per_node));
    changes.push_back(std::move(change));
  }
  return changes;
}

std::vector<Change> shorter_sequences(const Job& job) {
  std::vector<Change> changes;
  if (job.model.architecture->sample != SampleKind::sequence) return changes;
  for (Count length = job.recipe.seq_len / 2; length >= kShortestSequence; length /= 2) {
    changes.push_back(
        {fmt::format("Sequences of {} tokens", length), {fmt::format("training.seq_len={}", length)}});
  }
  return changes;
}

std::vector<Change> lighter_recipes(const Job& job) {
  std::vector<Change> changes;
  if (attention_of(job, *home_framework(job)) == AttentionKind::eager) {
    changes.push_back({"Flash attention", {"training.attention=flash2"}});
  }
  if (job.model.architecture->has_tower() && !job.recipe.freeze_vision) {
    changes.push_back({"A frozen vision tower", {"training.freeze_vision=true"}});
  }
  if (job.stack[&Stack::fused_loss] != true)
    changes.push_back({"A fused loss", {"training.fused_loss=true"}});
  if (job.recipe.optimizer == Optimizer::adamw)
    changes.push_back({"8-bit AdamW", {"training.optimizer=adamw-8bit"}});
  return changes;
}

std::vector<Change> other_frameworks(const Job& job, const PlanSearch& plan_search) {
  std::vector<Change> changes;
  if (!job.framework) return changes;
  for (const auto& framework : plan_search.alternatives()) {
    changes.push_back({"Under " + framework->name, {"training.framework=" + framework->name}});
  }
  return changes;
}

}  // namespace

std::optional<Forecast> try_settings(const Job& job, const std::vector<std::string>& settings) {
  const Job other = changed(job, settings);
  PlanSearch plan_search(other);
  const std::optional<SearchResult> found =
      plan_search.has_safe_fit() ? plan_search.recommend() : std::nullopt;
  return found ? std::optional(forecast(other, found->scenario)) : std::nullopt;
}

std::vector<Remedy> find_remedies(const Job& job, const PlanSearch& plan_search) {
  std::vector<Remedy> remedies;
  for (const std::vector<Change>& ladder :
       {open_layout(job), other_frameworks(job, plan_search), lighter_recipes(job), adapters(job),
        more_host_memory(job), more_gpus(job), shorter_sequences(job)}) {
    for (const Change& change : ladder) {
      std::optional<Forecast> result = try_settings(job, change.settings);
      if (!result) continue;
      remedies.push_back({change.words, change.settings, std::move(*result)});
      break;
    }
  }
  return remedies;
}

}  // namespace meshplan
