// Where a pipeline cuts a model, as far as counts of layers decide that.
#pragma once

#include <algorithm>
#include "model/training/rules.hpp"

namespace meshplan {

inline bool has_given_chunks(const Workload& workload, const Architecture& model) {
  return !workload.stage_layers.empty() && model.layers() == workload.model().layers();
}

// Calls `close(end)` for each chunk in turn, where blocks are numbered within the model.
void for_each_chunk_end(const Workload& workload, const Architecture& model, auto close) {
  Count end = model.tower_blocks;
  if (has_given_chunks(workload, model)) {
    const std::vector<Count>& given = workload.stage_layers;
    for (const Count& count : given)
      close(end += count + (&count == &given.front() ? 1 : 0) + (&count == &given.back() ? 1 : 0));
    return;
  }
  const Count count = workload.layout.chunks();
  const Count layers = model.layers();
  const Count slots = most_chunks(model);
  for (Count i = 0; i < count; ++i) {
    const bool is_last = i == count - 1;
    // Where layers do not divide, the embedding and the head each take a slot. Spare blocks go just before
    // the last chunk, because the first holds the most activations and the last has the head.
    end += layers % count == 0 ? layers / count + (i == 0 ? 1 : 0) + (is_last ? 1 : 0)
                               : slots / count + (!is_last && i >= count - 1 - slots % count ? 1 : 0);
    close(end);
  }
}

// The layers of each chunk, as `layout.stage_layers` lists them.
inline std::vector<Count> layers_of_chunks(const Workload& workload) {
  const Architecture& model = workload.model();
  const Count head = std::ssize(model.blocks) - 1;
  std::vector<Count> layers;
  Count first = model.tower_blocks + 1;
  for_each_chunk_end(workload, model, [&](Count end) {
    layers.push_back(std::min(end, head) - first);
    first += layers.back();
  });
  return layers;
}

}  // namespace meshplan
