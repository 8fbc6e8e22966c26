#include "planner/calibration/faults.hpp"

#include "base/messages/calibration.hpp"
#include "base/messages/common.hpp"

namespace meshplan {
namespace {

// It is three times a healthy machine's time, which may be a tenth below the forecast.
constexpr double kFaultRatio = 3 * 0.9;

// Below this, latency decides, and that differs by more among healthy machines. It is assumed.
constexpr Seconds kShortestJudged = kMillisecond;

}  // namespace

bool is_fault(Seconds measured, Seconds healthy) {
  return healthy >= kShortestJudged && measured >= kFaultRatio * healthy;
}

Message likely_causes(const Probe& probe) {
  if (const auto* call = std::get_if<GroupCall>(&probe))
    return call->nodes > 1 ? msg::cause_network : msg::cause_peer_access;
  // Hosts differ too much to call one broken.
  if (std::holds_alternative<Launches>(probe)) return {};
  return std::holds_alternative<HostCopy>(probe) ? msg::cause_pcie : msg::cause_throttling;
}

Message likely_causes(const Scenario& scenario) {
  Messages causes;
  if (scenario.cluster->nodes() > 1) causes.push_back(msg::cause_network);
  if (scenario.cluster->gpus_in_use_per_node() > 1) causes.push_back(msg::cause_peer_access);
  causes.insert(causes.end(), {msg::cause_loader, msg::cause_throttling, msg::cause_other_job});
  return joined(causes, msg::list_or);
}

}  // namespace meshplan
