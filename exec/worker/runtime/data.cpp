#include "exec/worker/runtime/data.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace meshplan::worker {
namespace {

// BERT masks this share of its tokens (Devlin et al., 2018).
constexpr double kMaskedShare = 0.15;

// The top 24 bits, which a float holds exactly, span [-1, 1). The root of 3 makes the standard deviation 1.
float uniform(std::uint64_t bits) {
  return (static_cast<float>(bits >> 40U) * 0x1p-23F - 1) * std::numbers::sqrt3_v<float>;
}

Count below(Count limit, std::uint64_t bits) {
  return static_cast<Count>(bits % static_cast<std::uint64_t>(limit));
}

// A model without a head ends in a choice between two labels.
Head head_of(const Architecture& model) {
  const Head* head = model.find<Head>();
  return head != nullptr ? *head : Head{.kind = HeadKind::classifier, .vocab = 2};
}

// Masks one token in each of `count` stretches, so that every sequence has the same number.
std::vector<bool> mask_of(std::uint64_t key, Count length, Count count) {
  std::vector<bool> masked(length);
  for (Count i = 0; i < count; ++i) {
    const Count first = i * length / count;
    masked[first + below((i + 1) * length / count - first, mix(key, i))] = true;
  }
  return masked;
}

}  // namespace

std::uint64_t hash_of(std::string_view bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), std::uint64_t{0}, [](std::uint64_t hash, char byte) {
    return mix(hash, static_cast<unsigned char>(byte));
  });
}

Count whole_row(Count local_row, const std::vector<Count>& sections, Count shard, Count shards) {
  Count first = 0;
  auto section = sections.begin();
  for (; local_row >= first + *section; ++section) first += *section;
  return first * shards + shard * *section + local_row - first;
}

void initial_values(std::span<float> values, Count first, const Parameter& parameter,
                    const Initializer& initializer, Count shard, Count expert) {
  if (parameter.role != Role::matrix && parameter.role != Role::lora_a) {
    std::ranges::fill(values, parameter.role == Role::scale ? 1.0F : 0.0F);
    return;
  }
  const auto deviation = static_cast<float>(initializer.deviation);
  const Count columns = parameter.local_columns();
  const Count first_column = parameter.split == Split::columns ? shard * columns : 0;
  for (Count done = 0; done < std::ssize(values);) {
    const Count local_row = (first + done) / columns;
    const Count column = (first + done) % columns;
    const Count row = parameter.split == Split::rows
                          ? whole_row(local_row, initializer.sections, shard, parameter.shards)
                          : local_row;
    const std::uint64_t row_key = mix(mix(initializer.key, expert), row);
    const Count count = std::min(columns - column, std::ssize(values) - done);
    // A vocabulary that does not divide is padded with rows of zeros.
    for (Count i = 0; i < count; ++i) {
      values[done + i] =
          row < parameter.rows ? deviation * uniform(mix(row_key, first_column + column + i)) : 0;
    }
    done += count;
  }
}

std::vector<Count> positions_of(const Workload& workload, Count context_index) {
  const Count cp = workload.layout.cp;
  std::vector<Count> positions(workload.recipe.seq_len / cp);
  const Count count = std::ssize(positions);
  if (cp == 1 || workload.layout.cp_kind == ContextKind::ulysses) {
    std::iota(positions.begin(), positions.end(), context_index * count);
  } else {
    std::iota(positions.begin(), positions.begin() + count / 2, context_index * count / 2);
    std::iota(positions.begin() + count / 2, positions.end(), (2 * cp - 1 - context_index) * count / 2);
  }
  return positions;
}

Count scored_in_a_sample(const Workload& workload) {
  const Count length = workload.recipe.seq_len;
  const HeadKind kind = head_of(workload.model()).kind;
  if (kind == HeadKind::masked_lm) return std::max<Count>(1, std::llround(kMaskedShare * real(length)));
  return kind == HeadKind::lm ? length : 1;
}

Data::Data(const WorkerRequest& request, Count rank, std::string text)
    : request_(request),
      head_(head_of(request.workload.model())),
      batch_index_(request.workload.mesh().batch().index_of(rank)),
      positions_(positions_of(request.workload, request.workload.mesh().group(Axis::context).index_of(rank))),
      text_(std::move(text)) {}

std::vector<std::uint64_t> Data::keys(Count step, Count micro_batch) const {
  const Workload& workload = request_.workload;
  const std::uint64_t step_key = mix(mix(request_.seed, hash_of("batch")), step);
  std::vector<std::uint64_t> all(workload.layout.micro_batch);
  Count sample = (micro_batch * workload.mesh().dp() + batch_index_) * std::ssize(all);
  for (std::uint64_t& key : all) key = mix(step_key, sample++);
  return all;
}

// A regression aims at 0 or 1.
Count Data::label(std::uint64_t key) const {
  return below(std::max<Count>(2, head_.vocab), mix(hash_of("label"), key));
}

void Data::add_tokens(Batch& batch, std::uint64_t key, Count vocab) const {
  // A sample is a window of the text, which wraps round at its end.
  const auto token = [&](Count position) -> Count {
    if (text_.empty()) return below(vocab, mix(key, position));
    return static_cast<unsigned char>(text_[(key % text_.size() + position) % text_.size()]);
  };
  const Workload& workload = request_.workload;
  const Count length = workload.recipe.seq_len;
  const std::vector<bool> masked =
      mask_of(mix(hash_of("mask"), key), length,
              head_.kind == HeadKind::masked_lm ? scored_in_a_sample(workload) : 0);
  // A classifier reads a token that has seen all the others.
  const Count pooled = workload.model().splits.causal ? length - 1 : 0;
  for (const Count position : positions_) {
    // The vocabulary's last token stands for the mask.
    batch.inputs.push_back(masked[position] ? vocab - 1 : token(position));
    Count& target = batch.targets.emplace_back(kUnscored);
    if (head_.kind == HeadKind::lm) target = token(position + 1);
    if (head_.kind == HeadKind::classifier && position == pooled) target = label(key);
    if (masked[position]) target = token(position);
  }
}

Batch Data::batch(Count step, Count micro_batch) const {
  const auto* embedding = request_.workload.model().find<Embedding>();
  Batch batch;
  for (const std::uint64_t key : keys(step, micro_batch)) {
    if (embedding != nullptr) {
      add_tokens(batch, key, embedding->vocab);
    } else {
      batch.inputs.push_back(below(kSampleKeys, key));
      batch.targets.push_back(label(key));
    }
  }
  return batch;
}

std::vector<Count> Data::lookups(Count step, Count micro_batch, const Tables& tables) const {
  std::vector<Count> wanted;
  for (const std::uint64_t key : keys(step, micro_batch)) {
    Count lookup = 0;
    for (const Count rows : tables.rows) {
      for (Count i = 0; i < tables.lookups; ++i) wanted.push_back(below(rows, mix(key, lookup++)));
    }
  }
  return wanted;
}

}  // namespace meshplan::worker
