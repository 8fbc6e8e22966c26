// Starts this machine's workers and watches them to the end.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>

#include "exec/machine/launcher.hpp"
#include "hwprofiles/hardware.hpp"
#include "model/protocol/measurement.hpp"
#include "model/protocol/request.hpp"

namespace meshplan {

// The program that MESHPLAN_WORKER names, or else the one beside this or on the PATH. Throws if there is
// none.
std::string worker_program();

// The launcher's one rank, or else one for each of the node's GPUs.
std::vector<RankConfig> local_ranks(const Node& here, const std::optional<Launch>& launch);

// Returns what went wrong, if anything did. However it returns, no worker is left. Ranks whose rendezvous
// has no host meet in a temporary file.
std::optional<Message> supervise(const Request& request, std::vector<RankConfig> ranks,
                                 const std::function<void(const Event&)>& on_event,
                                 const std::stop_token& stop);

}  // namespace meshplan
