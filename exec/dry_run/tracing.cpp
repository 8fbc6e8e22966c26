#include "exec/dry_run/tracing.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

namespace meshplan {
namespace {

// A cast reads fp32 and writes 16 bits, which is three times the 16-bit tensor.
constexpr double kCastAccesses = 3;

// The operations of the step's first forward and backward pass, in the order in which they ended.
std::vector<const LoggedOperation*> first_micro_batch(const Step& step, const ScriptReport& report) {
  std::vector<const LoggedOperation*> operations;
  bool has_backward = false;
  for (const LoggedOperation& operation : step.operations) {
    const bool in_module = report.sites[operation.site].module != 0;
    if (has_backward &&
        (operation.phase == TimePart::optimizer || (operation.phase == TimePart::forward && in_module)))
      break;
    has_backward |= operation.phase == TimePart::backward;
    if (operation.call != 0 && !(has_backward && operation.phase == TimePart::forward))
      operations.push_back(&operation);
  }
  std::ranges::stable_sort(operations, {}, &LoggedOperation::end);
  return operations;
}

class Tracer {
 public:
  Tracer(const StepLog& log, const ScriptReport& report)
      : log_(log),
        report_(report),
        operations_(first_micro_batch(log.last, report)),
        samples_(real(report.key<Count>("layout.micro_batch", 1))) {
    find_gradients();
    find_batched();
    lay_out();
    add_kernels();
    add_saved();
    add_scratch();
    add_autocast();
    add_parameters();
  }

  [[nodiscard]] std::vector<Traced> blocks() && { return std::move(blocks_); }

 private:
  struct Row {
    std::size_t block = 0;
    std::size_t operation = 0;
  };

  [[nodiscard]] const Allocation& at(std::size_t index) const { return log_.allocations[index]; }
  [[nodiscard]] static bool is_pass(const LoggedOperation& operation) {
    return activity_of(operation.phase) == Activity::block_pass;
  }

  // A parameter's gradient may be cast, or added to another, before anything holds it as one.
  void find_gradients() {
    for (const LoggedOperation* each : operations_ | std::views::reverse) {
      const LoggedOperation& operation = *each;
      if (operation.phase == TimePart::forward || operation.phase == TimePart::recompute) continue;
      for (const std::size_t output : operation.writes) {
        if (kind_of(at(output), report_) == MemoryPart::gradients) gradients_.insert(output);
        if (!gradients_.contains(output) || !report_.calls[operation.call].products.empty()) continue;
        for (const std::size_t input : operation.reads) {
          const bool is_alike = at(input).shape != nullptr && at(output).shape != nullptr &&
                                at(input).shape->elements == at(output).shape->elements;
          if (is_alike && operation.reads.size() <= 2 && at(input).phase == TimePart::backward &&
              report_.calls[operation.call].name.find("embedding") == std::string::npos)
            gradients_.insert(input);
        }
      }
    }
  }

  [[nodiscard]] bool is_batched(std::size_t index) const {
    if (gradients_.contains(index)) return false;
    const auto known = batched_.find(index);
    return known != batched_.end() ? known->second : !at(index).tag && at(index).phase != TimePart::copies;
  }

  // What is computed from weights alone does not grow with the batch. Everything else is taken to.
  void find_batched() {
    for (const LoggedOperation* operation : operations_) {
      if (!is_pass(*operation)) continue;
      const bool batched =
          operation->reads.empty() ||
          std::ranges::any_of(operation->reads, [&](std::size_t read) { return is_batched(read); });
      for (const std::size_t output : operation->writes) batched_[output] = batched && !at(output).tag;
      if (batched) batched_operations_.insert(operation);
    }
  }

  // A line of a module is one operation. The first and the last block hold what comes before and after the
  // layers.
  void lay_out() {
    blocks_.emplace_back();
    std::size_t open = 0;
    for (const LoggedOperation* operation : operations_) {
      if (operation->phase != TimePart::forward) continue;
      const std::size_t block = report_.modules[report_.sites[operation->site].module].block;
      if (std::exchange(open, block) != block) {
        blocks_.emplace_back();
        entering_ = true;
      }
      if (entering_) note_input(*operation);
      const auto known = rows_.find(operation->site);
      if (known == rows_.end() || known->second.block + 1 != blocks_.size()) {
        rows_[operation->site] = {blocks_.size() - 1, blocks_.back().operations.size()};
        const std::string module = report_.place(operation->site, 0, true).module;
        blocks_.back().operations.push_back({.name = module.substr(module.rfind('.') + 1)});
      }
      forward_rows_[operation] = rows_[operation->site];
    }
    if (open != 0) blocks_.emplace_back();
    while (blocks_.size() < 3) blocks_.emplace_back();
    for (Traced& block : blocks_) {
      if (block.operations.empty()) block.operations.emplace_back();
    }
  }

  // A checkpoint keeps a block's input, which is the first that it reads of the batch.
  void note_input(const LoggedOperation& operation) {
    for (const std::size_t read : operation.reads) {
      if (!is_batched(read)) continue;
      blocks_.back().input = std::max(blocks_.back().input, requested(read) / samples_);
      entering_ = false;
    }
  }

  // The allocator may hand out a block that is larger than was asked for, which would tell equal layers
  // apart.
  [[nodiscard]] Bytes requested(std::size_t index) const {
    const Allocation& allocation = at(index);
    return allocation.shape == nullptr || allocation.shape->bytes + kMiB < allocation.size
               ? allocation.size
               : allocation.shape->bytes;
  }

  [[nodiscard]] Row row_of(const LoggedOperation& operation) const {
    if (const auto own = forward_rows_.find(&operation); own != forward_rows_.end()) return own->second;
    const auto known = rows_.find(operation.site);
    return known == rows_.end() ? Row{blocks_.size() - 1, 0} : known->second;
  }
  TracedOperation& traced(const LoggedOperation& operation) {
    const Row row = row_of(operation);
    return blocks_[row.block].operations[row.operation];
  }

  [[nodiscard]] TracedProduct per_sample(const CallProduct& product, const LoggedOperation& operation) const {
    const Gemm& gemm = product.gemm;
    TracedProduct one{gemm.m,      gemm.n, gemm.k, gemm.batch, Batched::nothing, size_of(gemm.dtype) == kFp32,
                      gemm.traffic};
    if (!batched_operations_.contains(&operation)) return one;
    const bool makes_gradient = !operation.writes.empty() && gradients_.contains(operation.writes.front());
    const bool reads_weights =
        !std::ranges::all_of(operation.reads, [&](std::size_t read) { return is_batched(read); });
    if (product.sums_batch || (makes_gradient && !gemm.traffic))
      one.batched = Batched::k;
    else
      one.batched = gemm.batch > 1 && !reads_weights ? Batched::batch : Batched::m;
    one.size(one.batched) /= samples_;
    if (one.traffic) one.traffic = *one.traffic / samples_;
    return one;
  }

  void add_kernels() {
    for (const LoggedOperation* operation : operations_) {
      if (operation->kernels == 0 ||
          (operation->phase != TimePart::forward && operation->phase != TimePart::backward))
        continue;
      const Call& call = report_.calls[operation->call];
      const bool batched = batched_operations_.contains(operation);
      // The planner casts weights itself, where the strategy does.
      if (!batched && call.name == "aten._to_copy") continue;
      TracedOperation& row = traced(*operation);
      row.holds_logits |= std::ranges::any_of(operation->writes, [&](std::size_t output) {
        return kind_of(at(output), report_) == MemoryPart::logits;
      });
      TracedPass& pass = operation->phase == TimePart::forward ? row.forward : row.backward;
      for (const CallProduct& product : call.products)
        pass.products.push_back(per_sample(product, *operation));
      if (const std::optional<FlashAttention>& kernel = call.attention) {
        pass.attention.push_back({kernel->heads / samples_, kernel->queries, kernel->keys, kernel->head_dim,
                                  kernel->kind == AttentionKind::flash1});
      }
      if (operation->phase == TimePart::forward && !operation->writes.empty() &&
          (call.attention || !call.products.empty()))
        row.output = requested(operation->writes.front()) / samples_;
      if (call.traffic == Bytes()) continue;
      if (batched)
        pass.traffic += call.traffic / samples_;
      else
        pass.fixed_traffic += call.traffic;
      ++pass.launches;
    }
  }

  // A tensor is saved for the last backward operation that reads it. One that the script itself holds on to
  // until backward counts too, but not one that only a checkpoint holds.
  void add_saved() {
    std::map<std::size_t, const LoggedOperation*> holders;
    const auto backward = std::ranges::find(operations_, TimePart::backward, &LoggedOperation::phase);
    const Moment turn = backward == operations_.end() ? kNoMoment : (*backward)->begin;
    for (const LoggedOperation* operation : operations_) {
      for (const std::size_t output : operation->writes) {
        if (operation->phase == TimePart::forward && at(output).died > turn)
          holders.try_emplace(output, operation);
      }
      for (const std::size_t read : operation->reads) {
        const auto holder = holders.find(read);
        if (operation->phase == TimePart::recompute && holder != holders.end() &&
            holder->second->phase == TimePart::forward)
          holders.erase(holder);
        if (operation->phase == TimePart::backward && at(read).phase != TimePart::backward)
          holders[read] = operation;
      }
    }
    for (const auto& [index, holder] : holders) {
      if (!is_batched(index) || at(index).before_training) continue;
      saved_.insert(index);
      saved_by_[&traced(*holder)].push_back(index);
      traced(*holder).saved += requested(index) / samples_;
    }
  }

  Bytes scratch_of(const LoggedOperation& operation, const std::vector<std::size_t>& held) {
    Bytes bytes;
    for (const std::size_t index : held) bytes += requested(index) / samples_;
    // The planner holds all that a line saved until its backward ends, but autograd lets go of it piece by
    // piece.
    for (const std::size_t index : saved_by_[&traced(operation)]) {
      if (operation.phase == TimePart::backward && at(index).died < operation.begin)
        bytes -= requested(index) / samples_;
    }
    return bytes;
  }

  // Scratch is whatever else of the batch is live. A checkpointed forward pass saves nothing, so its rerun is
  // used.
  void add_scratch() {
    std::unordered_set<std::size_t> rerun;
    for (const LoggedOperation* operation : operations_) {
      if (operation->phase == TimePart::recompute && rows_.contains(operation->site))
        rerun.insert(row_of(*operation).block);
    }
    std::map<TimePart, std::vector<std::size_t>> live;
    std::size_t next = 0;
    while (!operations_.empty() && next < log_.allocations.size() &&
           at(next).born < operations_.front()->begin)
      ++next;
    for (const LoggedOperation* operation : operations_) {
      for (; next < log_.allocations.size() && at(next).born < operation->end; ++next) {
        const bool is_checkpoint = at(next).phase == TimePart::forward && at(next).outlives_forward;
        if (is_batched(next) && !saved_.contains(next) && !is_checkpoint && at(next).died != kNoMoment)
          live[at(next).phase.value_or(TimePart::copies)].push_back(next);
      }
      if (!is_pass(*operation) ||
          (operation->phase == TimePart::recompute && !rows_.contains(operation->site)))
        continue;
      std::vector<std::size_t>& held = live[operation->phase];
      std::erase_if(held, [&](std::size_t index) { return at(index).died < operation->begin; });
      const Bytes bytes = scratch_of(*operation, held);
      const std::size_t block = row_of(*operation).block;
      if (operation->phase == TimePart::forward && rerun.contains(block)) continue;
      TracedPass& pass =
          operation->phase == TimePart::backward ? traced(*operation).backward : traced(*operation).forward;
      pass.scratch = std::max(pass.scratch, bytes);
    }
  }

  // The tensors that autocast would leave in fp32, and those of them that backward needs in that form.
  struct Widened {
    std::unordered_set<std::size_t> all;
    std::unordered_set<std::size_t> kept;
  };

  // Under autocast over fp32 weights, whatever a weight or such a tensor leads to stays in fp32 until a
  // product casts a copy of its own. A trace that was made that way has it all already.
  void add_autocast() {
    if (!std::ranges::any_of(operations_,
                             [&](const LoggedOperation* each) { return reads_narrow_weight(*each); }))
      return;
    Widened widened;
    for (const LoggedOperation* operation : operations_) {
      if (is_pass(*operation)) widen(*operation, widened);
    }
    // A tensor that only products saved is replaced by their copies.
    for (auto& [row, held] : saved_by_) {
      for (const std::size_t index : held) {
        if (!widened.kept.contains(index))
          row->autocast_saved -= std::min(row->autocast_saved, growth_of(index, widened));
      }
    }
  }

  [[nodiscard]] Bytes growth_of(std::size_t index, const Widened& widened) const {
    return widened.all.contains(index) && is_narrow(index) && is_batched(index) ? requested(index) / samples_
                                                                                : Bytes();
  }

  void widen(const LoggedOperation& operation, Widened& widened) {
    const Call& call = report_.calls[operation.call];
    const bool casts = call.attention || !call.products.empty();
    TracedOperation& row = traced(operation);
    for (const std::size_t read : operation.reads) {
      if (operation.phase == TimePart::forward)
        row.autocast_traffic += growth_of(read, widened) * (casts ? kCastAccesses : 1);
      if (operation.phase != TimePart::backward || !saved_.contains(read) || call.attention) continue;
      if (casts || widened.kept.insert(read).second) row.autocast_saved += growth_of(read, widened);
    }
    if (operation.phase == TimePart::backward || casts) return;
    const auto widens = [&](std::size_t read) {
      return widened.all.contains(read) || at(read).tag == MemoryPart::weights;
    };
    if (!std::ranges::any_of(operation.reads, widens)) return;
    widened.all.insert(operation.writes.begin(), operation.writes.end());
    for (const std::size_t output : operation.writes)
      row.autocast_traffic += operation.phase == TimePart::forward ? growth_of(output, widened) : Bytes();
  }

  [[nodiscard]] bool is_narrow(std::size_t index) const {
    const TensorShape* shape = at(index).shape;
    return shape != nullptr && shape->bytes == shape->elements * size_of(Dtype::bf16);
  }

  [[nodiscard]] bool reads_narrow_weight(const LoggedOperation& operation) const {
    return !report_.calls[operation.call].products.empty() &&
           std::ranges::any_of(operation.reads, [&](std::size_t read) {
             return is_narrow(read) &&
                    (at(read).tag == MemoryPart::weights || at(read).phase == TimePart::copies);
           });
  }

  // Parameters go to their module's first operation, or else to that of the nearest module around it in its
  // block.
  void add_parameters() {
    std::map<std::size_t, Row> by_module;
    for (const LoggedOperation* operation : operations_) {
      if (operation->phase != TimePart::forward) continue;
      const std::size_t module = report_.sites[operation->site].module;
      by_module.try_emplace(module, row_of(*operation));
      if (const std::size_t block = report_.modules[module].block)
        by_module.try_emplace(block, row_of(*operation));
    }
    for (std::size_t module = 0; module < report_.modules.size(); ++module) {
      const ScriptModule& owner = report_.modules[module];
      auto known = by_module.find(module);
      if (known == by_module.end() && owner.block != 0) known = by_module.find(owner.block);
      const Row row = known == by_module.end() ? Row{blocks_.size() - 1, 0} : known->second;
      std::ranges::copy(owner.parameters,
                        std::back_inserter(blocks_[row.block].operations[row.operation].parameters));
    }
  }

  const StepLog& log_;
  const ScriptReport& report_;
  std::vector<const LoggedOperation*> operations_;
  double samples_;
  std::unordered_set<std::size_t> gradients_;
  std::unordered_set<std::size_t> saved_;
  std::unordered_map<TracedOperation*, std::vector<std::size_t>> saved_by_;
  std::unordered_map<std::size_t, bool> batched_;
  std::unordered_set<const LoggedOperation*> batched_operations_;
  std::unordered_map<std::size_t, Row> rows_;  // Each site's newest.
  std::unordered_map<const LoggedOperation*, Row> forward_rows_;
  std::vector<Traced> blocks_;
  bool entering_ = false;
};

}  // namespace

TracedModel trace_model(const StepLog& log, const ScriptReport& report) {
  const Precision precision = report.key("training.precision", Precision::fp32);
  TraceConditions conditions{.activation = size_of(working_dtype(precision))};
  if (const auto length = report.key<Count>("training.seq_len", 0); length > 0) conditions.seq_len = length;
  conditions.training.emplace_back("precision", name_of(precision));
  if (const auto optimizer = report.key<std::string>("training.optimizer", ""); !optimizer.empty())
    conditions.training.emplace_back("optimizer", optimizer);
  // The trace has a trainer's own work in it, so all that the framework still decides is how state is kept.
  const bool is_plain = report.key<std::string>("training.framework", "") == "pytorch";
  conditions.training.emplace_back("framework", is_plain ? "pytorch" : "transformers");
  return {report.model_class, std::move(conditions), Tracer(log, report).blocks()};
}

}  // namespace meshplan
