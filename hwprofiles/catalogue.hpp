// Reads hardware profiles. docs/hardware.md has their format.
#pragma once

#include <functional>

#include "base/documents/fields.hpp"
#include "base/documents/profile_registry.hpp"
#include "hwprofiles/gpu_names.hpp"
#include "hwprofiles/hardware.hpp"

namespace meshplan {

inline constexpr Range kGpusPerNodeRange{1, 1024};
inline constexpr Range kGibRange{0.001, 1e7};
inline constexpr Range kRateRange{0.001, 1e8};
inline constexpr Range kPriceRange{0, 1e7};

// The newest version of the profile format that this program reads.
inline constexpr Count kProfileFormat = 1;

// The node that stands for this machine.
inline constexpr const char* kLocalNode = "local";

class Catalogue {
 public:
  // Describes this machine, given the ranks wanted on it. exec/ supplies it.
  using Detect = std::function<Node(const Catalogue&, std::optional<Count>)>;

  explicit Catalogue(const ProfileFolders& folders = {}, Detect detect = {});

  [[nodiscard]] std::vector<std::string> gpu_names() const { return gpus_.names(); }
  [[nodiscard]] std::vector<std::string> node_names() const { return nodes_.names(); }

  // A reference is a name or a path.
  [[nodiscard]] Gpu gpu(const Value& reference) const;
  [[nodiscard]] Node node(const Value& reference) const;

  [[nodiscard]] Node local(std::optional<Count> ranks) const;

  // One core, standing in for a GPU.
  static Gpu cpu();

 private:
  [[nodiscard]] std::vector<Gpu> gpus_like(const std::string& name) const;

  ProfileRegistry gpus_;
  ProfileRegistry nodes_;
  Detect detect_;
};

// The usual machine around a GPU, for a job that names no node.
Node node_around(const Gpu& gpu, Count gpus);

// The cores and memory of a node of CPU processes, shared out among another number of them.
Node shared_among(Node node, Count ranks);

// Applies an `intra_node` or `network` section. What it leaves out stays, unless the kind changes.
void change_intra_node(Node& node, const Value& section);
void change_network(Node& node, const Value& section);

}  // namespace meshplan
