#include "hwprofiles/node_file.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "hwprofiles/catalogue.hpp"
#include "hwprofiles/constants.hpp"

namespace meshplan {
namespace {

std::string yaml_text(std::string_view text) {
  std::string result = "'";
  for (const char c : printable(text)) result.append(c == '\'' ? 2 : 1, c);
  return result + "'";
}

std::string yaml_list(const std::vector<std::string>& texts) {
  std::string result;
  for (const std::string& text : texts) result += (result.empty() ? "" : ", ") + yaml_text(text);
  return "[" + result + "]";
}

// A CPU has no data sheet, so its measured rates stand in the profile itself.
std::string gpu_entry(const Gpu& gpu) {
  if (!gpu.is_cpu) return "gpu: " + yaml_text(gpu.name) + "\n";
  std::string peaks;
  for (const Dtype dtype : all_of<Dtype>()) {
    if (const auto& peak = gpu.peak[dtype])
      peaks +=
          fmt::format("{}{}: {:.6g}", peaks.empty() ? "" : ", ", name_of(dtype), *peak / kTflopPerSecond);
  }
  return fmt::format(
      "gpu:\n  title: {}\n  generation: {}\n  sm_count: {}\n  memory_mib: {:.0f}\n  memory_gb_s: {:.6g}\n  "
      "tflop_s: {{{}}}\n  gemm_efficiency: {:.6g}\n  pcie_gen: 3\n  note: {}\n",
      yaml_text(gpu.title), gpu.generation.name, gpu.sm_count, gpu.memory / kMiB,
      gpu.memory_rate / kGBPerSecond, peaks, gpu.gemm_efficiency, yaml_text(gpu.note));
}

std::string links(const Node& node) {
  const IntraNode& inside = node.intra_node;
  const Network& network = node.network;
  return fmt::format(
      "intra_node: {{kind: {}, gb_s: {:.9g}, p2p: {}{}}}\nnetwork: {{kind: {}, gbps_per_node: {:.9g}, nics: "
      "{}, gpudirect: {}, latency_us: {:.6g}}}\n",
      name_of(inside.kind), inside.rate / kGBPerSecond, inside.p2p,
      inside.island ? fmt::format(", island: {}", *inside.island) : "", name_of(network.kind),
      network.rate / kGbitPerSecond, network.nics, network.gpudirect, network.fabric.latency / kMicrosecond);
}

std::string prices(const Node& node) {
  std::string text;
  if (const auto& price = node.on_demand)
    text += fmt::format("  usd_per_hour: {:.9g}\n  date: {}\n", price->rate / kUsdPerHour,
                        yaml_text(price->date));
  if (const auto& price = node.spot)
    text += fmt::format("  spot_usd_per_hour: {:.9g}\n  spot_date: {}\n", price->rate / kUsdPerHour,
                        yaml_text(price->date));
  return text.empty() ? "" : "price:\n" + text;
}

}  // namespace

std::string to_profile(const Node& node, const Provenance& provenance) {
  std::string text =
      fmt::format("# Written by meshplan calibrate. Name this file as a job's cluster.node.\nformat: {}\n",
                  kProfileFormat);
  text += fmt::format("calibration:\n  date: {}\n  hardware: {}\n  base: {}\n  versions: {}\n  sources: {}\n",
                      yaml_text(provenance.date), yaml_text(provenance.hardware), yaml_text(provenance.base),
                      yaml_list(provenance.versions), yaml_list(provenance.sources));
  if (!node.provider.empty()) text += "provider: " + yaml_text(node.provider) + "\n";
  text += gpu_entry(node.gpu) + fmt::format("gpus: {}\n", node.gpus) + links(node);
  text +=
      fmt::format("host_memory_gib: {:.9g}\nvcpus: {}\n", node.host_memory / kGiB, node.vcpus) + prices(node);
  if (node.storage_rate) text += fmt::format("storage_gb_s: {:.3g}\n", *node.storage_rate / kGBPerSecond);
  if (node.restart) text += fmt::format("restart: {:.3f}s\n", *node.restart / kSecond);
  if (!node.note.empty()) text += "note: " + yaml_text(node.note) + "\n";
  if (!node.guessed.empty()) text += "guessed: " + yaml_list(node.guessed) + "\n";
  text += "constants:\n";
  for (const Constant constant : all_of<Constant>()) {
    const std::optional<double> value = value_of(node, constant);
    if (value && node.calibrated[constant]) text += fmt::format("  {}: {:.5g}\n", name_of(constant), *value);
  }
  return text;
}

}  // namespace meshplan
