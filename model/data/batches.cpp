#include "model/data/batches.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace meshplan {
namespace {

// A sum is kept to this many outcomes. The tests' simulation finds the worst batch within 3% and the wait
// within 1% with them, and the planner's time grows with their square.
constexpr int kBinsForWorst = 160;
constexpr int kBinsForWait = 48;

// TRL packs each batch of datasets' map() on its own, and that has this many samples.
constexpr int kPackedTogether = 1000;

// The distribution of `value(tokens, other)` over the samples, once they are cut off.
template <class F>
Distribution over_samples(const Lengths& lengths, Count cut_off, F value) {
  std::vector<Distribution::Outcome> outcomes;
  outcomes.reserve(lengths.samples.size());
  for (const auto& [tokens, other, weight] : lengths.samples)
    outcomes.push_back({value(std::min(tokens, real(cut_off)), std::min(other, real(cut_off))), weight});
  return Distribution(std::move(outcomes));
}

Distribution over_sequences(const Lengths& lengths) {
  std::vector<Distribution::Outcome> outcomes;
  for (const auto& [tokens, other, weight] : lengths.samples) {
    outcomes.push_back({tokens, weight});
    if (other > 0) outcomes.push_back({other, weight});
  }
  return Distribution(std::move(outcomes));
}

struct PackedRow {
  double tokens = 0;
  double squares = 0;
};

// Best fit, longest first, of sequences at evenly spaced quantiles. The emptiest row comes first.
std::vector<PackedRow> best_fit_rows(const Distribution& sequence, double capacity) {
  std::multimap<double, double, std::less<>> rows;  // It maps a row's tokens to its squares.
  auto outcome = sequence.outcomes().rbegin();
  double above = outcome->chance;
  for (int i = 0; i < kPackedTogether; ++i) {
    while (above < (i + 0.5) / kPackedTogether) above += (++outcome)->chance;
    const double length = std::min(outcome->value, capacity);
    auto fullest = rows.upper_bound(capacity - length);
    if (fullest == rows.begin()) {
      rows.emplace(length, length * length);
      continue;
    }
    auto row = rows.extract(--fullest);
    row.key() += length;
    row.mapped() += length * length;
    rows.insert(std::move(row));
  }
  std::vector<PackedRow> packed;
  packed.reserve(rows.size());
  for (const auto& [tokens, squares] : rows) packed.push_back({tokens, squares});
  return packed;
}

}  // namespace

const Distribution& Batches::Sums::of(Count draws) {
  if (const auto found = kept.find(draws); found != kept.end()) return found->second;
  const auto part = static_cast<Count>(std::bit_floor(static_cast<std::uint64_t>(draws - 1)));
  return kept.emplace(draws, of(part).plus(of(draws - part), bins)).first->second;
}

Batches::Batches(std::shared_ptr<const Lengths> lengths, const Collation& collation)
    : lengths_(std::move(lengths)),
      collation_(collation),
      draws_(lengths_->has_pairs() ? 1 : collation.sequences),
      longest_(over_samples(*lengths_, collation.cut_off,
                            [step = real(collation.multiple)](double a, double b) {
                              return step > 1 ? step * std::ceil(std::max(a, b) / step) : std::max(a, b);
                            })),
      tokens_{kBinsForWorst},
      work_{kBinsForWait} {
  const double cut_off = real(collation.cut_off);
  const Distribution sequence = over_sequences(*lengths_);
  const double kept = sequence.mean_of([&](double x) { return std::min(x, cut_off); });
  real_tokens_ = kept * real(collation.sequences);
  attended_ = sequence.mean_of([&](double x) { return std::pow(std::min(x, cut_off), 2); }) / kept;
  truncated_tokens_ =
      sequence.mean_of([&](double x) { return std::max(0.0, x - cut_off); }) / sequence.mean();
  truncated_sequences_ = sequence.mean_of([&](double x) { return x > cut_off ? 1 : 0; });
  if (collation.batching == Batching::packed) pack(sequence);
  if (collation.batching != Batching::padding_free) return;
  const Distribution tokens = over_samples(*lengths_, collation.cut_off, std::plus());
  token_variance_ = real(draws_) * std::max(0.0, tokens.mean_square() - std::pow(tokens.mean(), 2));
  tokens_.kept.emplace(1, tokens);
  work_.kept.emplace(1, over_samples(*lengths_, collation.cut_off,
                                     [&](double a, double b) { return work_of(a) + work_of(b); }));
}

void Batches::pack(const Distribution& sequence) {
  const double capacity = real(collation_.cut_off);
  std::vector<PackedRow> rows = best_fit_rows(sequence, capacity);
  // What is left over for the last row depends on how many samples were taken, and not on the data.
  if (rows.size() == 1) rows = {{capacity, capacity * attended_}};
  if (rows.size() > 1) rows.erase(rows.begin());
  double tokens = 0;
  std::vector<Distribution::Outcome> work;
  for (const PackedRow& row : rows) {
    tokens += row.tokens / real(std::ssize(rows));
    work.push_back({capacity + row.squares / collation_.attention_parity, 1});
  }
  tokens = std::min(tokens, capacity);
  samples_ = tokens / real_tokens_;
  real_tokens_ = tokens;
  attended_ *= tokens / capacity;
  work_.kept.emplace(1, std::move(work));
}

std::shared_ptr<const Batches> Batches::packed() const {
  Collation other = collation_;
  other.batching = Batching::packed;
  const std::scoped_lock lock(mutex_);
  if (!packed_) packed_ = std::make_shared<Batches>(lengths_, other);
  return packed_;
}

double Batches::work_of(double tokens) const { return tokens * (1 + tokens / collation_.attention_parity); }

Batches::Padded& Batches::padded(Count items) const {
  if (const auto found = padded_.find(items); found != padded_.end()) return found->second;
  const Distribution longest = longest_.largest_of(real(items * draws_));
  const double mean = longest.mean();
  const double attended = longest.mean_square() / mean;
  std::vector<Distribution::Outcome> work;
  for (const auto& [value, chance] : longest.outcomes()) work.push_back({work_of(value), chance});
  const Sums sums{kBinsForWait, {{1, Distribution(std::move(work))}}};
  return padded_.emplace(items, Padded{longest, {mean, attended, attended}, sums}).first->second;
}

double Batches::padding(Count items) const {
  const Count sequences = collation_.batching == Batching::packed ? 1 : collation_.sequences;
  const double share = 1 - real_tokens_ / (real(sequences) * mean(items).sequence);
  // Less than this is what rounding leaves of none.
  constexpr double kRounding = 1e-9;
  return share > kRounding ? share : 0;
}

BatchLengths Batches::mean(Count items) const {
  const double cut_off = real(collation_.cut_off);
  switch (collation_.batching) {
    case Batching::max_length: return BatchLengths::all(cut_off);
    case Batching::packed: return {cut_off, attended_, cut_off};
    case Batching::padding_free:
      return {real_tokens_ / real(collation_.sequences), attended_,
              real(items) * real_tokens_ + token_variance_ / real_tokens_};
    case Batching::padded: break;
  }
  const std::scoped_lock lock(mutex_);
  return padded(items).mean;
}

BatchLengths Batches::worst(Count items, double run_items, double chance) const {
  const bool is_padded = collation_.batching == Batching::padded;
  if (!is_padded && collation_.batching != Batching::padding_free) return mean(items);
  const std::scoped_lock lock(mutex_);
  const auto [kept, is_new] = worst_.try_emplace({items, run_items, chance});
  double& tokens = kept->second;
  if (is_new) {
    const double each = -std::expm1(std::log1p(-chance) / std::max(1.0, run_items / real(items)));
    tokens = std::round((is_padded ? padded(items).longest : tokens_.of(items * draws_)).reached_with(each));
  }
  if (is_padded) return BatchLengths::all(tokens);
  const double sequence = tokens / real(items * collation_.sequences);
  return {sequence, std::max(sequence, attended_), tokens};
}

double Batches::wait(Count items, Count micro_batches, Count ranks) const {
  if (ranks == 1 || collation_.batching == Batching::max_length) return 1;
  const std::scoped_lock lock(mutex_);
  const bool is_padded = collation_.batching == Batching::padded;
  const Count each = collation_.batching == Batching::packed ? items : items * draws_;
  const Count draws = micro_batches * (is_padded ? 1 : each);
  const auto [kept, is_new] = waits_.try_emplace({is_padded ? items : 0, draws, ranks});
  if (!is_new) return kept->second;
  const Distribution& work = (is_padded ? padded(items).work : work_).of(draws);
  return kept->second = std::max(1.0, work.largest_of(real(ranks)).mean() / work.mean());
}

}  // namespace meshplan
