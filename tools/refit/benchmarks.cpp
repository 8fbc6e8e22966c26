#include "tools/refit/benchmarks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/documents/csv.hpp"
#include "base/text.hpp"

namespace meshplan::refit {
namespace {

constexpr Flops kLargeGemm{1e9};

// Where a row gives no rate, each GPU is assumed to have one NIC of its day: NDR with fp8, and HDR before.
constexpr Count kNdrGbps = 400;
constexpr Count kHdrGbps = 200;

bool has(const std::string& text, std::string_view word) { return text.find(word) != std::string::npos; }

// Where the variant is unstated, this is the SXM part with the most memory.
Gpu gpu_of(const Fields& row, const Catalogue& catalogue) {
  const std::string name = row.string("gpu");
  const std::vector<std::string> known = catalogue.gpu_names();
  const std::string chip = name.substr(0, name.find_first_of(" -")) + "-sxm";
  std::string found = name;
  for (const std::string& each : known) {
    if (each.starts_with(chip) && std::ranges::count(known, name) == 0) found = each;
  }
  return catalogue.gpu(scalar(found, {}));
}

std::vector<Probe> kernels_of(const Fields& row) {
  const auto size = [&](std::string_view key) { return row.number(key, kPositive); };
  const auto dtype = row.choice<Dtype>("dtype");
  if (row.string("op") == "gemm")
    return {Gemm{size("m"), size("n"), size("k"), dtype, std::max(size_of(dtype), 2 * kByte)}};
  const std::string kernel = row.string("kernel");
  if (has(kernel, "unfused")) return {};
  FlashAttention attention{size("batch") * size("heads"),
                           size("seq"),
                           size("seq") / (row.string("causal") == "1" ? 2 : 1),
                           row.count("head_dim", kPositive),
                           AttentionKind::flash2,
                           dtype};
  if (kernel.ends_with('1')) attention.kind = AttentionKind::flash1;
  if (kernel.ends_with('3') || has(kernel, "flashinfer")) attention.kind = AttentionKind::flash3;
  std::vector<Probe> probes{attention};
  attention.backward = true;
  if (has(row.string("direction"), "bwd")) probes.emplace_back(attention);
  return probes;
}

// Reads "efa 4x100G", "roce 3200G" or "tcp". Without a rate, a named node keeps its own.
void set_network(Node& node, const std::string& fabric) {
  const std::vector<std::string> words = split(fabric, ' ');
  std::string keys = "kind: " + (words[0] == "tcp" ? "ethernet" : words[0]);
  if (words.size() > 1 && words[1].ends_with('G')) {
    const std::vector<std::string> factors = split(words[1].substr(0, words[1].size() - 1), 'x');
    keys += fmt::format(", gbps_per_node: {}",
                        std::stod(factors.back()) * (factors.size() > 1 ? std::stod(factors[0]) : 1));
    if (factors.size() > 1) keys += ", nics: " + factors[0];
  } else if (node.name.empty()) {
    keys += fmt::format(", gbps_per_node: {}", node.gpus * (node.gpu.peak[Dtype::fp8] ? kNdrGbps : kHdrGbps));
  }
  if (has(fabric, "without GPUDirect")) keys += ", gpudirect: false";
  change_network(node, parse_yaml("{" + keys + "}", ""));
}

Benchmark collective_of(const Fields& row, const Catalogue& catalogue) {
  const std::string fabric = row.string("fabric");
  const Count nodes = row.count("nodes", kPositive);
  const Count per_node = row.count("gpus_per_node", kPositive);
  const bool is_known = std::ranges::count(catalogue.node_names(), row.string("node_type")) > 0;
  Node node = is_known ? catalogue.node(row.at("node_type")) : node_around(gpu_of(row, catalogue), per_node);
  if (nodes > 1) set_network(node, fabric);
  if (has(fabric, "pairs") || has(fabric, "bridge"))
    change_intra_node(node, parse_yaml("{kind: nvlink, gb_s: 300, island: 2, p2p: true}", ""));
  const std::string name = row.string("collective");
  const GroupCall call{name == "send_recv" ? Collective::send : row.choice<Collective>("collective"),
                       Bytes(row.number("bytes", kNotNegative)), nodes * per_node, nodes};
  return {
      row.string("study"), node, {call}, row.number("time_us", kPositive) * kMicrosecond, call.bytes >= kMiB};
}

}  // namespace

std::vector<Benchmark> read_benchmarks(const std::filesystem::path& folder, const Catalogue& catalogue) {
  std::vector<Benchmark> all;
  for (const Value& entry : read_csv(folder / "kernels.csv", {"op", "gpu"}).items) {
    const Fields row(entry);
    const std::vector<Probe> probes = kernels_of(row);
    if (probes.empty()) continue;
    const auto* gemm = std::get_if<Gemm>(probes.data());
    all.push_back({row.string("gpu") + row.string("dtype") + row.string("kernel"),
                   node_around(gpu_of(row, catalogue), 1), probes,
                   row.number("time_us", kPositive) * kMicrosecond,
                   gemm == nullptr || gemm->flops() > kLargeGemm});
  }
  for (const Value& entry : read_csv(folder / "collectives.csv", {"study", "gpu"}).items) {
    const Fields row(entry);
    if (!has(row.string("fabric"), "unstated") && !has(row.string("fabric"), "SHARP"))
      all.push_back(collective_of(row, catalogue));
  }
  return all;
}

}  // namespace meshplan::refit
