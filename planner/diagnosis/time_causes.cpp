// Why a step is slow. The shares are judgements, made on public traces.
#include <algorithm>
#include <cmath>

#include "base/median.hpp"
#include "base/messages/common.hpp"
#include "base/messages/explain.hpp"
#include "planner/diagnosis/fixes.hpp"

namespace meshplan {
namespace {

// A part that takes less of the step than this is not worth an alarm.
constexpr double kNotableShare = 0.15;
// Softmax is about a quarter of the time of attention that is not fused.
constexpr double kNotableSoftmax = kNotableShare / 4;
// Healthy GPUs of one kind differ by less than this.
constexpr double kStragglerRatio = 1.15;
constexpr double kThrottledSamples = 0.2;
// A forecast within this share of the step explains it.
constexpr double kMatchingStep = 0.1;
// The implied bandwidth is looked for between these, in GB/s.
constexpr double kLeastBandwidth = 0.01;
constexpr double kMostBandwidth = 1000;
constexpr int kBisections = 16;

class StepExaminer {
 public:
  explicit StepExaminer(Diagnosis& diagnosis)
      : diagnosis_(diagnosis),
        evidence_(diagnosis.evidence),
        expected_(diagnosis.expected ? &*diagnosis.expected : nullptr),
        step_(evidence_.step().value_or(Seconds())) {
    if (expected_ == nullptr) return;
    predicted_ = parts_of(expected_->prediction().time);
    is_slow_ = step_ > expected_->prediction().slowest;
  }

  void examine() {
    find_throttling();
    find_straggler();
    find_idling();
    find_fallback();
    find_sockets();
    if (evidence_.allocator_retries)
      add({CauseKind::allocator, msg::cause_retries(describe_origin(*evidence_.allocator_retries)),
           msg::fix_retries});
    if (found_.empty()) infer();
    // A cause that a log shows outright has no cost of its own, and comes first.
    std::ranges::stable_sort(found_, std::greater(),
                             [](const Cause& cause) { return cause.cost.value_or(kForever).value(); });
    std::ranges::move(found_, std::back_inserter(diagnosis_.causes));
    if (diagnosis_.causes.empty() && diagnosis_.next.empty() && evidence_.oom() != true) conclude();
  }

 private:
  void add(Cause cause) {
    if (std::ranges::count(diagnosis_.causes, cause.kind, &Cause::kind) == 0)
      found_.push_back(std::move(cause));
  }

  [[nodiscard]] Seconds mean(auto time_of) const {
    Seconds sum;
    for (const TracedRank& rank : evidence_.traces)
      sum += std::invoke(time_of, rank) / real(std::ssize(evidence_.traces));
    return sum;
  }

  [[nodiscard]] Seconds traced() const {
    return mean([](const TracedRank& rank) { return rank.parts.total(); });
  }

  void find_throttling() {
    for (const auto& [index, samples] : evidence_.gpus) {
      const Percent share{real(samples.slowed) / real(samples.busy)};
      if (share.share >= kThrottledSamples)
        return add({CauseKind::throttling, msg::cause_throttled(index, share), msg::fix_throttled});
    }
  }

  // Stages of a pipeline may differ by design.
  void find_straggler() {
    const std::vector<TracedRank>& traces = evidence_.traces;
    if (traces.size() < 2 || (expected_ != nullptr && expected_->job.layout.pp > 1)) return;
    const TracedRank& slowest = *std::ranges::max_element(
        traces, {}, [](const TracedRank& rank) { return rank.parts.compute.value(); });
    std::vector<Seconds> others;
    for (const TracedRank& rank : traces) {
      if (rank.rank != slowest.rank) others.push_back(rank.parts.compute);
    }
    if (others.empty()) return;
    const Seconds usual = median(others);
    const Seconds excess = slowest.parts.compute - usual;
    if (slowest.parts.compute > kStragglerRatio * usual && excess > kNotableShare / 2 * traced())
      add({CauseKind::straggler, msg::cause_straggler(slowest.rank, slowest.parts.compute, usual),
           msg::fix_straggler, excess});
  }

  void find_idling() {
    const Seconds idle = mean([](const TracedRank& rank) { return rank.parts.idle; });
    const Seconds loading = mean(&TracedRank::idle_in_loader);
    const Seconds launching = mean(&TracedRank::idle_between_launches);
    if (idle - predicted_.idle <= kNotableShare * traced()) return;
    if (loading > idle / 2) {
      add({CauseKind::input, msg::cause_input(idle, loading), msg::fix_input, loading});
    } else if (launching > idle / 2) {
      add({CauseKind::host_bound, msg::cause_host_bound(idle, launching), msg::fix_host_bound, launching});
    } else {
      diagnosis_.next = msg::next_stacks(idle);
    }
  }

  void find_fallback() {
    const Seconds softmax = mean(&TracedRank::unfused_softmax);
    // A job that asks for eager attention is forecast with it.
    if (expected_ != nullptr && !is_slow_ && step_ > Seconds()) return;
    if (softmax > kNotableSoftmax * traced()) {
      add({CauseKind::kernel_fallback, msg::cause_softmax(softmax), msg::fix_attention, softmax});
    } else if (evidence_.attention_fallback) {
      add({CauseKind::kernel_fallback,
           msg::cause_flash_unused(describe_origin(*evidence_.attention_fallback)), msg::fix_attention});
    }
  }

  // The bus bandwidth at which the forecast would be the measured step.
  [[nodiscard]] Message implied_bandwidth() const {
    if (!is_slow_ || expected_->job.cluster->nodes() == 1) return {};
    double low = kLeastBandwidth;
    double high = kMostBandwidth;
    for (int i = 0; i < kBisections; ++i) {
      const double middle = std::sqrt(low * high);
      const std::optional<Forecast> result =
          forecast_with(expected_->job, {{"cluster.network.measured_all_reduce_gb_s", middle}});
      if (!result) return {};
      (result->prediction.time.step > step_ ? low : high) = middle;
    }
    if (low == kLeastBandwidth || high == kMostBandwidth) return {};
    return msg::cause_implied_bandwidth(low, expected_->job.cluster->node.network.rate / kGBPerSecond);
  }

  [[nodiscard]] std::optional<Seconds> excess() const {
    return is_slow_ ? std::optional(step_ - expected_->prediction().time.step) : std::nullopt;
  }

  void find_sockets() {
    const bool is_ethernet =
        expected_ != nullptr && expected_->job.cluster->node.network.kind == NetworkKind::ethernet;
    const bool spans_nodes = expected_ != nullptr && expected_->job.cluster->nodes() > 1;
    const std::optional<Origin>& sockets =
        spans_nodes && !evidence_.sockets ? evidence_.only_sockets : evidence_.sockets;
    if (!sockets && evidence_.only_sockets && expected_ == nullptr)
      diagnosis_.findings.push_back(msg::explain_only_sockets(describe_origin(*evidence_.only_sockets)));
    if (!sockets || (is_ethernet && !is_slow_)) return;
    const Message shown = msg::cause_sockets(describe_origin(*sockets));
    const Message implied = implied_bandwidth();
    add({CauseKind::network, implied.empty() ? shown : msg::space(shown, implied), msg::fix_sockets,
         excess()});
  }

  void infer_from_trace(const StepParts& parts) {
    const Seconds waiting = parts.exposed_communication - predicted_.exposed_communication;
    const Seconds computing = parts.compute - predicted_.compute;
    if (is_slow_ && computing > waiting && computing > kNotableShare * step_) {
      diagnosis_.next = msg::next_clocks(parts.compute, predicted_.compute);
    } else if (waiting > kNotableShare * step_ && is_slow_ && evidence_.traces.size() > 1) {
      const Message shown =
          msg::cause_all_wait(parts.exposed_communication, predicted_.exposed_communication);
      const Message implied = implied_bandwidth();
      add({CauseKind::network, implied.empty() ? shown : msg::space(shown, implied), msg::fix_network,
           waiting});
    } else if (waiting > kNotableShare * step_ && (is_slow_ || expected_ == nullptr)) {
      diagnosis_.next =
          evidence_.traces.size() > 1 ? msg::next_job() : msg::next_ranks(parts.exposed_communication);
    }
  }

  // Nothing shows a cause outright, so each that would give the measured step is offered.
  void infer() {
    if (const std::optional<StepParts> parts = evidence_.parts()) return infer_from_trace(*parts);
    if (!is_slow_) return;
    const std::optional<Forecast> eager =
        forecast_with(expected_->job, {{"training.attention", AttentionKind::eager}});
    if (eager && eager->prediction.fits() &&
        std::abs(eager->prediction.time.step / step_ - 1) < kMatchingStep)
      add({CauseKind::kernel_fallback, msg::cause_as_eager(eager->prediction.time.step), msg::fix_attention,
           excess()});
    if (const Message implied = implied_bandwidth(); !implied.empty())
      add({CauseKind::network, msg::cause_unproven(implied), msg::fix_network, excess()});
    diagnosis_.next = msg::next_trace;
  }

  void conclude() {
    if (step_ == Seconds()) {
      if (!evidence_.peak_allocated) diagnosis_.next = msg::next_step_time;
    } else if (expected_ == nullptr) {
      diagnosis_.next = msg::next_job;
    } else if (is_slow_) {
      diagnosis_.next = msg::next_trace;
    } else if (step_ < expected_->prediction().fastest) {
      diagnosis_.findings.push_back(msg::explain_faster(expected_->prediction().fastest));
    } else {
      const Prediction& prediction = expected_->prediction();
      diagnosis_.causes.push_back({CauseKind::as_forecast,
                                   msg::cause_as_forecast(step_, prediction.fastest, prediction.slowest),
                                   msg::fix_nothing});
    }
  }

  Diagnosis& diagnosis_;
  const JobEvidence& evidence_;
  const ForecastJob* expected_;
  Seconds step_;  // It is 0 where none was measured.
  StepParts predicted_;
  bool is_slow_ = false;  // The step is beyond the forecast's range.
  std::vector<Cause> found_;
};

}  // namespace

StepParts parts_of(const StepTime& time) {
  StepParts parts;
  for (const TimePart part : all_of<TimePart>()) {
    Seconds& own = waits_for_others(part) ? parts.exposed_communication : parts.compute;
    (activity_of(part) == Activity::waits_for_host ? parts.idle : own) += time.parts[part];
  }
  return parts;
}

void add_time_causes(Diagnosis& diagnosis) {
  if (const std::optional<Origin>& limit = diagnosis.evidence.time_limit)
    diagnosis.findings.push_back(msg::explain_time_limit(describe_origin(*limit)));
  StepExaminer(diagnosis).examine();
}

}  // namespace meshplan
