// The snapshots of torch.cuda.memory._dump_snapshot: the allocator's last state, and the history that led to
// it.
#include <algorithm>
#include <cmath>
#include <set>

#include "base/messages/explain.hpp"
#include "planner/evidence/pickle.hpp"
#include "planner/evidence/readers.hpp"

namespace meshplan {
namespace {

using Pickled = Pickle::Object;

// The caching allocator rounds every request up to this many bytes.
constexpr double kBlockMultiple = 512;
constexpr std::size_t kMostFrames = 256;

struct Held {
  Bytes allocated;
  Bytes reserved;
};

Bytes block_size(const Pickled& size) {
  return Bytes(std::isfinite(size.number) ? std::ceil(std::abs(size.number) / kBlockMultiple) * kBlockMultiple
                                          : 0);
}

Held change_of(const Pickled& entry) {
  const std::string& action = entry["action"].text;
  const Bytes size = block_size(entry["size"]);
  if (action == "alloc") return {.allocated = size};
  if (action == "free_requested") return {.allocated = -1 * size};
  if (action == "segment_alloc" || action == "segment_map") return {.reserved = size};
  if (action == "segment_free" || action == "segment_unmap") return {.reserved = -1 * size};
  return {};
}

Held held_at_end(const Pickled& segments, double device) {
  Held held;
  std::set<const Pickled*> seen;
  for (const Pickled* segment : segments.items) {
    if ((*segment)["device"].number != device || !seen.insert(&(*segment)["blocks"]).second) continue;
    held.reserved += block_size((*segment)["total_size"]);
    for (const Pickled* block : (*segment)["blocks"].items) {
      if ((*block)["state"].text == "active_allocated")
        held.allocated += block_size((*block)["requested_size"]);
    }
  }
  return held;
}

Bytes made_in_forward(std::span<const Pickled* const> history) {
  std::map<double, const Pickled*> live;
  for (const Pickled* entry : history) {
    const double address = (*entry)["addr"].number;
    if (std::isnan(address)) continue;
    if ((*entry)["action"].text == "alloc") live[address] = entry;
    if ((*entry)["action"].text == "free_requested") live.erase(address);
  }
  Bytes bytes;
  for (const auto& [address, entry] : live) {
    const std::span frames((*entry)["frames"].items);
    const auto is_forward = [](const Pickled* frame) { return (*frame)["name"].text == "forward"; };
    if (std::ranges::any_of(frames.first(std::min(frames.size(), kMostFrames)), is_forward))
      bytes += block_size((*entry)["size"]);
  }
  return bytes;
}

}  // namespace

bool read_snapshot(ByteSource& source, JobEvidence& evidence) {
  const Pickle pickle(source);
  const Pickled& segments = pickle.root()["segments"];
  if (segments.items.empty()) return false;
  const std::vector<const Pickled*>& devices = pickle.root()["device_traces"].items;
  const auto busiest =
      std::ranges::max_element(devices, {}, [](const Pickled* each) { return each->items.size(); });
  const bool has_history = busiest != devices.end() && !(*busiest)->items.empty();
  const std::span history = has_history ? std::span((*busiest)->items) : std::span<const Pickled* const>();
  if (!has_history) evidence.notes.push_back(msg::evidence_no_history(source.name()));

  // Most histories start in the middle of a run, so they are undone from the end.
  Held held = held_at_end(
      segments, has_history ? real(busiest - devices.begin()) : (*segments.items.front())["device"].number);
  Held peak = held;
  std::size_t at_peak = history.size();
  for (std::size_t i = history.size(); i-- > 0;) {
    const Pickled& entry = *history[i];
    if (entry["action"].text == "oom") {
      const Bytes free = block_size(entry["device_free"]);
      evidence.failure = {.origin = {source.name()},
                          .asked = block_size(entry["size"]),
                          .capacity = held.reserved + free,
                          .free = free,
                          .allocated = held.allocated,
                          .unallocated = held.reserved - held.allocated};
    }
    held = {held.allocated - change_of(entry).allocated, held.reserved - change_of(entry).reserved};
    if (held.allocated > peak.allocated) at_peak = i;
    peak = {std::max(peak.allocated, held.allocated), std::max(peak.reserved, held.reserved)};
  }
  if (evidence.peak_allocated < peak.allocated) {
    evidence.peak_allocated = peak.allocated;
    evidence.peak_reserved = peak.reserved;
    evidence.made_in_forward = made_in_forward(history.first(at_peak));
  }
  evidence.would_show_oom = true;
  return true;
}

}  // namespace meshplan
