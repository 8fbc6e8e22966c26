// The validity rules of a workload.
#pragma once

#include <optional>

#include "base/error.hpp"
#include "model/training/workload.hpp"

namespace meshplan {

// The embedding and the head may each be a chunk of their own.
inline Count most_chunks(const Architecture& model) { return model.layers() + 2; }

// Whether the layers divide among the chunks, with or without the embedding and the head.
inline bool cuts_evenly(const Architecture& model, Count chunks) {
  return model.layers() % chunks == 0 || most_chunks(model) % chunks == 0;
}

// Why no framework could run it. Everything downstream assumes that this passed.
std::optional<Problem> check(const Workload& workload);

// Why its own framework would not, as a clause: "transformers has no pipeline parallelism with ddp".
std::optional<Message> framework_refusal(const Workload& workload);

}  // namespace meshplan
