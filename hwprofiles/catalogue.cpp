#include "hwprofiles/catalogue.hpp"

#include <algorithm>
#include <cmath>

#include "base/messages/catalogue.hpp"
#include "base/messages/common.hpp"
#include "base/messages/documents.hpp"
#include "base/text.hpp"
#include "hwprofiles/constants.hpp"

namespace meshplan {

EmbeddedFiles hardware_profiles();

namespace {

// A PCIe 3 slot of 16 lanes carries this in one direction, and each generation doubles it.
constexpr ByteRate kPcie3 = 16 * kGBPerSecond;

// These are assumed around a GPU whose node is not named. An SXM or OAM part sits on a board, and others are
// cards.
constexpr ByteRate kBoardInfinibandPerGpu = 200 * kGbitPerSecond;
constexpr ByteRate kCardEthernetPerNode = 25 * kGbitPerSecond;
constexpr Bytes kBoardHostMemoryPerGpu = 200 * kGiB;
constexpr Bytes kCardHostMemoryPerGpu = 96 * kGiB;
constexpr Count kVcpusPerGpu = 12;  // AWS's p4d and g5.12xlarge have as many.

// The largest pod has a tenth of this many chips.
constexpr double kMostInDomain = 1e5;

constexpr const char* kCpu = "cpu";

void check_format(const Value& document) {
  const Fields fields(document);
  if (fields.maybe_count("format", kPositive).value_or(kProfileFormat) > kProfileFormat)
    fields.at("format").refuse(msg::file_format_too_new, msg::file_update_meshplan);
}

std::string reference_to(const Profile& profile) {
  return profile.file.empty() ? profile.name : profile.file.string();
}

EnumMap<Protocol, Seconds> read_hops(const Value& list) {
  EnumMap<Protocol, Seconds> hops;
  for (std::size_t i = 0; i < hops.values.size(); ++i) {
    hops.values[i] = read_number(list.items.at(i), kNotNegative) * kMicrosecond;
  }
  return hops;
}

Fabric fabric_named(std::string_view name) {
  const Profile profile = ProfileRegistry(hardware_profiles(), "fabrics").get(scalar(std::string(name), {}));
  const Fields fields(profile.document, {"title", "shape", "efficiency", "all_to_all_efficiency",
                                         "latency_us", "most_gb_s", "ring_hop_us", "tree_hop_us"});
  Fabric fabric{.name = profile.name,
                .title = fields.string("title"),
                .shape = fields.maybe_choice<DomainShape>("shape").value_or(DomainShape::switched),
                .efficiency = fields.number("efficiency", kShare),
                .all_to_all_efficiency = fields.maybe_number("all_to_all_efficiency", kShare).value_or(1),
                .latency = fields.maybe_number("latency_us", kNotNegative).value_or(0) * kMicrosecond,
                .ring_hop = read_hops(fields.at("ring_hop_us")),
                .tree_hop = read_hops(fields.at("tree_hop_us"))};
  if (const auto most = fields.maybe_number("most_gb_s", kRateRange)) fabric.most = *most * kGBPerSecond;
  return fabric;
}

void read_generation(const Value& name, Gpu& gpu) {
  const ProfileRegistry registry(hardware_profiles(), "generations");
  static const Value common = registry.get(scalar("common", {})).document;
  Profile profile = registry.get(name);
  const auto inherit = [&](const Value& from) {
    for (const Value& entry : from.items) {
      if (profile.document.find(entry.key) == nullptr) profile.document.items.push_back(entry);
    }
  };
  for (Value heir = profile.document; heir.find("extends") != nullptr;) {
    heir = registry.get(*heir.find("extends")).document;
    inherit(heir);
  }
  inherit(common);
  constexpr auto kKeys =
      names("sustained", "straggler_spread", "fp8_efficiency", "fp32_efficiency", "half_speed_tile",
            "tile_ramp_bytes", "wave_loss", "memory_efficiency", "attention_efficiency", "attention_backward",
            "half_speed_keys", "head_size_exponent", "optimizer_efficiency", "host_copy_efficiency",
            "most_drag", "kernel_overhead_us", "low_latency_gb_s", "nvls_efficiency", "context_gib",
            "communicator_gib", "process_gib", "compute_capability", "misaligned_efficiency", "guessed",
            "extends", "scales_blocks", "matrix_tile", "least_error", "grouped_efficiency");
  const Fields fields(profile.document, {kKeys.begin(), kKeys.end()});
  const auto share = [&](std::string_view key) { return fields.number(key, kShare); };
  const auto amount = [&](std::string_view key) { return fields.number(key, kNotNegative); };
  gpu.generation = {.name = profile.name,
                    .compute_capability = fields.maybe_count("compute_capability", kPositive).value_or(0),
                    .scales_blocks = fields.maybe_flag("scales_blocks").value_or(false),
                    .matrix_tile = fields.maybe_count("matrix_tile", kPositive).value_or(0),
                    .least_error = fields.maybe_number("least_error", kNotNegative).value_or(0),
                    .sustained = share("sustained"),
                    .straggler_spread = amount("straggler_spread"),
                    .fp8_efficiency = share("fp8_efficiency"),
                    .fp32_efficiency = share("fp32_efficiency"),
                    .misaligned_efficiency = share("misaligned_efficiency"),
                    .grouped_efficiency = fields.maybe_number("grouped_efficiency", kShare),
                    .half_speed_tile = amount("half_speed_tile"),
                    .tile_ramp = amount("tile_ramp_bytes") * kByte,
                    .wave_loss = amount("wave_loss"),
                    .memory_efficiency = share("memory_efficiency"),
                    .attention_backward = amount("attention_backward"),
                    .half_speed_keys = amount("half_speed_keys"),
                    .head_size_exponent = amount("head_size_exponent"),
                    .optimizer_efficiency = share("optimizer_efficiency"),
                    .host_copy_efficiency = share("host_copy_efficiency"),
                    .most_drag = share("most_drag"),
                    .kernel_overhead = amount("kernel_overhead_us") * kMicrosecond,
                    .low_latency_rate = fields.number("low_latency_gb_s", kRateRange) * kGBPerSecond,
                    .nvls_efficiency = fields.maybe_number("nvls_efficiency", kShare),
                    .context = amount("context_gib") * kGiB,
                    .communicator = amount("communicator_gib") * kGiB,
                    .process = amount("process_gib") * kGiB};
  const Fields attention = fields.section("attention_efficiency", {"flash1", "flash2", "flash3"});
  for (const AttentionKind kind : all_of<AttentionKind>()) {
    gpu.generation.attention_efficiency[kind] = attention.maybe_number(name_of(kind), kShare);
  }
  for (std::string& key : fields.strings("guessed")) gpu.guessed.push_back(std::move(key));
}

IntraNode pcie_of(const Gpu& gpu) { return {.rate = gpu.pcie_rate, .fabric = fabric_named("pcie")}; }

TorusRules read_torus(const Value& section) {
  const Fields fields(section, {"axes", "shapes", "cube", "wraps_at"});
  constexpr Range kSideRange{1, 1024};
  TorusRules rules{.axes = fields.count("axes", {1, std::tuple_size_v<Extents>}),
                   .cube = fields.maybe_count("cube", kSideRange).value_or(0),
                   .wraps_at = fields.maybe_count("wraps_at", kSideRange).value_or(0)};
  if (rules.cube > 0 && rules.axes != std::tuple_size_v<Extents>)
    fields.at("cube").refuse(msg::catalogue_not_extents, msg::remove_it);
  for (const Value& shape : read_list(fields.at("shapes"))) {
    const std::vector<std::string> lengths = split(read_string(shape), 'x');
    if (std::ssize(lengths) != rules.axes)
      shape.refuse(msg::catalogue_not_extents, msg::catalogue_write_extents);
    Extents& extents = rules.shapes.emplace_back(Extents{1, 1, 1});
    std::ranges::transform(lengths, extents.begin(), [&](const std::string& text) {
      Value length = shape;
      length.text = text;
      return read_count(length, kSideRange);
    });
  }
  return rules;
}

IntraNode read_intra_node(const Value& section, IntraNode links, const Gpu& gpu) {
  const Fields fields(section, {"kind", "gb_s", "island", "p2p", "domain", "torus"});
  const IntraNodeKind kind = fields.maybe_choice<IntraNodeKind>("kind").value_or(links.kind);
  if (kind != links.kind) {
    links = {.kind = kind, .rate = gpu.pcie_rate, .fabric = fabric_named(name_of(kind))};
    if (kind != IntraNodeKind::pcie) {
      links.rate = gpu.board ? gpu.board->rate : fields.number("gb_s", kRateRange) * kGBPerSecond;
    }
  }
  if (const auto rate = fields.maybe_number("gb_s", kRateRange)) links.rate = *rate * kGBPerSecond;
  if (fields.has("island")) links.island = fields.count("island", {2, kGpusPerNodeRange.most});
  if (fields.has("domain")) links.domain = fields.count("domain", {2, kMostInDomain});
  if (const Value* torus = fields.find("torus")) links.torus = read_torus(*torus);
  if (links.fabric.shape == DomainShape::torus && links.torus.shapes.empty())
    section.refuse(msg::catalogue_torus_lacks_rules, msg::catalogue_add_torus);
  links.p2p = fields.maybe_flag("p2p").value_or(links.p2p);
  return links;
}

Network network_of(NetworkKind kind, ByteRate rate, Count gpus) {
  const bool plain = kind == NetworkKind::ethernet;
  return {.kind = kind,
          .rate = rate,
          .nics = plain ? 1 : gpus,
          .gpudirect = !plain,
          .fabric = fabric_named(name_of(kind))};
}

Host read_host(const Value& section) {
  const Fields fields(section, {"gpus", "memory_gib", "vcpus", "network", "gbps"});
  Host host{.gpus = fields.count("gpus", kGpusPerNodeRange), .vcpus = fields.maybe_count("vcpus", kPositive)};
  if (const auto gib = fields.maybe_number("memory_gib", kGibRange)) host.memory = *gib * kGiB;
  host.network = network_of(fields.choice<NetworkKind>("network"),
                            fields.number("gbps", kRateRange) * kGbitPerSecond, host.gpus);
  return host;
}

void read_constants(const Value& section, Node& node) {
  for (const Value& entry : Fields(section).map().items) {
    Value name = scalar(entry.key, entry.origin);
    name.path = entry.path;
    const auto constant = read_enum<Constant>(name);
    if (!value_of(node, constant)) entry.refuse(msg::catalogue_constant_unused, msg::remove_it);
    set_constant(node, constant, read_number(entry, {bounds_of(constant).least, bounds_of(constant).most}));
    node.calibrated[constant] = true;
  }
}

void read_prices(const Fields& price, Node& node) {
  if (const auto usd = price.maybe_number("usd_per_hour", kPriceRange)) {
    node.on_demand = {*usd * kUsdPerHour, price.maybe_string("date").value_or("undated")};
  }
  if (!price.has("spot_usd_per_hour")) return;
  Price spot{.date = price.maybe_string("spot_date").value_or("undated")};
  for (const Value& zone : read_list(price.at("spot_usd_per_hour"))) {
    spot.rate = std::max(spot.rate, read_number(zone, kPriceRange) * kUsdPerHour);
    node.spot = spot;
  }
}

Gpu read_gpu(const Profile& profile) {
  check_format(profile.document);
  const Fields fields(
      profile.document,
      {"format",          "title",   "generation",     "sm_count", "memory_mib",   "memory_gb_s",   "tflop_s",
       "gemm_efficiency", "power_w", "pcie_gen",       "board",    "device_names", "timed_in_runs", "note",
       "guessed",         "sources", "host_link_gb_s", "host",     "devices",      "frameworks"});
  const std::optional<double> host_link = fields.maybe_number("host_link_gb_s", kRateRange);
  Gpu gpu{.name = reference_to(profile),
          .title = fields.maybe_string("title").value_or(profile.name),
          .timed_in_runs = fields.maybe_flag("timed_in_runs").value_or(false),
          .sm_count = fields.count("sm_count", {1, 1e5}),
          .memory = fields.number("memory_mib", {1, 1e9}) * kMiB,
          .memory_rate = fields.number("memory_gb_s", kRateRange) * kGBPerSecond,
          .gemm_efficiency =
              fields.number("gemm_efficiency", {kShare.least, bounds_of(Constant::gemm_efficiency).most}),
          .power = fields.maybe_number("power_w", kPositive),
          .pcie_rate = host_link ? *host_link * kGBPerSecond
                                 : kPcie3 * std::exp2(real(fields.count("pcie_gen", {1, 8}) - 3)),
          .has_own_host_link = host_link.has_value(),
          .devices = fields.maybe_count("devices", kGpusPerNodeRange).value_or(1),
          .frameworks = fields.strings("frameworks"),
          .device_names = fields.strings("device_names"),
          .note = fields.maybe_string("note").value_or(""),
          .guessed = fields.strings("guessed")};
  const Fields peaks(fields.at("tflop_s"), {"fp32", "tf32", "fp16", "bf16", "fp8"});
  for (const Dtype dtype : all_of<Dtype>()) {
    if (dtype == Dtype::fp32 || peaks.has(name_of(dtype))) {
      gpu.peak[dtype] = peaks.number(name_of(dtype), kRateRange) * kTflopPerSecond;
    }
  }
  read_generation(fields.at("generation"), gpu);
  gpu.is_cpu = gpu.generation.name == kCpu;
  if (const Value* host = fields.find("host")) gpu.host = read_host(*host);
  if (const Value* board = fields.find("board")) gpu.board = read_intra_node(*board, pcie_of(gpu), gpu);
  return gpu;
}

}  // namespace

Catalogue::Catalogue(const ProfileFolders& folders, Detect detect)
    : gpus_(hardware_profiles(), "gpus", folders),
      nodes_(hardware_profiles(), "nodes", folders),
      detect_(std::move(detect)) {}

Gpu Catalogue::gpu(const Value& reference) const {
  const std::string name = read_string(reference);
  if (const std::optional<Profile> profile = gpus_.find(name)) return read_gpu(*profile);
  if (!ProfileRegistry::is_path(name)) {
    const std::vector<Gpu> meant = gpus_like(name);
    if (meant.size() == 1) return meant.front();
    std::vector<std::string> choices;
    std::ranges::transform(meant, std::back_inserter(choices), &Gpu::name);
    if (!meant.empty())
      reference.refuse(msg::catalogue_ambiguous_gpu, msg::use(joined(choices, msg::list_or)));
  }
  return read_gpu(gpus_.get(reference));
}

std::vector<Gpu> Catalogue::gpus_like(const std::string& name) const {
  std::vector<Gpu> known;
  for (const std::string& each : gpu_names()) known.push_back(read_gpu(gpus_.get(scalar(each, {}))));
  return gpus_called(name, std::move(known));
}

Gpu Catalogue::cpu() { return read_gpu(ProfileRegistry(hardware_profiles(), "cpus").get(scalar(kCpu, {}))); }

Node Catalogue::local(std::optional<Count> ranks) const {
  if (detect_) return detect_(*this, ranks);
  throw InputError({}, {"cluster.node", msg::quoted(kLocalNode), msg::catalogue_cannot_detect,
                        msg::catalogue_name_node_or_gpu});
}

Node Catalogue::node(const Value& reference) const {
  const std::string name = read_string(reference);
  const bool is_name = !ProfileRegistry::is_path(name);
  std::optional<Profile> named = is_name ? nodes_.find(name) : std::nullopt;
  if (is_name && !named && !gpus_like(name).empty())
    reference.refuse(msg::catalogue_gpu_not_node, msg::catalogue_give_as_gpu);
  const Profile profile = named ? std::move(*named) : nodes_.get(reference);
  check_format(profile.document);
  const Fields fields(profile.document, {"format", "provider", "gpu", "gpus", "intra_node", "network",
                                         "host_memory_gib", "vcpus", "price", "note", "guessed", "sources",
                                         "constants", "calibration", "storage_gb_s", "restart"});
  const Value& part = fields.at("gpu");
  Node node = node_around(part.is_map() ? read_gpu({kCpu, part}) : gpu(part),
                          fields.count("gpus", kGpusPerNodeRange));
  node.name = reference_to(profile);
  node.provider = fields.maybe_string("provider").value_or("");
  node.note = fields.maybe_string("note").value_or("");
  if (const Value* section = fields.find("intra_node")) change_intra_node(node, *section);
  if (const Value* section = fields.find("network")) change_network(node, *section);
  if (const auto gib = fields.maybe_number("host_memory_gib", kGibRange)) node.host_memory = *gib * kGiB;
  if (const auto rate = fields.maybe_number("storage_gb_s", kPositive))
    node.storage_rate = *rate * kGBPerSecond;
  if (const Value* restart = fields.find("restart")) node.restart = read_duration(*restart);
  node.vcpus = fields.maybe_count("vcpus", {1, 1e5}).value_or(node.vcpus);
  read_prices(fields.section("price", {"usd_per_hour", "date", "spot_usd_per_hour", "spot_date", "region"}),
              node);
  if (node.gpu.is_cpu) node.intra_node.fabric.title = "loopback";
  if (const Value* constants = fields.find("constants")) read_constants(*constants, node);
  std::erase_if(node.guessed, [&](const std::string& key) { return fields.has(key); });
  for (std::string& key : fields.strings("guessed")) node.guessed.push_back(std::move(key));
  return node;
}

Node node_around(const Gpu& gpu, Count gpus) {
  const bool on_board = gpu.board.has_value();
  Node node{.gpu = gpu,
            .gpus = gpus,
            .intra_node = gpu.board.value_or(pcie_of(gpu)),
            .pcie = fabric_named("pcie"),
            .network = on_board
                           ? network_of(NetworkKind::infiniband, real(gpus) * kBoardInfinibandPerGpu, gpus)
                           : network_of(NetworkKind::ethernet, kCardEthernetPerNode, gpus),
            .host_memory = real(gpus) * (on_board ? kBoardHostMemoryPerGpu : kCardHostMemoryPerGpu),
            .vcpus = kVcpusPerGpu * gpus,
            .guessed = {"network", "host_memory_gib", "vcpus"}};
  if (!on_board) node.guessed.emplace_back("intra_node");
  if (const std::optional<Host>& host = gpu.host) {
    const double share = real(gpus) / real(host->gpus);
    node.network = network_of(host->network.kind, host->network.rate * share, gpus);
    if (host->vcpus) node.vcpus = ceil_div(*host->vcpus * gpus, host->gpus);
    if (host->memory) node.host_memory = *host->memory * share;
  }
  return node;
}

Node shared_among(Node node, Count ranks) {
  const double share = real(node.gpus) / real(ranks);
  for (std::optional<FlopRate>& peak : node.gpu.peak.values) {
    if (peak) peak = *peak * share;
  }
  node.gpu.memory_rate = node.gpu.memory_rate * share;
  node.gpu.memory = node.gpu.memory * share;
  node.intra_node.rate = node.intra_node.rate * std::min(1.0, share);
  node.gpus = ranks;
  return node;
}

void change_intra_node(Node& node, const Value& section) {
  node.intra_node = read_intra_node(section, node.intra_node, node.gpu);
}

void change_network(Node& node, const Value& section) {
  const Fields fields(
      section, {"kind", "gbps_per_node", "measured_all_reduce_gb_s", "nics", "gpudirect", "latency_us"});
  Network& network = node.network;
  const NetworkKind kind = fields.maybe_choice<NetworkKind>("kind").value_or(network.kind);
  if (kind != network.kind) network = network_of(kind, network.rate, node.gpus);
  if (const auto rate = fields.maybe_number("gbps_per_node", kRateRange))
    network.rate = *rate * kGbitPerSecond;
  if (const auto rate = fields.maybe_number("measured_all_reduce_gb_s", kRateRange)) {
    network.measured_all_reduce = *rate * kGBPerSecond;
  }
  if (const auto us = fields.maybe_number("latency_us", {0, 1e7}))
    network.fabric.latency = *us * kMicrosecond;
  network.nics = fields.maybe_count("nics", kGpusPerNodeRange).value_or(network.nics);
  network.gpudirect = fields.maybe_flag("gpudirect").value_or(network.gpudirect);
}

}  // namespace meshplan
