#include "planner/capacity/cluster_space.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <set>

#include "base/messages/capacity.hpp"
#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "hwprofiles/topology.hpp"
#include "model/arch/limits.hpp"
#include "planner/job/cluster_section.hpp"
#include "planner/job/job_edit.hpp"
#include "planner/job/job_file.hpp"
#include "planner/job/prices.hpp"

namespace meshplan {
namespace {

// Where the job sets no limit, a search goes as far as a cloud's quota is assumed to reach, and scaling far
// enough for a first look.
constexpr Count kUsualMostNodes = 64;
constexpr Count kUsualScaledNodes = 8;
constexpr Range kOpenNodesRange{1, 4096};

// An entry of the `cluster` section, or null.
const Value* entry(const Value& document, std::string_view key) {
  const Value* cluster = document.find("cluster");
  return cluster != nullptr ? cluster->find(key) : nullptr;
}

bool has_any(const Value& document, std::initializer_list<std::string_view> keys) {
  return std::ranges::any_of(keys, [&](std::string_view key) { return entry(document, key) != nullptr; });
}

void drop(Value& document, const std::string& key) {
  if (entry(document, key) != nullptr) apply_edits(document, {{"cluster." + key, kOpen}});
}

std::vector<Value> items_of(const Value& value) {
  if (is_several(value) && !value.is_list()) {
    std::vector<Value> items;
    for (const std::string& piece : split(value.text, ',')) items.emplace_back(value).text = piece;
    return items;
  }
  const std::span<const Value> items = read_list(value);
  if (items.empty()) value.refuse(msg::cluster_list_empty, msg::cluster_list_empty_hint);
  return {items.begin(), items.end()};
}

// Figures that describe one machine stand for the default node, unless the job asks for a search.
bool searches_catalogue(const Value& document) {
  if (const Value* node = entry(document, "node")) return is_any(*node);
  if (entry(document, "gpu") != nullptr) return false;
  return has_any(document, {"providers", "gpu_types"}) ||
         !has_any(document, {"gpus_per_node", "network", "intra_node", "gpu_memory_gib", "host_memory_gib",
                             "usd_per_node_hour", "vcpus"});
}

std::vector<Count> sizes_between(Count first, Count last) {
  std::vector<Count> sizes(last - first + 1);
  std::iota(sizes.begin(), sizes.end(), first);
  return sizes;
}

std::vector<Count> read_range(const Value& nodes, Count most) {
  if (is_any(nodes)) return sizes_between(1, most);
  std::set<Count> sizes;
  for (const Value& item : nodes.is_list() ? items_of(nodes) : std::vector{nodes}) {
    std::vector<Count> ends;
    for (const std::string& text : split(as_typed(read_string(item)), '-')) {
      Value end = item;
      end.text = text;
      if (!parse_number(text) || ends.size() == 2)
        item.refuse(msg::nodes_not_a_range, msg::nodes_not_a_range_hint);
      ends.push_back(read_count(end, kOpenNodesRange));
    }
    if (ends.front() > ends.back())
      item.refuse(msg::nodes_range_backwards, msg::nodes_range_backwards_hint(ends.back(), ends.front()));
    for (const Count size : sizes_between(ends.front(), ends.back())) sizes.insert(size);
  }
  return {sizes.begin(), sizes.end()};
}

std::vector<Count> read_open_sizes(const Value& document) {
  const Value* limit = entry(document, "max_nodes");
  const Count most = limit != nullptr ? read_count(*limit, kOpenNodesRange) : kUsualMostNodes;
  const Value* nodes = entry(document, "nodes");
  if (nodes != nullptr && is_range(*nodes)) {
    Fields(*document.find("cluster")).exclusive("nodes", "gpus");
    std::vector<Count> sizes = read_range(*nodes, most);
    if (limit != nullptr) std::erase_if(sizes, [&](Count size) { return size > most; });
    if (sizes.empty()) limit->refuse(msg::max_nodes_leaves_no_size, msg::max_nodes_hint);
    return sizes;
  }
  const Value* node = entry(document, "node");
  const bool is_local = node != nullptr && fold(node->text) == kLocalNode;
  if (has_any(document, {"nodes", "gpus"}) || is_local) return {};
  return sizes_between(1, most);
}

struct NamedNode {
  Value reference;
  Node node;
};

// "a100" takes every A100, but "a10" neither those nor the A10G.
bool has_gpu_type(const Node& node, const std::string& type) {
  std::string start;
  for (const std::string& piece : split(node.gpu.name, '-')) {
    start += piece;
    if (fold(start) == fold(type)) return true;
  }
  if (fold(node.gpu.generation.name) == fold(type) && node.gpu.needs_own_software()) return true;
  return fold(node.gpu.title) == fold(type);
}

bool is_of_provider(const Node& node, const std::string& provider) {
  return fold(node.provider) == fold(provider);
}

// Keeps the nodes that match any of `wanted`. `name` gives what the hint offers for one that matches none.
template <class Test, class Name>
void filter(std::vector<NamedNode>& candidates, const Value* wanted, Test matches, Name name) {
  if (wanted == nullptr) return;
  const std::vector<Value> items = items_of(*wanted);
  for (const Value& item : items) {
    const auto is_it = [&](const NamedNode& each) { return matches(each.node, read_string(item)); };
    if (std::ranges::any_of(candidates, is_it)) continue;
    std::set<std::string> known;
    for (const NamedNode& each : candidates) known.insert(std::invoke(name, each.node));
    known.erase("");
    item.refuse(
        msg::filter_matches_no_node,
        known.empty() ? msg::remove_it() : suggest(item.text, std::vector(known.begin(), known.end())));
  }
  std::erase_if(candidates, [&](const NamedNode& each) {
    return std::ranges::none_of(items,
                                [&](const Value& item) { return matches(each.node, read_string(item)); });
  });
}

// There are none where the job has a single node that needs no choosing.
std::vector<NamedNode> read_candidates(const Value& document, const Catalogue& catalogue) {
  std::vector<Value> references;
  const Value* node = entry(document, "node");
  const bool filters = has_any(document, {"providers", "gpu_types"});
  if (const Value* gpu = entry(document, "gpu"); gpu != nullptr && (filters || is_several(*gpu))) {
    gpu->refuse(msg::gpu_leaves_no_nodes, msg::gpu_leaves_no_nodes_hint);
  }
  if (searches_catalogue(document)) {
    for (const std::string& name : catalogue.node_names()) references.push_back(scalar(name, {}));
  } else if (node != nullptr && (filters || is_several(*node))) {
    references = items_of(*node);
  }
  std::vector<NamedNode> candidates;
  for (const Value& reference : references) {
    Node each = catalogue.node(reference);
    const auto is_same = [&](const NamedNode& other) { return other.node.name == each.name; };
    if (std::ranges::none_of(candidates, is_same)) candidates.push_back({reference, std::move(each)});
  }
  if (candidates.empty()) return candidates;
  // The first kind stands for the job, and a GPU's frameworks are the usual ones.
  std::ranges::stable_partition(candidates,
                                [](const NamedNode& each) { return !each.node.gpu.needs_own_software(); });
  filter(candidates, entry(document, "providers"), is_of_provider, &Node::provider);
  filter(candidates, entry(document, "gpu_types"), has_gpu_type,
         [](const Node& each) { return each.gpu.name; });
  if (const Value* gpus = entry(document, "gpus")) {
    const Count count = read_count(*gpus, kGpuRange);
    const Value* nodes = entry(document, "nodes");
    std::erase_if(candidates, [&](const NamedNode& each) {
      return (count > each.node.gpus && count % each.node.gpus != 0) ||
             (each.node.gpu.needs_own_software() && check_slices({each.node, count})) ||
             (nodes != nullptr && read_count(*nodes, kGpuRange) != ceil_div(count, each.node.gpus));
    });
    if (candidates.empty()) gpus->refuse(msg::gpus_fill_no_node, msg::gpus_fill_no_node_hint);
  }
  return candidates;
}

// What the job gives may rule out a node that nobody asked for, as a number of nodes that makes no slice
// does.
std::optional<Job> read_kind(Value document, const NamedNode& candidate, const Catalogue& catalogue,
                             const std::vector<Job>& kinds) {
  const bool is_optional = searches_catalogue(document) &&
                           candidate.node.intra_node.fabric.shape == DomainShape::torus && !kinds.empty();
  document.set("cluster.node", candidate.reference);
  try {
    return read_job(std::move(document), catalogue,
                    kinds.empty() ? std::nullopt : std::optional(kinds[0].model));
  } catch (const InputError&) {
    if (!is_optional) throw;
    return std::nullopt;
  }
}

// A catalogue's other accelerators are searched only where the job names their type or their framework.
void set_aside_unasked(ClusterSpace& space, const Value& document) {
  const auto framework = space.job().framework;
  const auto is_asked = [&](const Job& job) {
    const Gpu& gpu = job.cluster->node.gpu;
    if (framework && !framework->runs_on_gpus) return runs_on(*framework, gpu);
    return !gpu.needs_own_software() || has_any(document, {"gpu_types", "slices"});
  };
  if (std::ranges::none_of(space.kinds, is_asked)) return;
  const auto others = std::ranges::stable_partition(space.kinds, is_asked);
  if (!framework) std::ranges::copy_if(others, std::back_inserter(space.unasked), is_priced);
  space.kinds.erase(others.begin(), others.end());
}

// The job on each candidate. The prices are read once, since they may name any of them.
std::vector<Job> read_kinds(Value document, const std::vector<NamedNode>& candidates,
                            const Catalogue& catalogue) {
  if (candidates.empty()) return {read_job(std::move(document), catalogue)};
  std::map<std::string, OwnPrice> prices;
  if (const Value* given = entry(document, "prices")) {
    std::vector<std::string> known = catalogue.node_names();
    for (const NamedNode& each : candidates) known.push_back(short_name(each.node));
    prices = read_prices(*given, known);
  }
  drop(document, "prices");
  std::vector<Job> kinds;
  for (const NamedNode& each : candidates) {
    std::optional<Job> read = read_kind(document, each, catalogue, kinds);
    if (!read) continue;
    Job& job = *read;
    const OwnPrice& own = prices[fold(short_name(each.node))];
    const std::optional<UsdRate>& rate = job.spot ? own.spot : own.on_demand;
    if (rate && entry(document, "usd_per_node_hour") == nullptr)
      job = edited(job, {{"cluster.usd_per_node_hour", *rate / kUsdPerHour}});
    kinds.push_back(std::move(job));
  }
  return kinds;
}

void check_goal(const ClusterSpace& space) {
  const Job& job = space.job();
  if (space.is_open() && (job.goal.deadline || job.goal.budget) && !job.length) {
    job.refuse({.key = job.goal.deadline ? "goal.deadline" : "goal.budget_usd",
                .reason = msg::goal_needs_length,
                .hint = msg::goal_needs_length_hint});
  }
}

}  // namespace

ClusterSpace read_cluster_space(Value document, const Catalogue& catalogue) {
  spell_out_gpus(document);
  const std::vector<NamedNode> candidates = read_candidates(document, catalogue);
  ClusterSpace space{.sizes = read_open_sizes(document)};
  Value one = document;
  for (const char* key : {"providers", "gpu_types", "max_nodes"}) drop(one, key);
  if (!space.sizes.empty()) apply_edits(one, {{"cluster.nodes", 1}});
  space.kinds = read_kinds(std::move(one), candidates, catalogue);
  if (const Value* limit = entry(document, "max_nodes")) {
    const Count most = read_count(*limit, kOpenNodesRange);
    std::erase_if(space.kinds, [&](const Job& job) { return job.cluster->nodes() > most; });
    if (space.kinds.empty()) limit->refuse(msg::max_nodes_below_size, msg::max_nodes_hint);
  }

  if (searches_catalogue(document)) set_aside_unasked(space, document);
  if (searches_catalogue(document) && space.has_prices()) {
    for (const Job& job : space.kinds) {
      if (!is_priced(job)) space.unpriced.push_back(short_name(job.cluster->node));
    }
    std::erase_if(space.kinds, std::not_fn(is_priced));
  }
  // Clusters are compared on one batch. Left to its default, it is the one that suits the largest.
  const Count batch = std::ranges::max_element(space.kinds, {}, [](const Job& job) {
                        return job.cluster->gpus;
                      })->recipe.global_batch;
  const bool has_objective = document.nearest("goal.minimize").path == "goal.minimize";
  for (std::vector<Job>* jobs : {&space.kinds, &space.unasked}) {
    for (Job& job : *jobs) {
      job.recipe.global_batch = batch;
      if (space.has_several_clusters() && !has_objective) job.goal.minimize = Minimize::cost;
    }
  }
  check_goal(space);
  return space;
}

ClusterSpace read_sizes(Value document, const Catalogue& catalogue) {
  const Value* node = entry(document, "node");
  if (node != nullptr && (is_any(*node) || is_several(*node)))
    node->refuse(msg::scale_several_nodes, msg::scale_several_nodes_hint);
  const Value* nodes = entry(document, "nodes");
  std::vector<Count> sizes;
  if (nodes != nullptr && is_range(*nodes)) {
    sizes = read_open_sizes(document);
  } else if (const Value* most = entry(document, "max_nodes")) {
    sizes = sizes_between(1, read_count(*most, kOpenNodesRange));
  }
  drop(document, "max_nodes");
  if (!sizes.empty()) apply_edits(document, {{"cluster.nodes", 1}});
  Job job = read_job(std::move(document), catalogue);
  const Count given = job.cluster->nodes();
  if (sizes.empty()) sizes = sizes_between(1, given > 1 ? given : kUsualScaledNodes);
  return {{std::move(job)}, std::move(sizes)};
}

Job on_largest_cluster(const ClusterSpace& space) {
  const auto gpus = [&](const Job& job) {
    const std::vector<Count> sizes = shown_sizes(job, space.sizes, std::ssize(space.sizes));
    return sizes.empty() ? job.cluster->gpus : sizes.back() * job.cluster->node.gpus;
  };
  const Job& job = *std::ranges::max_element(space.kinds, {}, [&](const Job& each) {
    return each.cluster->node.gpu.memory.value() * real(gpus(each));
  });
  return resized(job, gpus(job));
}

Job resized(const Job& job, Count gpus) {
  Job other = job;
  other.cluster = std::make_shared<Cluster>(Cluster{job.cluster->node, gpus});
  if (job.cluster->slices && gpus == job.cluster->gpus) other.cluster = job.cluster;
  if (job.cluster->slices && gpus != job.cluster->gpus)
    apply_edits(other.document, {{"cluster.slices", kOpen}});
  apply_edits(other.document, {{"cluster.gpus", gpus}});
  // Left to its default, the size of an unnamed node would follow the count.
  if (job.cluster->node.name.empty())
    apply_edits(other.document, {{"cluster.gpus_per_node", job.cluster->node.gpus}});
  return other;
}

std::vector<Count> shown_sizes(const Job& job, const std::vector<Count>& sizes, Count few) {
  std::vector<Count> shown = sizes;
  Cluster cluster{job.cluster->node};
  std::erase_if(shown, [&](Count size) {
    cluster.gpus = size * cluster.node.gpus;
    return check_slices(cluster).has_value();
  });
  if (std::ssize(shown) <= few) return shown;
  std::erase_if(shown, [&](Count size) {
    return size != sizes.front() && size != sizes.back() &&
           !std::has_single_bit(static_cast<std::uint64_t>(size)) &&
           job.recipe.global_batch % (size * job.cluster->node.gpus) != 0;
  });
  return shown;
}

}  // namespace meshplan
