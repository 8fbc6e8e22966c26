#include "tests/support/jobs.hpp"

#include <fmt/core.h>
#include <rapidcheck.h>

#include "planner/job/job_file.hpp"

namespace meshplan::test {
namespace {

template <class T>
T one_of(std::initializer_list<T> values) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::elementOf(std::vector<T>(values)));
}

bool either() { return one_of({0, 1}) == 1; }

template <class E>
std::string any_name() {
  return std::string(
      kEnumNames<E>[*rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, kEnumSize<E>))]);
}

std::string any_model(int layers, bool has_experts) {
  return fmt::format(
      "{{layers: {}, hidden: {}, heads: 8, kv_heads: {}, ffn: 2048, vocab: {}, mlp: {}, kind: {}, "
      "tied_embeddings: {}, bias: {}, dropout: {}{}}}",
      layers, one_of({256, 2048}), one_of({2, 8}), one_of({1000, 50000}), any_name<MlpKind>(),
      any_name<ModelKind>(), either(), either(), either(),
      has_experts
          ? fmt::format(", experts: 4, experts_per_token: 2, dense_layers: {}", one_of({0, layers / 2}))
          : "");
}

std::string any_training(int global_batch) {
  // Streamed weights go with no other split, and have tests of their own.
  std::vector<std::string> frameworks = framework_names();
  std::erase(frameworks, "cerebras");
  return fmt::format(
      "{{framework: {}, seq_len: {}, global_batch: {}, precision: {}, optimizer: {}, method: {}, "
      "attention: {}, fused_kernels: {}, fused_loss: {}, overlap: {}, task: {}}}\n"
      "stack: {{sync_each_batch: {}, reshard_after_forward: {}, fsdp_version: {}, dispatcher: {}, routing: "
      "{}, launch_blocking: {}}}",
      *rc::gen::elementOf(frameworks), one_of({128, 4096}), global_batch,
      one_of({"fp32", "bf16-mixed", "bf16-mixed", "bf16"}), any_name<Optimizer>(),
      one_of({"full", "full", "lora", "qlora"}), any_name<AttentionKind>(), either(), either(), either(),
      one_of({"sft", "sft", "reward"}), either(), either(), one_of({1, 2}), any_name<Dispatcher>(),
      any_name<Routing>(), one_of({false, false, false, true}));
}

}  // namespace

Job job(const std::string& yaml) { return read_job(parse_yaml(yaml, "job.yaml"), Catalogue()); }
Scenario scenario(const std::string& yaml) { return plain_scenario(job(yaml)); }
Prediction prediction(const std::string& yaml) { return predict(scenario(yaml)); }

std::string refusal(const std::function<void()>& call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

Scenario any_scenario() {
  const int tp = one_of({1, 1, 2, 4});
  const int pp = one_of({1, 1, 2, 3, 4});
  const int cp = one_of({1, 1, 2});
  const int dp = one_of({1, 2, 4, 6});
  const int micro_batch = one_of({1, 2});
  const bool has_experts = either();
  const std::string schedule = any_name<Schedule>();
  const int chunks =
      schedule == "interleaved" ? one_of({2, 3}) : (schedule == "zero-bubble" ? one_of({1, 2}) : 2);
  const int virtual_stages = pp > 1 && schedule != "gpipe" && schedule != "1f1b" ? chunks : 1;
  const int gpus = tp * pp * cp * dp;
  const int per_node = one_of({1, 2, 3, 8});
  const std::string strategy = any_name<Strategy>();
  const bool gathers = strategy == "zero3" || strategy == "fsdp" || strategy == "hsdp";
  const int stage = gpus / pp;
  const std::string recompute = any_name<Recompute>();
  const std::string yaml = fmt::format(
      "model: {}\ntraining: {}\ncluster: {{gpu: {}, gpus: {}, gpus_per_node: {}}}\n"
      "layout: {{strategy: {}, tp: {}, pp: {}, cp: {}, ep: {}, expert_tp: {}, sequence_parallel: {}, "
      "cp_kind: {}, "
      "schedule: {}, virtual_stages: {}, micro_batch: {}, recompute: {}, offload: {}{}}}",
      any_model(std::max(1, pp * virtual_stages + one_of({-2, 0, 1, 4})), has_experts),
      any_training(dp * micro_batch * one_of({1, 2, 3, 5, 8, 13, 40})), one_of({"a10g", "h100-sxm"}), gpus,
      gpus % per_node == 0 ? per_node : gpus, strategy, tp, pp, cp,
      has_experts && stage % 2 == 0 ? one_of({1, 2}) : 1, has_experts && stage % 4 == 0 ? one_of({1, 2}) : 1,
      either(), any_name<ContextKind>(), schedule, virtual_stages, micro_batch, recompute,
      one_of({"none", "none", "optimizer", gathers ? "all" : "none"}),
      one_of({"", "",
              recompute == "full" ? ", recompute_layers: 1"
                                  : ", recompute_modules: [layernorm, moe_act, mlp]"}));
  RC_LOG() << yaml << '\n';
  return scenario(yaml);
}

}  // namespace meshplan::test
