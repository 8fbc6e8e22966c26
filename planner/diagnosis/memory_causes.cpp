// Why a job ran out of memory. The shares are judgements, made on public reports.
#include <algorithm>
#include <cmath>

#include "base/messages/common.hpp"
#include "base/messages/explain.hpp"
#include "planner/diagnosis/fixes.hpp"

namespace meshplan {
namespace {

// Contexts and NCCL's buffers take less of a card than this. Where the message says what the job holds in
// all, only the contexts of its other ranks are left.
constexpr double kMostOutsideAllocator = 0.2;
constexpr double kMostOutsideProcess = 0.08;
// On a small card a context and a desktop are a large share.
constexpr Bytes kMostContext = 1.5 * kGiB;
// Every job strands about this share of the card.
constexpr double kUsualFragmentation = 0.03;
// A smaller allocation was only the last of many.
constexpr double kLargeTensor = 0.1;
constexpr double kLargeKnownTensor = 0.03;
// A message has three or four figures, and a shift of the labels drops a token.
constexpr double kSizeTolerance = 0.01;

struct KnownTensor {
  CauseKind kind;
  Bytes size;
  Message description;
};

std::vector<KnownTensor> large_tensors(const Workload& workload) {
  const Layout& layout = workload.layout;
  const Count rows = layout.micro_batch * workload.recipe.sequences_per_item();
  const Count length = workload.recipe.seq_len / layout.cp;
  std::vector<KnownTensor> tensors;
  for (const Dtype dtype : {Dtype::fp32, Dtype::bf16}) {
    const Message width = dtype == Dtype::fp32 ? msg::tensor_fp32() : msg::tensor_16_bits();
    const Bytes column = real(rows) * real(length) * size_of(dtype);
    if (const auto* head = workload.model().find<Head>()) {
      for (const Count vocab : {head->vocab, head->vocab / layout.tp})
        tensors.push_back(
            {CauseKind::logits, real(vocab) * column, msg::tensor_logits(width, rows, length, vocab)});
    }
    const auto* attention = workload.model().find<Attention>();
    if (attention == nullptr) continue;
    const Count heads = attention->heads / layout.tp;
    tensors.push_back({CauseKind::activations, real(heads) * real(length) * column,
                       msg::tensor_scores(width, rows, heads, length)});
  }
  return tensors;
}

std::vector<KnownTensor> tensors_asked_for(const ForecastJob& expected, const FailedAllocation& failure) {
  std::vector<KnownTensor> tensors = large_tensors(expected.prediction().scenario.workload);
  std::erase_if(tensors, [&](const KnownTensor& tensor) {
    return std::abs(failure.asked / tensor.size - 1) > kSizeTolerance ||
           tensor.size < kLargeKnownTensor * expected.job.cluster->node.gpu.memory;
  });
  return tensors;
}

// A fused kernel never makes such a tensor, so the job ran without it, whatever its config says.
void correct_job(ForecastJob& expected, const FailedAllocation& failure, Messages& notes) {
  for (const KnownTensor& tensor : tensors_asked_for(expected, failure)) {
    const JobEdits edits{tensor.kind == CauseKind::logits
                             ? JobEdit("training.fused_loss", false)
                             : JobEdit("training.attention", AttentionKind::eager)};
    const std::optional<Forecast> unfused = forecast_with(expected.job, edits);
    if (!unfused || unfused->prediction.memory.device <= expected.prediction().memory.device) continue;
    expected.job = edited(expected.job, edits);
    expected.estimate = estimate(expected.job);
    notes.push_back(msg::explain_corrected_job(as_settings(edits).front()));
  }
}

Message usual_fix(CauseKind kind) {
  if (kind == CauseKind::logits) return msg::fix_logits;
  return kind == CauseKind::state ? msg::fix_state() : msg::fix_activations();
}

// The quickest of those that keep the cluster and what is learned, or else the least disturbing.
std::optional<Remedy> best_remedy(const ForecastJob& expected) {
  const Workload& before = expected.prediction().scenario.workload;
  const auto order = [&](const Remedy& remedy) {
    const Workload& after = remedy.forecast.prediction.scenario.workload;
    const auto identity = [](const Workload& each) {
      return std::tuple(each.gpus, each.recipe.seq_len, each.recipe.method, each.recipe.precision,
                        each.recipe.optimizer);
    };
    return identity(after) == identity(before) ? remedy.forecast.prediction.time.step.value()
                                               : kForever.value();
  };
  const std::vector<Remedy>& remedies = expected.estimate.remedies;
  return remedies.empty() ? std::nullopt : std::optional(*std::ranges::min_element(remedies, {}, order));
}

std::vector<Cause> causes_from_forecast(const ForecastJob& expected, const FailedAllocation& failure) {
  const Prediction& prediction = expected.prediction();
  const Bytes capacity = expected.job.cluster->node.gpu.memory;
  const MemoryParts& peak = prediction.memory.at_peak;
  const Bytes state = peak[MemoryPart::weights] + peak[MemoryPart::gradients] + peak[MemoryPart::optimizer];
  std::vector<Cause> causes;
  if (prediction.memory.persistent > capacity)
    causes.push_back({CauseKind::state, msg::cause_state_alone(prediction.memory.persistent, capacity)});
  for (const KnownTensor& tensor : tensors_asked_for(expected, failure))
    causes.push_back({tensor.kind, msg::cause_known_tensor(failure.asked, tensor.description)});
  if (is_safe(prediction.memory, expected.job.cluster->node)) return causes;
  const std::array<KnownTensor, 3> parts{
      {{CauseKind::state, state + peak[MemoryPart::buffers], msg::tensor_state},
       {CauseKind::activations, peak[MemoryPart::activations] + peak[MemoryPart::temporaries],
        msg::tensor_activations},
       {CauseKind::logits, peak[MemoryPart::logits], msg::tensor_all_logits}}};
  const KnownTensor& largest =
      *std::ranges::max_element(parts, {}, [](const KnownTensor& part) { return part.size.value(); });
  causes.push_back({largest.kind, msg::cause_forecast_peak(prediction.memory.device, capacity, largest.size,
                                                           largest.description)});
  return causes;
}

std::optional<Cause> cause_from_frames(const FailedAllocation& failure, const JobEvidence& evidence) {
  const Percent share{failure.asked / failure.capacity};
  const bool is_large = share.share >= kLargeTensor;
  if (failure.code == FailingCode::optimizer) return Cause{CauseKind::state, msg::cause_in_optimizer};
  if (failure.code == FailingCode::loading) return Cause{CauseKind::state, msg::cause_in_loading};
  if (failure.code == FailingCode::loss && is_large)
    return Cause{CauseKind::logits, msg::cause_in_loss(failure.asked, share)};
  if (failure.code == FailingCode::attention && is_large)
    return Cause{CauseKind::activations, msg::cause_in_attention(failure.asked, share), msg::fix_attention};
  if (failure.asked > failure.capacity && failure.capacity > Bytes())
    return Cause{CauseKind::activations, msg::cause_larger_than_gpu(failure.asked)};
  if (evidence.peak_allocated && evidence.made_in_forward > *evidence.peak_allocated / 2)
    return Cause{CauseKind::activations,
                 msg::explain_forward_share(evidence.made_in_forward, *evidence.peak_allocated)};
  return std::nullopt;
}

// With the memory that these take, the allocation would have succeeded.
std::vector<Cause> causes_beside_tensors(const FailedAllocation& failure) {
  std::vector<Cause> causes;
  if (failure.capacity == Bytes() || failure.allowed) return causes;
  const Bytes outside =
      failure.capacity - failure.free - failure.own.value_or(failure.allocated + failure.unallocated);
  if (outside > (failure.own ? kMostOutsideProcess : kMostOutsideAllocator) * failure.capacity &&
      outside > kMostContext && outside + failure.free >= failure.asked)
    causes.push_back({CauseKind::other_process, msg::cause_other_process(outside, failure.capacity),
                      msg::fix_other_process});
  if (failure.unallocated > kUsualFragmentation * failure.capacity &&
      failure.unallocated + failure.free >= failure.asked)
    causes.push_back({CauseKind::allocator, msg::cause_fragmented(failure.unallocated, failure.asked),
                      msg::fix_allocator});
  return causes;
}

void explain_failure(Diagnosis& diagnosis, const FailedAllocation& failure) {
  const Message where = describe_origin(failure.origin);
  diagnosis.findings.push_back(
      failure.capacity > Bytes() ? msg::explain_oom(where, failure.asked, failure.allocated, failure.capacity)
                                 : msg::explain_oom_without_figures(where));
  if (failure.allowed) return diagnosis.findings.push_back(msg::explain_capped(*failure.allowed));
  if (failure.free > failure.asked + kUsualFragmentation * failure.capacity)
    diagnosis.findings.push_back(msg::explain_refused_with_room(failure.free));
  std::optional<ForecastJob>& expected = diagnosis.expected;
  if (expected) correct_job(*expected, failure, diagnosis.evidence.notes);
  const std::vector<Cause> beside = causes_beside_tensors(failure);
  std::vector<Cause> causes = expected ? causes_from_forecast(*expected, failure) : std::vector<Cause>();
  if (const std::optional<Cause> cause = cause_from_frames(failure, diagnosis.evidence))
    causes.push_back(*cause);
  for (Cause& cause : causes) {
    if (cause.fix.empty()) cause.fix = usual_fix(cause.kind);
  }
  if (expected && !causes.empty()) causes.front().remedy = best_remedy(*expected);
  // A job whose tensors are too large would only have failed later.
  const bool is_too_large =
      expected && expected->prediction().memory.allocated() > expected->job.cluster->node.gpu.memory;
  causes.insert(is_too_large ? causes.end() : causes.begin(), beside.begin(), beside.end());
  for (Cause& cause : causes) {
    if (std::ranges::count(diagnosis.causes, cause.kind, &Cause::kind) == 0)
      diagnosis.causes.push_back(std::move(cause));
  }
  if (causes.empty())
    diagnosis.next =
        expected ? msg::next_dry_run(expected->prediction().memory.device) : msg::next_snapshot();
}

}  // namespace

void add_memory_causes(Diagnosis& diagnosis) {
  const JobEvidence& evidence = diagnosis.evidence;
  if (evidence.failure) return explain_failure(diagnosis, *evidence.failure);
  if (evidence.host_oom) {
    diagnosis.findings.push_back(msg::explain_host_oom(describe_origin(*evidence.host_oom)));
  } else if (evidence.sigkill) {
    diagnosis.findings.push_back(msg::explain_sigkill(describe_origin(*evidence.sigkill)));
    diagnosis.next = msg::next_dmesg;
  }
  if ((evidence.host_oom || evidence.sigkill) && diagnosis.expected) {
    const ForecastJob& expected = *diagnosis.expected;
    diagnosis.findings.push_back(msg::explain_host_forecast(expected.prediction().memory.host,
                                                            expected.job.cluster->node.host_memory));
  }
  if (evidence.peak_allocated && evidence.made_in_forward > Bytes())
    diagnosis.findings.push_back(
        msg::explain_forward_share(evidence.made_in_forward, *evidence.peak_allocated));
}

}  // namespace meshplan
