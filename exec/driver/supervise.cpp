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
#include "base/text.hpp"
#include "exec/machine/machine.hpp"
#include "exec/machine/process.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr int kPollMilliseconds = 100;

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

std::vector<std::string> variables_for(const RankConfig& place) {
  // CUDA then numbers the GPUs as nvidia-smi does.
  std::vector<std::string> variables{"CUDA_DEVICE_ORDER=PCI_BUS_ID"};
  if (place.rendezvous.host.empty()) variables.emplace_back("NCCL_SOCKET_IFNAME=lo");
  // NCCL refuses two ranks on one GPU unless it takes them for two hosts.
  if (place.shares_gpu) variables.push_back(fmt::format("NCCL_HOSTID=meshplan-{}", place.rank));
  return variables;
}

struct Worker {
  Worker(const std::vector<std::string>& command, const RankConfig& place, std::string log_file)
      : rank(place.rank),
        log(std::move(log_file)),
        process(command, kEventDescriptor, log, variables_for(place)) {}

  Count rank;
  std::string log;
  Process process;
  std::string unread;
  Clock::time_point heard = Clock::now();
  bool done = false;
};

std::string describe_death(Worker& worker) {
  const int status = worker.process.end();
  std::string text = fmt::format("rank {} exited with status {}", worker.rank, WEXITSTATUS(status));
  if (WIFSIGNALED(status)) {
    text = fmt::format("rank {} died of signal {} ({})", worker.rank, WTERMSIG(status),
                       ::strsignal(WTERMSIG(status)));
    if (WTERMSIG(status) == SIGKILL)
      return text + ", which is also how the kernel ends a process when host memory runs out";
  }
  std::string last;
  std::ifstream log(worker.log);
  for (std::string line; std::getline(log, line);) {
    if (!trim(line).empty() && !line.starts_with("[Gloo]")) last = line;
  }
  return last.empty() ? text : text + ": " + last;
}

std::optional<std::string> hear(Worker& worker, const std::function<void(const Event&)>& on_event) {
  if (!worker.process.read_into(worker.unread)) return describe_death(worker);
  worker.heard = Clock::now();
  for (std::size_t end = 0; (end = worker.unread.find('\n')) != std::string::npos;
       worker.unread.erase(0, end + 1)) {
    const Event event = event_from(worker.unread.substr(0, end));
    if (event.kind == Event::Kind::failed) return event.message;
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
  if (!chosen.empty())
    throw std::runtime_error(fmt::format("there is no worker at {}, which MESHPLAN_WORKER names.", chosen));
  if (const std::optional<fs::path> found = find_program("meshplan-worker")) return found->string();
  throw std::runtime_error(
      "there is no worker. Install meshplan-worker, build it with `make build`, or set MESHPLAN_WORKER.");
}

std::vector<RankConfig> local_places(const Node& here, const std::optional<Launch>& launch) {
  const Count neighbours = launch ? launch->ranks_per_node : here.gpus;
  // srun may already have given this task its own cores.
  const Count cores =
      launch && !environment("SLURM_CPUS_PER_TASK").empty() ? usable_cores() : usable_cores() / neighbours;
  RankConfig place{.threads = std::max<Count>(1, cores), .memory_limit = here.gpu.memory};
  if (launch) {
    place.rank = launch->rank;
    place.local_rank = launch->local_rank;
    place.rendezvous = launch->rendezvous;
  }
  std::vector<RankConfig> places(launch ? 1 : here.gpus, place);
  for (Count rank = 1; rank < std::ssize(places); ++rank) places[rank].rank = places[rank].local_rank = rank;
  return places;
}

std::optional<Message> supervise(const Request& task, std::vector<RankConfig> places,
                                 const std::function<void(const Event&)>& on_event,
                                 const std::stop_token& stop) {
  const Seconds timeout = std::visit([](const auto& order) { return order.timeout; }, task);
  const std::string program = worker_program();
  // A caller that can stop the run itself keeps its own answer to signals.
  std::optional<Interruptions> interruptions;
  if (!stop.stop_possible()) interruptions.emplace();
  const Scratch scratch;
  write_file(scratch.file("order.json"), to_line(task));
  std::deque<Worker> workers;
  for (RankConfig& place : places) {
    place.rendezvous.file = scratch.file("store");
    workers.emplace_back(std::vector{program, scratch.file("order.json"), to_line(place)}, place,
                         scratch.file(fmt::format("{}.log", place.rank)));
  }
  while (!std::ranges::all_of(workers, &Worker::done)) {
    std::vector<pollfd> pipes;
    pipes.reserve(workers.size());
    for (const Worker& worker : workers)
      pipes.push_back({worker.done ? -1 : worker.process.pipe(), POLLIN, 0});
    ::poll(pipes.data(), pipes.size(), kPollMilliseconds);
    if (stop.stop_requested()) return "the run was cancelled";
    if (caught_signal != 0) return fmt::format("the run was interrupted ({})", ::strsignal(caught_signal));
    for (std::size_t i = 0; i < workers.size(); ++i) {
      Worker& worker = workers[i];
      if (pipes[i].revents != 0) {
        if (std::optional<std::string> failure = hear(worker, on_event)) return failure;
      } else if (!worker.done &&
                 Seconds(std::chrono::duration<double>(Clock::now() - worker.heard).count()) > timeout) {
        return fmt::format("rank {} stopped responding for {}", worker.rank, format_duration(timeout));
      }
    }
  }
  return std::nullopt;
}

}  // namespace meshplan
