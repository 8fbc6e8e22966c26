#include "exec/driver/supervise.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <deque>
#include <fstream>
#include <system_error>

#include "base/environment.hpp"
#include "base/files.hpp"
#include "base/messages/common.hpp"
#include "base/messages/run.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "exec/machine/machine.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr int kPollMilliseconds = 100;
constexpr std::chrono::milliseconds kLongestPoll{10 * kPollMilliseconds};

volatile std::sig_atomic_t caught_signal = 0;

// While it lives, Ctrl-C and a launcher's SIGTERM are noted instead of ending this process.
class Interruptions {
 public:
  Interruptions() {
    caught_signal = 0;
    for (auto& [number, before] : handlers_)
      before = std::signal(number, [](int caught) { caught_signal = caught; });
  }
  ~Interruptions() {
    for (const auto& [number, before] : handlers_) static_cast<void>(std::signal(number, before));
  }
  Interruptions(const Interruptions&) = delete;
  Interruptions& operator=(const Interruptions&) = delete;

 private:
  std::array<std::pair<int, void (*)(int)>, 3> handlers_{
      {{SIGINT, nullptr}, {SIGTERM, nullptr}, {SIGHUP, nullptr}}};
};

std::vector<std::string> variables_for(const RankConfig& config) {
  // CUDA then numbers the GPUs as nvidia-smi does.
  std::vector<std::string> variables{"CUDA_DEVICE_ORDER=PCI_BUS_ID"};
  // c10d would abort the process at an error, before the worker can say what it was.
  variables.insert(variables.end(),
                   {"TORCH_NCCL_ASYNC_ERROR_HANDLING=0", "TORCH_NCCL_RETHROW_CUDA_ERRORS=0"});
  if (config.rendezvous.host.empty()) variables.emplace_back("NCCL_SOCKET_IFNAME=lo");
  // NCCL refuses two ranks on one GPU unless it takes them for two hosts.
  if (config.shares_gpu) variables.push_back(fmt::format("NCCL_HOSTID=meshplan-{}", config.rank));
  return variables;
}

struct Worker {
  Worker(const std::vector<std::string>& command, const RankConfig& config, std::string log_file)
      : rank(config.rank),
        log(std::move(log_file)),
        process(command, kEventDescriptor, log, variables_for(config)) {}

  Count rank;
  std::string log;
  Process process;
  std::string unread;
  Clock::time_point last_heard = Clock::now();
  bool done = false;
};

std::string last_words(const Worker& worker) {
  std::string last;
  std::ifstream log(worker.log);
  for (std::string line; std::getline(log, line);) {
    if (!trim(line).empty() && !line.starts_with("[Gloo]")) last = line;
  }
  return last;
}

// The cause of a failure on a GPU is often only in what the libraries printed.
Message with_logs(const Message& failure, const std::deque<Worker>& workers, const Scratch& scratch) {
  const fs::path kept = fs::path(scratch.path()).concat("-logs");
  std::error_code error;
  for (const Worker& worker : workers) {
    if (last_words(worker).empty()) continue;
    fs::create_directory(kept, scratch.path(), error);
    fs::copy(worker.log, kept, error);
  }
  return fs::exists(kept, error) ? msg::worker_logs_kept(failure, kept.string()) : failure;
}

Message describe_death(Worker& worker) {
  const int status = worker.process.end();
  const int number = WTERMSIG(status);
  const Message death = WIFSIGNALED(status) ? msg::worker_died(worker.rank, number, ::strsignal(number))
                                            : msg::worker_exited(worker.rank, WEXITSTATUS(status));
  if (WIFSIGNALED(status) && number == SIGKILL) return msg::worker_maybe_out_of_memory(death);
  const std::string last = last_words(worker);
  return last.empty() ? death : msg::colon(death, last);
}

// Returns what went wrong, if the worker failed or died.
std::optional<Message> read_events(Worker& worker, const std::function<void(const Event&)>& on_event) {
  if (!worker.process.read_into(worker.unread)) return describe_death(worker);
  worker.last_heard = Clock::now();
  for (std::size_t end = 0; (end = worker.unread.find('\n')) != std::string::npos;
       worker.unread.erase(0, end + 1)) {
    const Event event = event_from(worker.unread.substr(0, end));
    if (event.kind == Event::Kind::failed) return msg::verbatim(event.message);
    if (event.kind == Event::Kind::done) worker.done = true;
    on_event(event);
  }
  return std::nullopt;
}

}  // namespace

std::string worker_program() {
  const std::string chosen = environment("MESHPLAN_WORKER");
  std::error_code absent;
  if (!chosen.empty() && fs::exists(chosen, absent)) return fs::absolute(chosen).string();
  if (!chosen.empty()) throw Error(msg::worker_not_at_path(chosen));
  if (const std::optional<fs::path> found = find_program("meshplan-worker")) return found->string();
  throw Error(msg::worker_not_installed);
}

std::vector<RankConfig> local_ranks(const Node& here, const std::optional<Launch>& launch) {
  const Count neighbours = launch ? launch->ranks_per_node : here.gpus;
  // srun may already have given this request its own cores.
  const Count cores =
      launch && !environment("SLURM_CPUS_PER_TASK").empty() ? usable_cores() : usable_cores() / neighbours;
  RankConfig config{.threads = std::max<Count>(1, cores), .memory_limit = here.gpu.memory};
  if (launch) {
    config.rank = launch->rank;
    config.local_rank = launch->local_rank;
    config.rendezvous = launch->rendezvous;
  }
  std::vector<RankConfig> ranks(launch ? 1 : here.gpus, config);
  for (Count rank = 1; rank < std::ssize(ranks); ++rank) ranks[rank].rank = ranks[rank].local_rank = rank;
  return ranks;
}

std::optional<Message> supervise(const Request& request, std::vector<RankConfig> ranks,
                                 const std::function<void(const Event&)>& on_event,
                                 const std::stop_token& stop) {
  const Seconds timeout = std::visit([](const auto& each) { return each.timeout; }, request);
  const std::string program = worker_program();
  // A caller that can stop the run itself keeps its own answer to signals.
  std::optional<Interruptions> interruptions;
  if (!stop.stop_possible()) interruptions.emplace();
  const Scratch scratch;
  const std::string request_file = scratch.file("request.json");
  write_file(request_file, to_line(request));
  std::deque<Worker> workers;
  for (RankConfig& config : ranks) {
    config.rendezvous.file = scratch.file("store");
    workers.emplace_back(std::vector{program, request_file, to_line(config)}, config,
                         scratch.file(fmt::format("{}.log", config.rank)));
  }
  while (!std::ranges::all_of(workers, &Worker::done)) {
    std::vector<pollfd> pipes;
    pipes.reserve(workers.size());
    for (const Worker& worker : workers)
      pipes.push_back({worker.done ? -1 : worker.process.pipe(), POLLIN, 0});
    const Clock::time_point before = Clock::now();
    ::poll(pipes.data(), pipes.size(), kPollMilliseconds);
    // This process was suspended, and most likely its workers with it.
    if (Clock::now() - before > kLongestPoll) {
      for (Worker& worker : workers) worker.last_heard = Clock::now();
    }
    if (stop.stop_requested()) return msg::run_was_cancelled;
    if (caught_signal != 0) return msg::run_was_interrupted(::strsignal(caught_signal));
    for (std::size_t i = 0; i < workers.size(); ++i) {
      Worker& worker = workers[i];
      if (pipes[i].revents != 0) {
        if (std::optional<Message> failure = read_events(worker, on_event))
          return with_logs(*failure, workers, scratch);
      } else if (!worker.done &&
                 Seconds(std::chrono::duration<double>(Clock::now() - worker.last_heard).count()) > timeout) {
        return msg::worker_silent(worker.rank, timeout);
      }
    }
  }
  return std::nullopt;
}

}  // namespace meshplan
