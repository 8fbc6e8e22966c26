#include "exec/worker/runtime/watchdog.hpp"

#include <unistd.h>

#include <future>
#include <map>
#include <random>
#include <thread>
#include <torch/csrc/distributed/c10d/FileStore.hpp>
#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>

#include "base/text.hpp"
#include "exec/worker/runtime/virtual_gpu.hpp"

namespace meshplan::worker {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

// These times are assumed. Together they end a faulty run within 10 s of its timeout.
constexpr milliseconds kJoinPoll{20};
constexpr milliseconds kPoll{250};
constexpr milliseconds kTimeToAnswer{1500};
constexpr milliseconds kTimeToDiagnose{4000};
constexpr const char* kWaiting = "waiting";
constexpr const char* kWorking = "working";
constexpr const char* kNcclFailed = "NCCL failed on rank ";

std::string key(const char* kind, Count rank) { return std::string(kind) + "/" + std::to_string(rank); }

std::optional<std::string> read(c10d::Store& store, const std::string& name) {
  return store.check({name}) ? std::optional(store.get_to_str(name)) : std::nullopt;
}

// "rank 3", or "ranks 1, 2 and 5".
std::string named(const std::vector<Count>& ranks) {
  constexpr std::size_t kMostNamed = 8;
  std::vector<std::string> words;
  for (std::size_t i = 0; i < std::min(ranks.size(), kMostNamed); ++i)
    words.push_back(std::to_string(ranks[i]));
  if (ranks.size() > kMostNamed) words.push_back(std::to_string(ranks.size() - kMostNamed) + " more");
  return (ranks.size() > 1 ? "ranks " : "rank ") + join(words, "and");
}

StorePtr connect(const Rendezvous& rendezvous, Seconds timeout) {
  StorePtr store;
  if (rendezvous.host.empty()) {
    store = c10::make_intrusive<c10d::FileStore>(rendezvous.file, -1);
    store->setTimeout(c10d_timeout(timeout));
  } else {
    store = c10::make_intrusive<c10d::TCPStore>(
        rendezvous.host, c10d::TCPStoreOptions{.port = static_cast<std::uint16_t>(rendezvous.port),
                                               .isServer = rendezvous.serves,
                                               .waitWorkers = false,
                                               .timeout = c10d_timeout(timeout)});
  }
  return c10::make_intrusive<c10d::PrefixStore>("meshplan", store);
}

// A store whose host is gone blocks its callers, whatever their timeout.
template <class Work>
std::optional<std::string> within(milliseconds limit, Work work) {
  std::packaged_task<std::string()> task(std::move(work));
  std::future<std::string> result = task.get_future();
  std::thread(std::move(task)).detach();
  if (result.wait_for(limit) != std::future_status::ready) return std::nullopt;
  try {
    return result.get();
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

Watchdog::Watchdog(RankConfig config, Count ranks, Seconds timeout)
    : config_(std::move(config)), ranks_(ranks), timeout_(timeout) {
  std::thread([this] { send_heartbeats(); }).detach();
}

// A launcher's store outlives a restart, and its agents do not count restarts alike. So rank 0 names each
// attempt at random, and tells that name to every rank that knocks with a random word of its own.
std::string Watchdog::agree_on_attempt(c10d::Store& store) const {
  std::random_device random;
  std::string word = c10::str(random(), "-", random());
  if (config_.rank == 0) return word;
  store.set(key("knock", config_.rank), word);
  while (!store.check({"attempt/" + word})) std::this_thread::sleep_for(kJoinPoll);
  return store.get_to_str("attempt/" + word);
}

const char* Watchdog::activity() const {
  return device_waits_ || (waiting_ && !device_computes_) ? kWaiting : kWorking;
}

StorePtr Watchdog::join(const std::string& fingerprint) {
  if (ranks_ == 1) return {};
  const StorePtr shared = connect(config_.rendezvous, timeout_);
  const std::string attempt = agree_on_attempt(*shared);
  StorePtr store = c10::make_intrusive<c10d::PrefixStore>(attempt, shared);
  store_ = store->clone().release();
  store->set(key("hello", config_.rank), fingerprint);
  std::thread([this, own = store->clone()] { answer_alarms(own); }).detach();
  std::vector<std::string> everyone;
  everyone.reserve(ranks_);
  for (Count rank = 0; rank < ranks_; ++rank) everyone.push_back(key("hello", rank));
  for (std::vector<std::string> answered(ranks_); !store->check(everyone);
       std::this_thread::sleep_for(kJoinPoll)) {
    for (Count rank = 1; rank < ranks_ && config_.rank == 0; ++rank) {
      const std::string knock = read(*shared, key("knock", rank)).value_or("");
      if (std::exchange(answered[rank], knock) != knock) shared->set("attempt/" + knock, attempt);
    }
  }
  std::vector<Count> differing;
  const std::string first = store->get_to_str(everyone.front());
  for (Count rank = 1; rank < ranks_; ++rank) {
    if (store->get_to_str(everyone[rank]) != first) differing.push_back(rank);
  }
  if (differing.empty()) return store;
  // The others need the store a little longer, to find the same.
  std::this_thread::sleep_for(kTimeToAnswer);
  end(named(differing) + " came with a job, options or data that differ from rank 0's");
}

void Watchdog::report(const Event& event) {
  const std::string line = to_line(event);
  const std::scoped_lock lock(reporting_);
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t written = ::write(kEventDescriptor, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) std::_Exit(1);
    rest.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void Watchdog::send_heartbeats() {
  Count seen = -1;
  Clock::time_point polled;
  for (Clock::time_point moved;; std::this_thread::sleep_for(kPoll)) {
    // Time in which the whole process was suspended is no stall.
    if (Clock::now() - polled > kTimeToAnswer) moved = Clock::now();
    polled = Clock::now();
    report({});
    Device* device = device_;
    const DeviceProgress progress = device != nullptr ? device->progress() : DeviceProgress();
    device_waits_ = progress.waiting == true;
    device_computes_ = progress.waiting == false;
    if (std::exchange(seen, ticks_ + progress.marks) != seen) moved = Clock::now();
    if (const std::optional<std::string> error = nccl_error(); error && !ending_)
      std::thread([this, cause = *error] {
        stall(c10::str(kNcclFailed, config_.rank, ": ", cause));
      }).detach();
    if (since(moved) < timeout_ || ending_) continue;
    // It takes a thread of its own, so that the heartbeats go on.
    std::thread([this] { stall("nothing happened for " + format_duration(timeout_)); }).detach();
  }
}

void Watchdog::answer_alarms(const StorePtr& store) {
  try {
    while (!store->check({"alarm"})) std::this_thread::sleep_for(kPoll);
    store->compareSet(key("answer", config_.rank), "", activity());
    stall(store->get_to_str("alarm"));
  } catch (const std::exception&) {
    // The store is gone. If that matters, the training thread will find out.
    return;
  }
}

std::string Watchdog::diagnose(const std::string& symptom) {
  c10d::Store& store = *store_;
  store.compareSet(key("answer", config_.rank), "", activity());
  store.compareSet("alarm", "", symptom);
  if (std::optional<std::string> verdict = read(store, "verdict")) return *verdict;
  std::this_thread::sleep_for(kTimeToAnswer);
  if (std::optional<std::string> verdict = read(store, "verdict")) return *verdict;
  std::map<std::string, std::vector<Count>> by_answer;
  for (Count rank = 0; rank < ranks_; ++rank) {
    const std::string silence = store.check({key("hello", rank)}) ? "silent" : "absent";
    by_answer[read(store, key("answer", rank)).value_or(silence)].push_back(rank);
  }
  // A rank that is gone breaks the others' connections, so NCCL's word counts only if all are there.
  const std::string alarm = store.get_to_str("alarm");
  if (alarm.starts_with(kNcclFailed) && !by_answer.contains("absent") && !by_answer.contains("silent"))
    return store.compareSet("verdict", "", alarm);
  std::string verdict = "every rank is waiting for another";
  if (by_answer.contains("absent")) {
    verdict = named(by_answer["absent"]) + " never joined";
  } else if (by_answer.contains("silent")) {
    verdict = named(by_answer["silent"]) + " died or stopped responding";
  } else if (by_answer.contains(kWorking)) {
    verdict = named(by_answer[kWorking]) + " hung while computing";
  }
  return store.compareSet("verdict", "", verdict + " (" + symptom + ")");
}

void Watchdog::fail(const std::string& what) {
  const std::string message = "rank " + std::to_string(config_.rank) + " " + what;
  if (c10d::Store* store = store_) {
    within(kTimeToAnswer, [store, message] {
      store->compareSet("verdict", "", message);
      return store->compareSet("alarm", "", message);
    });
    // A store that this process hosts must outlive the others' look at the verdict.
    if (config_.rendezvous.serves) std::this_thread::sleep_for(kTimeToAnswer);
  }
  end(message);
}

void Watchdog::stall(const std::string& symptom) {
  // One diagnosis is enough; a thread that comes second waits for the process to end.
  while (ending_.exchange(true)) std::this_thread::sleep_for(kPoll);
  if (ranks_ == 1) fail("hung (" + symptom + ")");
  const Rendezvous& rendezvous = config_.rendezvous;
  const std::string store =
      rendezvous.host.empty() ? rendezvous.file : rendezvous.host + ":" + std::to_string(rendezvous.port);
  if (store_ == nullptr) end("rank 0 never joined: it does not answer at " + store + " (" + symptom + ")");
  const std::optional<std::string> verdict =
      within(kTimeToDiagnose, [this, symptom] { return diagnose(symptom); });
  if (verdict && rendezvous.serves) std::this_thread::sleep_for(kTimeToAnswer);
  end(verdict.value_or("rank 0 died or stopped responding, and " + store + " with it (" + symptom + ")"));
}

void Watchdog::finish() {
  flush_virtual_gpu();
  report({.kind = Event::Kind::done});
  // Nothing is left to flush, and c10d's destructors can wait on ranks that have already gone.
  std::_Exit(0);
}

void Watchdog::end(const std::string& message) {
  report({.kind = Event::Kind::failed, .message = message});
  std::_Exit(1);
}

}  // namespace meshplan::worker
