// Reads and writes a node's constants by name, for profiles and for the fit.
#pragma once

#include "hwprofiles/hardware.hpp"

namespace meshplan {

// The range that physics allows, and how far one machine strays from its kind.
struct Bounds {
  double least = 0;
  double most = 0;
  double doubt = 0;  // This is the standard deviation of the constant's logarithm.
};

Bounds bounds_of(Constant constant);

// A node may lack what a constant describes, as an A100 lacks flash3. It then has no value, and cannot be
// set.
std::optional<double> value_of(const Node& node, Constant constant);
void set_constant(Node& node, Constant constant, double value);

constexpr bool is_of_memory(Constant constant) { return constant >= Constant::context_gib; }

}  // namespace meshplan
