#include "exec/dry_run/virtual_process.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <deque>
#include <fstream>
#include <sstream>

#include "base/files.hpp"
#include "base/messages/dry_run.hpp"
#include "base/text.hpp"
#include "exec/dry_run/environment.hpp"
#include "exec/dry_run/step_log.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kLookEvery{20};
constexpr std::chrono::milliseconds kTimeToPrintStacks{300};
constexpr std::size_t kLinesKept = 60;
constexpr std::size_t kLongestLine = 1000;
// The script is handed a pipe under this number, which nothing uses.
constexpr int kSpareDescriptor = 63;

// Sends a signal to every process that has the run's marker, in whatever group or session. Returns whether
// any does.
bool signal_all(const std::string& marker, int signal) {
  bool found = false;
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc", gone)) {
    const std::optional<double> id = parse_number(entry.path().filename().string());
    if (!id) continue;
    std::ifstream variables(entry.path() / "environ");
    for (std::string variable; std::getline(variables, variable, '\0');) {
      if (variable == marker) found |= ::kill(static_cast<pid_t>(*id), signal) == 0;
    }
  }
  return found;
}

class Sweeper {
 public:
  explicit Sweeper(std::string marker) : marker_(std::move(marker)) {}
  Sweeper(const Sweeper&) = delete;
  Sweeper& operator=(const Sweeper&) = delete;
  ~Sweeper() { sweep(); }

  // A process may start another before it is killed.
  void sweep() const {
    constexpr int kMostRounds = 100;
    for (int round = 0; round < kMostRounds && signal_all(marker_, SIGKILL); ++round)
      std::this_thread::sleep_for(kLookEvery);
  }

 private:
  std::string marker_;
};

// A progress bar rewrites its line, so only what follows the last carriage return is kept. The virtual GPU's
// own frames are left out.
std::string last_lines(const fs::path& file) {
  std::ifstream stream(file);
  std::deque<std::string> lines;
  bool is_ours = false;
  for (std::string line; std::getline(stream, line);) {
    // A frame of a traceback is a line that names its file, and some lines that are indented further.
    if (line.find("  File \"") != std::string::npos)
      is_ours = line.find("/meshplan_virtual/") != std::string::npos;
    else
      is_ours = is_ours && line.find("    ") != std::string::npos;
    if (is_ours) continue;
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(printable(line.substr(line.rfind('\r') + 1, kLongestLine)));
    if (lines.size() > kLinesKept) lines.pop_front();
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::optional<Value> answer(const Scratch& scratch, const std::string& name) {
  const fs::path file = scratch.file(name + ".json");
  return fs::exists(file) ? std::optional(parse_json(read_text(file), file)) : std::nullopt;
}

std::vector<fs::path> files_named(const Scratch& scratch, std::string_view stem) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(scratch.path())) {
    if (entry.path().stem() == stem) files.push_back(entry.path());
  }
  return files;
}

Message describe_unsupported(virtual_gpu::Unsupported what) {
  switch (what) {
    using enum virtual_gpu::Unsupported;
    case cuda_graphs: return msg::dry_cuda_graphs;
    case cudnn_rnn: return msg::dry_cudnn_rnn;
    case cusolver: return msg::dry_cusolver;
    case cusparse: return msg::dry_cusparse;
    case async_allocator: return msg::dry_async_allocator;
    case several_devices: break;
  }
  return msg::dry_several_devices;
}

void throw_refusals(const Scratch& scratch, const DryRunOptions& options) {
  if (const std::optional<Value> refusal = answer(scratch, "refusal")) {
    const Fields fields(*refusal);
    const std::string reason = fields.string("reason");
    const std::string detail = fields.string("detail");
    if (reason == "cpu-torch")
      throw InputError(
          msg::dry_cpu_torch(detail, fields.string("python"), detail.substr(0, detail.find('+'))));
    if (reason == "old-torch") throw InputError(msg::dry_old_torch(detail, fields.string("python")));
    if (reason == "rank")
      throw InputError({"--rank"}, {"", options.rank, msg::dry_not_a_rank(detail), msg::dry_ranks_from_zero});
    throw InputError(msg::dry_unsupported(detail));
  }
  for (const fs::path& log : files_named(scratch, "records")) {
    if (const auto what = refusal_in(log))
      throw InputError(msg::dry_unsupported(describe_unsupported(*what)));
  }
}

// Each Python that has imported torch writes its threads' stacks.
std::string stacks_of(const Scratch& scratch, const std::string& marker) {
  for (const fs::path& file : files_named(scratch, "attached")) {
    const std::string id = file.extension().string().substr(1);
    std::ostringstream variables;
    variables << std::ifstream("/proc/" + id + "/environ").rdbuf();
    if (variables.str().find(marker) != std::string::npos) ::kill(std::stoi(id), SIGUSR2);
  }
  std::this_thread::sleep_for(kTimeToPrintStacks);
  return last_lines(scratch.file("stacks.txt"));
}

}  // namespace

ScriptEnd run_virtually(const DryRunOptions& options, const VirtualCluster& target, const Scratch& scratch,
                        const Progress& progress) {
  const VirtualLaunch launch = virtual_launch(options, target, scratch);
  const std::string output = scratch.file("output.txt");
  const Sweeper sweeper(launch.marker);
  Process process(launch.command, kSpareDescriptor, output, launch.variables);

  ScriptEnd end;
  std::string stacks;
  Count steps = 0;
  const auto has = [&](const char* name) { return fs::exists(scratch.file(name)); };
  for (Clock::time_point since = Clock::now();
       !has("report.json") && !has("refusal.json") && process.is_running();) {
    progress.check();
    if (const std::optional<Value> told = answer(scratch, "progress")) {
      const Count now = Fields(*told).count("steps", kNotNegative);
      if (std::exchange(steps, now) != now) since = Clock::now();
    }
    if (progress.report) progress.report(steps, options.steps);
    if (Seconds(std::chrono::duration<double>(Clock::now() - since).count()) > options.timeout) {
      end.failure = msg::dry_timed_out(options.timeout, steps + 1);
      stacks = stacks_of(scratch, launch.marker);
      break;
    }
    std::this_thread::sleep_for(kLookEvery);
  }
  sweeper.sweep();
  const int status = process.end();
  if (!options.log.empty()) fs::copy_file(output, options.log, fs::copy_options::overwrite_existing);
  throw_refusals(scratch, options);

  end.finished = has("report.json");
  if (end.finished || has("unfinished.json"))
    end.report = read_script_report(scratch.file(end.finished ? "report.json" : "unfinished.json"));
  if (const std::optional<Value> launcher = answer(scratch, "launcher"))
    end.launcher_ranks = Fields(*launcher).count("ranks", kNotNegative);
  end.output = stacks.empty() ? last_lines(output) : stacks;
  if (end.finished || !end.failure.empty()) return end;
  if (WIFSIGNALED(status))
    end.failure = msg::dry_killed(::strsignal(WTERMSIG(status)));
  else if (WEXITSTATUS(status) != 0)
    end.failure = msg::dry_failed(WEXITSTATUS(status));
  else
    end.failure = end.report ? msg::dry_never_stepped : msg::dry_never_used_gpu;
  return end;
}

}  // namespace meshplan
