#include "exec/worker/runtime/weights.hpp"

#include <ATen/ops/from_blob.h>

#include <algorithm>
#include <numeric>

#include "exec/worker/runtime/data.hpp"
#include "model/protocol/checkpoint.hpp"

namespace meshplan::worker {
namespace {

// Initial values are made on the host, this many at a time.
constexpr Count kBatchOfValues = 1 << 20;

// This is the default initializer_range of transformers' configs.
constexpr double kTransformerDeviation = 0.02;

// Under tensor parallelism, whether a parameter that is whole on every rank sees only part of the work.
bool is_partial(const Parameter& parameter, const Layout& layout) {
  if (layout.tp == 1 || parameter.split != Split::none || parameter.group == ParameterGroup::expert)
    return false;
  const bool is_adapter = parameter.role == Role::lora_a || parameter.role == Role::lora_b;
  return layout.sequence_parallel || (is_adapter && parameter.shards > 1) || parameter.module == "q_norm" ||
         parameter.module == "k_norm";
}

// In one matrix for q, k and v, the last two may be narrower.
std::vector<Count> sections_of(const Parameter& parameter, const Architecture& model) {
  std::vector<Count> sections(parameter.sections, parameter.local_rows() / parameter.sections);
  if (parameter.module != "qkv" || parameter.sections == 1) return sections;
  const Attention& attention = *model.find<Attention>();
  const Count head = attention.head_dim;
  const Count keys = attention.kv_heads / parameter.shards * head;
  return {attention.heads / parameter.shards * head, keys, keys};
}

Initializer initializer_of(const Weight& weight, int member, const Rank& rank) {
  // Both copies of a tied table are the embedding's. Adapters do not move the numbers of the other
  // parameters.
  const Parameter& parameter = weight.members[member];
  const bool tied = parameter.tie != Tie::none;
  const std::uint64_t key =
      mix(mix(rank.request.seed, tied ? 0 : weight.block), hash_of(tied ? "embedding" : parameter.module));
  // Without residual connections or norms, a signal lasts only if the scale follows the width.
  return {
      mix(mix(key, static_cast<std::uint64_t>(parameter.role)), static_cast<std::uint64_t>(parameter.group)),
      rank.workload.model().is_transformer() ? kTransformerDeviation : 1 / std::sqrt(real(parameter.columns)),
      sections_of(parameter, rank.workload.model())};
}

// The rank's index among those that split a weight, and which of all experts one of its own is.
std::pair<Count, Count> place_of(const Weight& weight, Count expert, const Rank& rank) {
  if (weight.spec().group != ParameterGroup::expert) return {rank.groups[Axis::tensor].index(), 0};
  return {0, rank.groups[Axis::expert].index() * weight.spec().local_stack + expert};
}

}  // namespace

std::vector<Count> Weight::shape() const {
  std::vector<Count> sizes;
  if (spec().group == ParameterGroup::expert) sizes.push_back(spec().local_stack);
  sizes.push_back(std::transform_reduce(members.begin(), members.end(), Count{0}, std::plus(),
                                        std::mem_fn(&Parameter::local_rows)));
  if (spec().role != Role::bias && spec().role != Role::scale) sizes.push_back(spec().local_columns());
  return sizes;
}

Count Weight::elements() const { return c10::multiply_integers(shape()); }

Tensor Rank::indices(const std::vector<Count>& values) const {
  // It is copied, since from_blob borrows. From pageable memory it has left the vector when the call returns.
  const Tensor borrowed = at::from_blob(const_cast<Count*>(values.data()), {std::ssize(values)}, at::kLong);
  return borrowed.to(device.id(), at::kLong, /*non_blocking=*/true, /*copy=*/true);
}

FlatParameter::FlatParameter(std::vector<Weight*> weights, Count ranks) : weights_(std::move(weights)) {
  for (const Weight* weight : weights_) size_ += weight->elements();
  size_ = ceil_div(size_, ranks) * ranks;
}

void FlatParameter::bind(Tensor Weight::* member, const Tensor& flat) const {
  Count offset = 0;
  for (Weight* weight : weights_) {
    weight->*member =
        flat.defined() ? flat.narrow(0, offset, weight->elements()).view(weight->shape()) : Tensor();
    offset += weight->elements();
  }
}

template <class Visit>
void FlatParameter::each_matrix(Visit visit) const {
  Count offset = 0;
  for (const Weight* weight : weights_) {
    for (Count expert = 0; expert < weight->spec().local_stack; ++expert) {
      for (int member = 0; member < std::ssize(weight->members); ++member) {
        const Count count = weight->members[member].local_rows() * weight->members[member].local_columns();
        visit(*weight, member, expert, offset, count);
        offset += count;
      }
    }
  }
}

void FlatParameter::initialise(const Tensor& part, Count first, const Rank& rank) const {
  part.zero_();
  std::vector<float> values;
  const auto fill = [&](const Weight& weight, int member, Count expert, Count offset, Count count) {
    const Count end = std::min(offset + count, first + part.numel());
    for (Count at = std::max(offset, first); at < end; at += kBatchOfValues) {
      values.resize(std::min(kBatchOfValues, end - at));
      const auto [shard, whole_expert] = place_of(weight, expert, rank);
      initial_values(values, at - offset, weight.members[member], initializer_of(weight, member, rank), shard,
                     whole_expert);
      part.narrow(0, at - first, std::ssize(values))
          .copy_(at::from_blob(values.data(), {std::ssize(values)}));
      rank.watchdog.tick(false);
    }
  };
  each_matrix(fill);
}

std::vector<Rectangle> FlatParameter::rectangles(Count first, Count end, const Rank& rank) const {
  std::vector<Rectangle> found;
  each_matrix([&](const Weight& weight, int member, Count expert, Count offset, Count count) {
    const Parameter& parameter = weight.members[member];
    const auto [shard, whole_expert] = place_of(weight, expert, rank);
    const std::vector<Count> sections = sections_of(parameter, rank.workload.model());
    const Count columns = parameter.local_columns();
    const Count last = std::min(end, offset + count);
    const std::size_t before = found.size();
    for (Count at = std::max(first, offset); at < last;
         at += std::min(columns - (at - offset) % columns, last - at)) {
      const Count local_row = (at - offset) / columns;
      const Count skipped = (at - offset) % columns;
      const Count row = parameter.split == Split::rows
                            ? whole_row(local_row, sections, shard, parameter.shards)
                            : local_row;
      const Count column = skipped + (parameter.split == Split::columns ? shard * columns : 0);
      const Count width = std::min(columns - skipped, last - at);
      if (row >= parameter.rows) continue;
      Rectangle* above = found.size() > before ? &found.back() : nullptr;
      if (above != nullptr && above->columns == columns && width == columns &&
          above->row + above->rows == row) {
        ++above->rows;
      } else {
        found.push_back({parameter_name(weight.block, parameter), whole_expert, row, column, 1, width, at,
                         parameter.split != Split::none || shard == 0});
      }
    }
  });
  return found;
}

std::deque<Weight> weights_of(const Rank& rank, const std::vector<int>& blocks) {
  std::deque<Weight> weights;
  for (const int block : blocks) {
    const std::vector<Parameter>& parameters = rank.work.block(block).parameters;
    for (int i = 0; i < std::ssize(parameters); ++i) {
      if (parameters[i].tie == Tie::borrowed) continue;
      if (!parameters[i].packed) {
        weights.push_back(
            {.block = block, .first = i, .partial = is_partial(parameters[i], rank.workload.layout)});
      }
      weights.back().members.push_back(parameters[i]);
    }
  }
  return weights;
}

}  // namespace meshplan::worker
