// One rank of a run. `meshplan run` starts it with a request and a rank config, and reads its events.
#include <ATen/Parallel.h>
#include <torch/version.h>

#include <cmath>
#include <fstream>
#include <iostream>
#include <sstream>
#include <torch/csrc/distributed/c10d/Store.hpp>

#include "exec/worker/checkpoints.hpp"
#include "exec/worker/dump.hpp"
#include "exec/worker/kernels/check.hpp"
#include "exec/worker/prober.hpp"
#include "exec/worker/runtime/virtual_gpu.hpp"
#include "exec/worker/trainer.hpp"

namespace meshplan::worker {
namespace {

#ifdef USE_C10D_NCCL
constexpr const char* kBackends = "Gloo, CUDA and NCCL";
#else
constexpr const char* kBackends = "Gloo";
#endif

std::string read_bytes(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

std::string first_line(std::string_view message) {
  return std::string(message.substr(0, message.find('\n')));
}

// NCCL's own account of a fault comes last.
std::string with_cause(std::string_view message) {
  constexpr std::string_view kCause = "Last error:\n";
  const std::size_t at = message.find(kCause);
  return first_line(message) +
         (at == std::string_view::npos ? "" : ": " + first_line(message.substr(at + kCause.size())));
}

// Every rank hands its sample to rank 0, through the store and outside the timed step.
std::vector<RankSample> collect(const RankSample& sample, Count step, const StorePtr& store,
                                const Rank& rank) {
  if (!store) return {sample};
  const auto key = [&](Count other) { return c10::str("sample/", step, "/", other); };
  try {
    if (sample.rank != 0) {
      store->set(key(sample.rank), to_line(sample));
      return {};
    }
    std::vector<RankSample> samples{sample};
    for (Count other = 1; other < rank.workload.gpus; ++other) {
      samples.push_back(sample_from(store->get_to_str(key(other))));
      store->deleteKey(key(other));
    }
    return samples;
  } catch (const c10::Error& error) {
    throw CommunicationError(error.what_without_backtrace());
  }
}

void barrier(const Rank& rank) {
  rank.watchdog.tick(true);
  rank.groups[Axis::world].all_reduce(at::zeros({1}, rank.options(kFp32)));
  rank.device.synchronise();
}

void run_steps(Trainer& trainer, const Rank& rank, const RankConfig& config, const StorePtr& store,
               const Data& data, Checkpoints& checkpoints) {
  const WorkerRequest& request = rank.request;
  const CheckpointPlan& plan = request.checkpoints;
  if (plan.resumed_from > 0) checkpoints.load();
  for (Count step = plan.resumed_from; step < request.steps; ++step) {
    barrier(rank);
    rank.device.reset_peak();
    std::function<void(const std::deque<Weight>&)> inspect;
    if (step == 0 && !config.dump.empty()) {
      inspect = [&](const std::deque<Weight>& weights) { dump(config.dump, weights, data, rank); };
    }
    StepResult result = trainer.step(step, inspect);
    if (!std::isfinite(result.loss + result.grad_norm)) {
      throw std::runtime_error(
          c10::str("the loss or its gradient is not finite in step ", step + 1, "; lower --lr"));
    }
    const MemoryReading memory = rank.device.memory();
    if (!request.traces || step + 1 < request.steps) result.timeline.spans.clear();
    const RankSample sample{config.rank,           std::move(result.timeline),
                            memory.peak_allocated, memory.peak_reserved,
                            memory.device,         memory.allocated};
    rank.watchdog.tick(true);
    rank.watchdog.report({.kind = Event::Kind::step,
                          .step = {result.loss, result.grad_norm, collect(sample, step, store, rank)}});
    const bool is_due = step + 1 == request.steps || (plan.every > 0 && (step + 1) % plan.every == 0);
    if (is_due && !plan.folder.empty()) checkpoints.save(step + 1);
  }
  checkpoints.finish();
  // Nobody leaves while rank 0 still reads from the store.
  barrier(rank);
}

// A fault ends the process before anything of the caller's is destroyed, since side streams may still be
// using the tensors.
template <class Work>
[[noreturn]] void run_under_watchdog(Watchdog& watchdog, const RankConfig& config, Work work) {
  try {
    at::set_num_threads(static_cast<int>(config.threads));
    work();
    watchdog.finish();
  } catch (const CommunicationError& error) {
    watchdog.tick(true);
    watchdog.stall("a connection broke: " + with_cause(error.what()));
  } catch (const OutOfMemory& error) {
    watchdog.fail(std::string("ran out of memory: ") + error.what());
  } catch (const c10::OutOfMemoryError& error) {
    watchdog.fail("ran out of memory: " + first_line(error.what_without_backtrace()));
  } catch (const std::bad_alloc&) {
    watchdog.fail("ran out of host memory");
  } catch (const std::exception& error) {
    watchdog.fail("failed: " + first_line(error.what()));
  }
}

std::unique_ptr<Device> open_device(DeviceKind kind, Transport transport, const RankConfig& config,
                                    Watchdog& watchdog) {
  watchdog.tick(false);
  std::unique_ptr<Device> device =
      kind == DeviceKind::cuda ? cuda_device(config, transport) : cpu_device(config);
  watchdog.watch(*device);
  watchdog.tick(true);
  return device;
}

[[noreturn]] void run_rank(const WorkerRequest& request, const RankConfig& config,
                           std::uint64_t fingerprint) {
  const Workload& workload = request.workload;
  Watchdog watchdog(config, request.transport == Transport::rehearsal ? 1 : workload.gpus, request.timeout);
  std::unique_ptr<Device> device;
  std::optional<Stopwatch> stopwatch;
  std::optional<Data> data;
  std::optional<Rank> rank;
  std::optional<Trainer> trainer;
  std::optional<Checkpoints> checkpoints;
  StorePtr store;
  run_under_watchdog(watchdog, config, [&] {
    std::string text = config.data.empty() ? "" : read_bytes(config.data);
    store = watchdog.join(c10::str(fingerprint, "/", hash_of(text)));
    device = open_device(request.device, request.transport, config, watchdog);
    if (workload.model().is_transformer()) {
      const at::ScalarType dtype = dtype_of(size_of(working_dtype(workload.recipe.precision)));
      watchdog.report({.kind = Event::Kind::kernels, .kernels = check_kernels(*device, dtype)});
    }
    report_to_virtual_gpu();
    const Count stage = workload.mesh().pipeline().index_of(config.rank);
    const Rank& self =
        rank.emplace(request, workload, request.program.stages[stage], work_of(workload),
                     StateRules(workload), *device, watchdog, stopwatch.emplace(*device, watchdog),
                     make_process_groups(request, config, store, device->id()));
    const Data& batches = data.emplace(request, config.rank, std::move(text));
    Trainer& own = trainer.emplace(self, stage, batches);
    run_steps(own, self, config, store, batches, checkpoints.emplace(self, store, own.state()));
  });
}

[[noreturn]] void run_rank(const ProbeRequest& request, const RankConfig& config, std::uint64_t fingerprint) {
  Watchdog watchdog(config, request.ranks, request.timeout);
  std::unique_ptr<Device> device;
  StorePtr store;
  run_under_watchdog(watchdog, config, [&] {
    store = watchdog.join(c10::str(fingerprint));
    device = open_device(request.device, request.transport, config, watchdog);
    Prober(request, config, *device, watchdog, store).run();
  });
}

}  // namespace
}  // namespace meshplan::worker

int main(int argc, char** argv) {
  using namespace meshplan;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 2) {
    std::cout << "meshplan-worker, on LibTorch " TORCH_VERSION " with " << worker::kBackends
              << ". `meshplan run` starts it.\n";
    return arguments.size() == 1 && (arguments[0] == "--version" || arguments[0] == "--help") ? 0 : 2;
  }
  try {
    const std::string text = worker::read_bytes(arguments[0]);
    std::visit(
        [&](const auto& request) {
          worker::run_rank(request, rank_config_from(arguments[1]), worker::hash_of(text));
        },
        request_from(text));
  } catch (const std::exception& error) {
    std::cerr << "meshplan-worker: " << error.what() << '\n';
    return 1;
  }
}
