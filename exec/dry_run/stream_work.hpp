// The work of a logged step, priced, with what each piece waits for.
#pragma once

#include "exec/dry_run/step_log.hpp"
#include "sim/cost/collectives.hpp"

namespace meshplan {

struct StreamWork {
  enum class Kind : std::uint8_t {
    kernel,
    transfer,
    wait,             // Its stream waits.
    synchronisation,  // The host waits.
    host,             // The host works.
  };
  Kind kind = Kind::kernel;
  int stream = 0;  // Streams are numbered as they appear, and the default one is 0.
  std::size_t operation = 0;
  std::vector<std::size_t> after;  // It waits for these, besides the one before it on its stream.
  Seconds issue;                   // The host spends this on it.
  Seconds duration;
  CommCost cost;  // These five describe a transfer.
  Axis axis = Axis::data;
  TimePart exposed = TimePart::copies;
  std::string title;
  EnumMap<Collective, Bytes> sent;
};

// It is in the order in which the host issued it.
std::vector<StreamWork> stream_work(const Step& step, const ScriptReport& report, const Cluster& cluster,
                                    const Stack& stack);

}  // namespace meshplan
