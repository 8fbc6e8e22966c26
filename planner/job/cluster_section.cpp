#include "planner/job/cluster_section.hpp"

#include <cmath>
#include <utility>

#include "base/messages/common.hpp"
#include "base/messages/job.hpp"
#include "base/text.hpp"
#include "hwprofiles/topology.hpp"
#include "model/arch/divisors.hpp"
#include "model/arch/limits.hpp"
#include "planner/job/key_row.hpp"
#include "planner/job/prices.hpp"

namespace meshplan {
namespace {

// A job that names no hardware is assumed to run on a widely rented 8 x H100 node.
constexpr const char* kUsualNode = "p5.48xlarge";
constexpr Count kUsualGpusPerNode = 8;

constexpr Range kVcpusRange{1, 1e5};

// A figure that was written and read back differs by no more than this share.
constexpr double kRoundTripError = 1e-12;

void refuse_choices(const Fields& fields) {
  const auto refuse = [&](std::string_view key, std::string_view flag) {
    fields.at(key).refuse(msg::job_cluster_is_open, msg::job_give_flag_or_plan(flag));
  };
  const Value* node = fields.find("node");
  if (node != nullptr && (is_any(*node) || is_several(*node))) refuse("node", "--node");
  if (fields.has("nodes") && is_range(fields.at("nodes"))) refuse("nodes", "--nodes");
  for (const std::string_view key : {"providers", "gpu_types"}) {
    if (fields.has(key) && node == nullptr) refuse(key, "--node");
  }
  if (fields.has("max_nodes") && !fields.has("nodes") && !fields.has("gpus")) refuse("max_nodes", "--nodes");
}

Node read_node(const Fields& fields, const Catalogue& catalogue) {
  fields.exclusive("node", "gpu");
  if (fields.has("gpu")) {
    const Gpu gpu = catalogue.gpu(fields.at("gpu"));
    const Count full = gpu.host ? gpu.host->gpus : kUsualGpusPerNode;
    const Count usual = std::min(full, fields.maybe_count("gpus", kGpuRange).value_or(full));
    Node node = node_around(gpu, fields.maybe_count("gpus_per_node", kGpusPerNodeRange).value_or(usual));
    // These are the job's own defaults, and show in the result.
    std::erase(node.guessed, "network");
    std::erase(node.guessed, "host_memory_gib");
    return node;
  }
  if (fields.has("gpus_per_node")) {
    fields.at("gpus_per_node").refuse(msg::job_goes_with_gpu, msg::job_name_a_gpu);
  }
  if (!fields.has("node")) return catalogue.node(scalar(kUsualNode, {}));
  const std::span<const Value> nodes = read_list(fields.at("node"));
  if (nodes.empty()) fields.at("node").refuse(msg::job_names_no_node, msg::job_name_one_node);
  std::optional<Node> named;
  if (fold(read_string(nodes.front())) != kLocalNode) named = catalogue.node(nodes.front());
  const std::optional<Count> gpus = fields.maybe_count("gpus", kGpuRange);
  if (named && (!named->gpu.is_cpu || !gpus)) return *named;
  if (!gpus) return catalogue.local(std::nullopt);
  const Count ranks = ceil_div(*gpus, fields.maybe_count("nodes", kGpuRange).value_or(1));
  if (real(ranks) > kGpusPerNodeRange.most)
    fields.at("gpus").refuse(msg::job_too_many_for_machine, msg::job_name_a_node);
  return named ? shared_among(*named, ranks) : catalogue.local(ranks);
}

Count read_gpus(const Fields& fields, Count per_node) {
  std::optional<Count> gpus = fields.maybe_count("gpus", kGpuRange);
  if (const Value* nodes = fields.find("nodes")) {
    const Count in_nodes = read_count(*nodes, {1, std::floor(kGpuRange.most / real(per_node))}) * per_node;
    if (gpus && ceil_div(*gpus, per_node) * per_node != in_nodes) fields.exclusive("nodes", "gpus");
    gpus = gpus.value_or(in_nodes);
  }
  return gpus.value_or(per_node);
}

void check_size(const Fields& fields, const Cluster& cluster) {
  if (const std::optional<Problem> problem = check_slices(cluster)) {
    if (problem->key == "cluster.slices") fields.at("slices").refuse(problem->reason, problem->hint);
    if (fields.has("gpus")) fields.at("gpus").refuse(problem->reason, problem->hint);
    throw InputError(fields.map().nearest("nodes").origin, *problem);
  }
  const Count per_node = cluster.node.gpus;
  if (cluster.gpus > per_node && cluster.gpus % per_node != 0)
    fields.at("gpus").refuse(msg::job_partial_nodes(per_node),
                             msg::use(nearest_multiples(per_node, cluster.gpus)));
}

// A resolved job repeats the profile's figures. Only one that differs replaces a figure and its guess or
// date.
template <class Q>
bool replaces(Q& figure, Q given) {
  if (std::abs(given.value() - figure.value()) <= kRoundTripError * figure.value()) return false;
  figure = given;
  return true;
}

void confirm(Guesses& guessed, std::string_view key) {
  std::erase_if(guessed, [&](const std::string& guess) { return guess.starts_with(key); });
}

void read_links(const Fields& fields, Node& node) {
  if (const Value* section = fields.find("intra_node")) {
    IntraNode old = node.intra_node;
    change_intra_node(node, *section);
    const IntraNode& now = node.intra_node;
    if (replaces(old.rate, now.rate) || old.kind != now.kind || old.p2p != now.p2p)
      confirm(node.guessed, "intra_node");
  }
  if (const Value* section = fields.find("network")) {
    Network old = node.network;
    change_network(node, *section);
    const Network& now = node.network;
    if (replaces(old.rate, now.rate) || old.kind != now.kind || now.measured_all_reduce)
      confirm(node.guessed, "network");
  }
}

void read_memory(const Fields& fields, Node& node) {
  const auto gpu = fields.maybe_number("gpu_memory_gib", kGibRange);
  if (gpu && replaces(node.gpu.memory, *gpu * kGiB)) confirm(node.gpu.guessed, "memory_mib");
  const auto host = fields.maybe_number("host_memory_gib", kGibRange);
  if (host && replaces(node.host_memory, *host * kGiB)) confirm(node.guessed, "host_memory_gib");
  const auto vcpus = fields.maybe_count("vcpus", kVcpusRange);
  if (vcpus && std::exchange(node.vcpus, *vcpus) != *vcpus) confirm(node.guessed, "vcpus");
}

void read_power_limit(const Fields& fields, Gpu& gpu) {
  // No part runs on less than about a tenth of its own limit.
  constexpr double kLeastShare = 0.1;
  const Value* limit = fields.find("power_limit_w");
  if (limit == nullptr) return;
  if (!gpu.power) limit->refuse(msg::job_part_has_no_power, msg::job_add_power);
  if (read_number(*limit, kPositive) > *gpu.power)
    limit->refuse(msg::job_power_over_part(*gpu.power, gpu.title), msg::remove_it);
  gpu.power_limit = read_number(*limit, {kLeastShare * gpu.power.value_or(0), gpu.power.value_or(0)});
}

void read_price(const Fields& fields, Node& node, const Catalogue& catalogue) {
  const bool spot = fields.maybe_flag("spot").value_or(false);
  std::optional<UsdRate> rate;
  if (const Value* prices = fields.find("prices")) {
    std::vector<std::string> known = catalogue.node_names();
    known.push_back(short_name(node));
    const OwnPrice own = read_prices(*prices, known)[fold(short_name(node))];
    rate = spot ? own.spot : own.on_demand;
  }
  if (const auto usd = fields.maybe_number("usd_per_node_hour", kPriceRange)) rate = *usd * kUsdPerHour;
  std::optional<Price>& price = spot ? node.spot : node.on_demand;
  if (!rate || (price && !replaces(price->rate, *rate))) return;
  price = Price{*rate, ""};
  confirm(node.guessed, "price");
}

}  // namespace

bool is_any(const Value& value) { return fold(trim(value.text)) == "any"; }

bool is_several(const Value& value) {
  if (value.is_list()) return value.items.size() > 1;
  std::error_code absent;
  return value.text.find(',') != std::string::npos && !std::filesystem::exists(read_path(value), absent);
}

bool is_range(const Value& nodes) {
  const std::string text = as_typed(nodes.text);
  const std::size_t dash = text.find('-');
  return nodes.is_list() || is_any(nodes) ||
         (dash != std::string::npos && parse_number(text.substr(0, dash)).has_value());
}

void spell_out_gpus(Value& job) {
  for (const std::string key : {"cluster.gpu", "cluster.gpus", "cluster.node"}) {
    const Value given = job.nearest(key);
    const std::optional<CountedGpu> counted = split_count(given.text);
    // The names of nodes may end like a count, as g5.x8 would.
    if (given.path != key || !counted || ProfileRegistry::is_path(given.text) ||
        (given.key == "node" && !parse_number(as_typed(given.text).substr(0, 1))))
      continue;
    job.set(key, {});
    const Fields cluster(job.nearest("cluster"));
    Value count = given;
    count.text = counted->count;
    const bool is_sized = cluster.has("nodes") || cluster.has("gpus");
    const char* counts = is_sized || cluster.has("max_nodes") ? "gpus_per_node" : "gpus";
    if (cluster.has("gpu") || cluster.has(counts) ||
        (is_sized && read_count(count, kGpuRange) > kUsualGpusPerNode))
      given.refuse(msg::job_gpus_clash, msg::job_give_gpus_apart);
    job.set(std::string("cluster.") + counts, count);
    job.set("cluster.gpu", scalar(counted->name, given.origin));
  }
}

void read_cluster(const Fields& fields, Job& job) {
  refuse_choices(fields);
  Node node = read_node(fields, job.catalogue);
  const Count gpus = read_gpus(fields, node.gpus);
  read_links(fields, node);
  read_memory(fields, node);
  read_power_limit(fields, node.gpu);
  read_price(fields, node, job.catalogue);
  job.cluster =
      std::make_shared<Cluster>(Cluster{std::move(node), gpus, fields.maybe_count("slices", kGpuRange)});
  check_size(fields, *job.cluster);
}

JobEdits write_cluster(const Job& job) {
  const Node& node = job.cluster->node;
  JobEdits keys;
  const auto add = [&](const std::string& name, auto value) { keys.emplace_back("cluster." + name, value); };
  const auto add_in = [&](const std::string& name, auto figure, decltype(figure) unit) {
    add(name, in_unit(figure.value(), unit.value()));
  };
  if (node.name.empty()) {
    add("gpu", node.gpu.name);
    add("gpus_per_node", node.gpus);
  } else {
    add("node", node.name);
  }
  add("nodes", job.cluster->nodes());
  add("gpus", job.cluster->gpus);
  if (const std::optional<Count> slices = job.cluster->slices) add("slices", *slices);
  const Network& network = node.network;
  add("network.kind", network.kind);
  add_in("network.gbps_per_node", network.rate, kGbitPerSecond);
  add("network.nics", network.nics);
  add("network.gpudirect", network.gpudirect);
  add_in("network.latency_us", network.fabric.latency, kMicrosecond);
  if (network.measured_all_reduce)
    add_in("network.measured_all_reduce_gb_s", *network.measured_all_reduce, kGBPerSecond);
  const IntraNode& links = node.intra_node;
  add("intra_node.kind", links.kind);
  add_in("intra_node.gb_s", links.rate, kGBPerSecond);
  if (links.island) add("intra_node.island", *links.island);
  if (links.kind == IntraNodeKind::pcie || links.island) add("intra_node.p2p", links.p2p);
  add("gpu_memory_gib", node.gpu.memory / kGiB);
  if (node.gpu.power_limit) add("power_limit_w", *node.gpu.power_limit);
  add("host_memory_gib", node.host_memory / kGiB);
  add("vcpus", node.vcpus);
  if (const std::optional<Price>& price = job.price()) add_in("usd_per_node_hour", price->rate, kUsdPerHour);
  return keys;
}

}  // namespace meshplan
