#include "exec/machine/machine.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "base/environment.hpp"
#include "base/messages/common.hpp"
#include "base/messages/run.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

// CPU processes share this much of host memory, and the rest is left to other programs. It is assumed.
constexpr double kUsableMemory = 0.8;

// Gloo is assumed to move this much between two processes over loopback.
constexpr ByteRate kLoopbackRate = 2 * kGBPerSecond;

// One link of NVLink 2 to 4 carries this in one direction. nvidia-smi counts the links between two GPUs.
constexpr ByteRate kNvlinkRate = 25 * kGBPerSecond;

struct InstalledGpu {
  std::string index;
  std::string uuid;
  std::string name;
  Bytes memory;
};

[[noreturn]] void refuse_local(const Message& reason, const Message& hint) {
  throw InputError({}, {"cluster.node", msg::quoted(kLocalNode), reason, hint});
}

Bytes host_memory() {
  const Bytes installed(static_cast<double>(::sysconf(_SC_PHYS_PAGES)) *
                        static_cast<double>(::sysconf(_SC_PAGESIZE)));
  double limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(installed, Bytes(limit)) : installed;
}

// They come in the order in which CUDA will number them.
std::vector<InstalledGpu> visible_gpus() {
  const auto listing =
      output_of({"nvidia-smi", "--query-gpu=index,uuid,name,memory.total", "--format=csv,noheader,nounits"});
  std::vector<InstalledGpu> cards;
  for (const std::string& line : split(listing.value_or(""), '\n')) {
    std::vector<std::string> cells = split(line, ',');
    for (std::string& cell : cells) cell = std::string(trim(cell));
    if (cells.size() == 4)
      cards.push_back({cells[0], cells[1], cells[2], parse_number(cells[3]).value_or(0) * kMiB});
  }
  if (std::getenv("CUDA_VISIBLE_DEVICES") == nullptr) return cards;
  std::vector<InstalledGpu> visible;
  for (const std::string& entry : split(environment("CUDA_VISIBLE_DEVICES"), ',')) {
    const std::string_view wanted = trim(entry);
    if (wanted.starts_with("MIG-")) refuse_local(msg::local_mig, msg::local_whole_gpu);
    const auto found = std::ranges::find_if(cards, [&](const InstalledGpu& card) {
      return card.index == wanted || (wanted.starts_with("GPU-") && card.uuid.starts_with(wanted));
    });
    if (found == cards.end()) break;
    visible.push_back(*found);
  }
  return visible;
}

Gpu profile_of(const InstalledGpu& card, const Catalogue& catalogue) {
  for (const std::string& name : catalogue.gpu_names()) {
    Gpu gpu = catalogue.gpu(scalar(name, {}));
    if (std::ranges::find(gpu.device_names, fold(card.name), fold) == gpu.device_names.end()) continue;
    if (card.memory > Bytes()) gpu.memory = card.memory;
    return gpu;
  }
  refuse_local(msg::local_unknown_gpu(card.name), msg::local_write_profile);
}

// Reads the first GPU's row of `nvidia-smi topo -m`, where NV4 means four links and anything else PCIe.
void read_links(Node& node, const std::vector<InstalledGpu>& cards) {
  const std::string matrix = output_of({"nvidia-smi", "topo", "-m"}).value_or("");
  const std::size_t at = matrix.find("\nGPU" + cards.front().index + "\t");
  if (cards.size() == 1 || at == std::string::npos) return;
  std::istringstream row(matrix.substr(at + 1, matrix.find('\n', at + 1) - at));
  const std::vector<std::string> cells{std::istream_iterator<std::string>(row), {}};
  Count peers = 0;
  double links = 0;
  for (const InstalledGpu& card : cards) {
    const std::size_t column = std::stoul(card.index) + 1;
    if (column >= cells.size() || !cells[column].starts_with("NV")) continue;
    ++peers;
    links += parse_number(cells[column].substr(2)).value_or(0);
  }
  std::erase(node.guessed, "intra_node");
  if (peers > 0 && node.gpu.board) return;
  const std::string section = peers == 0 ? "{kind: pcie}"
                                         : fmt::format("{{kind: nvlink, gb_s: {}, island: {}}}",
                                                       links * (kNvlinkRate / kGBPerSecond), peers + 1);
  change_intra_node(node, parse_yaml(section, "nvidia-smi"));
}

Node gpu_node(const Catalogue& catalogue, const std::vector<InstalledGpu>& cards, std::optional<Count> ranks,
              bool shares) {
  const Count present = std::ssize(cards);
  if (std::ranges::any_of(cards, [&](const InstalledGpu& card) { return card.name != cards.front().name; }))
    refuse_local(msg::local_mixed_gpus, msg::local_choose_one_kind);
  if (ranks > present && !shares)
    refuse_local(msg::local_too_few_gpus(present, ranks.value_or(0)), msg::local_use_fewer_gpus);
  Node node = node_around(profile_of(cards.front(), catalogue), ranks.value_or(present));
  read_links(node, cards);
  return node;
}

Node cpu_node(Count ranks) {
  Node node = node_around(Catalogue::cpu(), usable_cores());
  node.intra_node.rate = kLoopbackRate;
  node.intra_node.p2p = true;
  node.intra_node.fabric.title = "loopback";
  node = shared_among(std::move(node), ranks);
  node.gpu.memory = std::max(kMiB, host_memory() * kUsableMemory / real(ranks) - node.gpu.generation.process);
  return node;
}

}  // namespace

Count usable_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                           : ::sysconf(_SC_NPROCESSORS_ONLN);
}

Node local_node(const Catalogue& catalogue, std::optional<Count> ranks, MachineUse use) {
  const std::vector<InstalledGpu> cards =
      use.device == DeviceKind::cpu ? std::vector<InstalledGpu>() : visible_gpus();
  if (cards.empty() && use.device == DeviceKind::cuda)
    throw InputError({"--device"},
                     {"", msg::quoted(DeviceKind::cuda), msg::local_no_gpu, msg::local_use_cpu});
  Node node =
      cards.empty() ? cpu_node(ranks.value_or(1)) : gpu_node(catalogue, cards, ranks, use.shares_gpus);
  node.name = kLocalNode;
  node.host_memory = host_memory();
  node.vcpus = usable_cores();
  std::erase(node.guessed, "host_memory_gib");
  std::erase(node.guessed, "vcpus");
  return node;
}

ProfileFolders profile_folders() {
  ProfileFolders folders;
  for (const std::string& folder : split(environment("MESHPLAN_PROFILES"), ':')) {
    if (folder.empty()) continue;
    std::error_code absent;
    if (!std::filesystem::is_directory(folder, absent)) {
      throw InputError({"MESHPLAN_PROFILES"}, {"", msg::quoted(folder), msg::local_profiles_not_a_folder,
                                               msg::local_name_profiles_folder});
    }
    folders.emplace_back(folder);
  }
  return folders;
}

Catalogue user_catalogue(const ProfileFolders& folders, MachineUse use) {
  return Catalogue(folders, [use](const Catalogue& known, std::optional<Count> ranks) {
    return local_node(known, ranks, use);
  });
}

}  // namespace meshplan
