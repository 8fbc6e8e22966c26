#include "exec/dry_run/step_log.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <unordered_map>

namespace meshplan {
namespace {

using virtual_gpu::Entry;
using virtual_gpu::Record;

void for_each_record(const std::filesystem::path& log, auto visit) {
  std::ifstream stream(log, std::ios::binary);
  for (Record record; stream.read(reinterpret_cast<char*>(&record), sizeof record);) visit(record);
}

Bytes bytes_of(std::uint64_t count) { return Bytes(static_cast<double>(count)); }

// The memory that the allocator has taken from the device, and how much of it holds live blocks.
class Segments {
 public:
  void change(std::uint64_t start, std::uint64_t size) {
    if (size == 0)
      segments_.erase(start);
    else
      segments_[start] = {size};
  }

  void count(std::uint64_t block, Bytes size, int change) {
    auto found = segments_.upper_bound(block);
    if (found == segments_.begin() || block - std::prev(found)->first >= std::prev(found)->second.size) {
      // An expandable segment gives back every page that is free.
      in_use_ += size * change;
      return;
    }
    Segment& segment = std::prev(found)->second;
    segment.blocks += change;
    if (segment.blocks == std::max(0, change)) in_use_ += bytes_of(segment.size) * change;
  }

  [[nodiscard]] Bytes in_use() const { return in_use_; }

 private:
  struct Segment {
    std::uint64_t size = 0;
    int blocks = 0;
  };
  std::map<std::uint64_t, Segment> segments_;
  Bytes in_use_;
};

class LogReader {
 public:
  explicit LogReader(const ScriptReport& report) : report_(report) {}

  void read(const Record& record) {
    ++now_;
    switch (record.entry) {
      case Entry::begin_operation: return begin(record);
      case Entry::end_operation: return end(record.first);
      case Entry::read:
      case Entry::write: return use(record);
      case Entry::allocate: return allocate(record);
      case Entry::release: return release(record.first);
      case Entry::reserve: reserved_ = bytes_of(record.first); return;
      case Entry::occupy:
        occupied_ = bytes_of(record.first);
        return segments_.change(record.second, record.third);
      case Entry::out_of_memory: return run_out(bytes_of(record.first));
      case Entry::tag:
        if (Allocation* tagged = find(record.first)) tagged->tag = static_cast<MemoryPart>(record.second);
        return;
      case Entry::end_step: return end_step();
      case Entry::refusal: return;
      default:
        if (record.entry == Entry::kernel && !open_.empty()) ++current().kernels;
        step_.calls.push_back({record, current_index(), !open_.empty()});
    }
  }

  StepLog finish() && {
    if (log_.out_of_memory) {
      log_.out_of_memory->place = report_.place(failed_site_, 0, false);
      log_.last = {.peaks = failed_at_};
    }
    return std::move(log_);
  }

 private:
  struct Open {
    std::size_t operation;
    std::vector<std::optional<std::size_t>> outputs;
  };

  [[nodiscard]] std::size_t current_index() const {
    return open_.empty() ? step_.operations.size() - 1 : open_.back().operation;
  }
  LoggedOperation& current() { return step_.operations[current_index()]; }

  Allocation* find(std::uint64_t address) {
    const auto found = live_.find(address);
    return found == live_.end() ? nullptr : &log_.allocations[found->second];
  }

  void begin(const Record& record) {
    open_.push_back({step_.operations.size()});
    const auto phase = static_cast<TimePart>(record.second);
    step_.operations.push_back({.site = record.first, .phase = phase, .begin = now_});
    is_training_ |= report_.sites.at(record.first).module != 0;
    if (phase == TimePart::forward || phase == TimePart::backward || phase == TimePart::recompute)
      pass_ = phase;
  }

  void use(const Record& record) {
    if (open_.empty()) return;
    const auto found = live_.find(record.first);
    const bool writes = record.entry == Entry::write;
    if (writes)
      open_.back().outputs.push_back(found == live_.end() ? std::nullopt : std::optional(found->second));
    if (found == live_.end()) return;
    LoggedOperation& operation = current();
    (writes ? operation.writes : operation.reads).push_back(found->second);
    Allocation& allocation = log_.allocations[found->second];
    allocation.last_used_in = operation.phase;
    if (allocation.phase) return;
    allocation.phase = operation.phase;
    allocation.site = operation.site;
  }

  void end(std::size_t call) {
    if (open_.empty()) return;
    LoggedOperation& operation = current();
    operation.call = call;
    operation.end = now_;
    operation.allocated = allocated_;
    const std::vector<TensorShape>& shapes = report_.calls.at(call).writes;
    const auto& outputs = open_.back().outputs;
    for (std::size_t i = 0; i < std::min(shapes.size(), outputs.size()); ++i) {
      const std::optional<std::size_t> output = outputs[i];
      if (!output || log_.allocations[*output].shape != nullptr) continue;
      log_.allocations[*output].shape = &shapes[i];
      log_.allocations[*output].call = call;
    }
    open_.pop_back();
  }

  void allocate(const Record& record) {
    Allocation allocation{.size = bytes_of(record.second), .born = now_, .before_training = !is_training_};
    if (!open_.empty()) {
      allocation.site = current().site;
      allocation.phase = current().phase;
    }
    live_[record.first] = log_.allocations.size();
    log_.allocations.push_back(allocation);
    allocated_ += allocation.size;
    segments_.count(record.first, allocation.size, 1);
    raise(step_.peaks);
    raise(log_.highest);
  }

  void release(std::uint64_t address) {
    Allocation* allocation = find(address);
    if (allocation == nullptr) return;
    allocation->died = now_;
    allocation->outlives_forward = pass_ != allocation->phase;
    allocated_ -= allocation->size;
    segments_.count(address, allocation->size, -1);
    live_.erase(address);
  }

  void raise(Peaks& peaks) const {
    if (allocated_ > peaks.allocated) peaks.moment = now_;
    peaks.allocated = std::max(peaks.allocated, allocated_);
    peaks.in_use = std::max(peaks.in_use, segments_.in_use());
    peaks.reserved = std::max(peaks.reserved, reserved_);
    peaks.overhead = std::max(Bytes(), occupied_ - reserved_);
  }

  void run_out(Bytes request) {
    log_.out_of_memory = {.request = request, .allocated = allocated_, .step = log_.steps + 1};
    if (is_training_) log_.out_of_memory->phase = current().phase;
    failed_site_ = current().site;
    failed_at_ = {.resting = step_.peaks.resting};
    raise(failed_at_);
  }

  void end_step() {
    ++log_.steps;
    if (std::exchange(log_.out_of_memory, std::nullopt)) ++log_.recoveries;
    log_.last = std::exchange(step_, {});
    log_.last.peaks.resting = step_.peaks.resting = allocated_;
    raise(step_.peaks);
    open_.clear();
  }

  const ScriptReport& report_;
  StepLog log_;
  Step step_;
  Moment now_ = 0;
  std::vector<Open> open_;
  std::unordered_map<std::uint64_t, std::size_t> live_;
  Segments segments_;
  Bytes allocated_;
  Bytes reserved_;
  Bytes occupied_;
  bool is_training_ = false;
  TimePart pass_ = TimePart::forward;
  std::size_t failed_site_ = 0;
  Peaks failed_at_;
};

}  // namespace

StepLog read_step_log(const ScriptReport& report) {
  LogReader reader(report);
  for_each_record(report.log, [&](const Record& record) { reader.read(record); });
  return std::move(reader).finish();
}

std::optional<virtual_gpu::Unsupported> refusal_in(const std::filesystem::path& log) {
  std::optional<virtual_gpu::Unsupported> refused;
  for_each_record(log, [&](const Record& record) {
    if (record.entry == Entry::refusal && !refused)
      refused = static_cast<virtual_gpu::Unsupported>(record.first);
  });
  return refused;
}

MemoryPart kind_of(const Allocation& allocation, const ScriptReport& report) {
  if (allocation.tag) return *allocation.tag;
  const TimePart phase = allocation.phase.value_or(TimePart::copies);
  if (phase == TimePart::copies) return MemoryPart::buffers;
  if (allocation.before_training) return MemoryPart::weights;
  if (phase == TimePart::optimizer || allocation.shape == nullptr) return MemoryPart::temporaries;
  if (phase == TimePart::backward && activity_of(allocation.last_used_in) == Activity::other_kernels)
    return MemoryPart::gradients;
  if (report.vocabulary > 0 && allocation.shape->last == report.vocabulary) return MemoryPart::logits;
  return phase != TimePart::backward && allocation.outlives_forward ? MemoryPart::activations
                                                                    : MemoryPart::temporaries;
}

}  // namespace meshplan
