// Models other than transformers, described in the job file or by a preset.
#pragma once

#include "base/documents/document.hpp"
#include "model/arch/architecture.hpp"

namespace meshplan {

enum class NetworkFamily : std::uint8_t { mlp, resnet, retinanet, dlrm, two_tower };
constexpr auto enum_names(NetworkFamily /*tag*/) {
  return names("mlp", "resnet", "retinanet", "dlrm", "two-tower");
}

// Each kind uses a few of these.
struct NetworkShape {
  std::string name;
  NetworkFamily kind = NetworkFamily::mlp;
  std::vector<Count> widths;  // These are an MLP's, a tower's or DLRM's bottom layers', from the input on.
  std::vector<Count> top;     // These are the outputs of DLRM's top layers.
  bool dropout = false;
  std::vector<Count> stages;  // Each stage has this many residual units.
  Count classes = 0;
  ImageSize image;
  Tables tables;
};

// Whether a shape's `kind` is one of these.
bool is_network(const Value& shape);
NetworkShape read_network(const Value& shape);
Architecture architecture_of(const NetworkShape& shape);

}  // namespace meshplan
