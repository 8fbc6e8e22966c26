#include "cli/virtual_run.hpp"

#include <csignal>

#include "base/messages/common.hpp"
#include "base/messages/dry_run.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "cli/terminal.hpp"
#include "exec/dry_run/dry_run.hpp"

namespace meshplan::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

void watch_virtual_run(const std::function<void(const Progress&)>& run) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    std::signal(signal, [](int /*signal*/) { interrupted = 1; });
  ProgressLine line(std::chrono::seconds(2));
  Count shown = -1;
  try {
    run(Progress{[&](Count done, Count total) {
      if (interrupted != 0) throw Cancelled();
      if (std::exchange(shown, done) != done && done > 0) line.show(wording(msg::dry_progress(done, total)));
    }});
    line.clear();
  } catch (const ScriptFailure& failure) {
    line.clear();
    for (const std::string& printed : split(failure.output(), '\n')) inform(msg::verbatim(printed));
    throw;
  }
}

}  // namespace meshplan::cli
