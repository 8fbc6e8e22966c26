#include "planner/job/job_keys.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "planner/job/job_edit.hpp"
#include "planner/job/job_file.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

JobEdits resolved_plainly(const Job& job) {
  const Layout layout = plain_layout(job.layout, *job.cluster);
  return resolved_job(job, scenario_of(job, home_framework(job), layout).workload);
}

// Values that a key should take, in the spelling of the resolved job.
std::vector<JobEdit::Typed> samples_of(const JobKey& key) {
  const std::vector<std::string> choices = key.choices_in(Catalogue());
  switch (key.type) {
    case JobKey::Type::flag:
      return key.omits_default ? std::vector<JobEdit::Typed>{true} : std::vector<JobEdit::Typed>{true, false};
    case JobKey::Type::choice: return {choices.begin(), choices.end()};
    case JobKey::Type::list: return {std::vector{choices.back()}};
    case JobKey::Type::text: return {"90s"};
    default: return {std::clamp(3.0, key.range.least, key.range.most)};
  }
}

// A new row is covered without a change here, if one of these jobs can have its key.
TEST(JobKeys, EachThatFillsAMemberIsWrittenAsItWasGiven) {
  const std::array jobs{test::job("model: gemma-4-e4b\ntraining: {method: lora, lengths: 500, "
                                  "eval_samples: 9}\ncluster: {spot: true}\nlayout: {strategy: hsdp}"),
                        test::job("model: dlrm\nrun: {sample_bytes: 9}")};
  for (const JobKey& key : job_keys()) {
    if (key.set == nullptr) continue;
    for (const JobEdit::Typed& value : samples_of(key)) {
      const JobEdit edit(key.path, value);
      const std::string setting = as_settings({edit}).front();
      const auto keeps_it = [&](const Job& job) {
        return std::ranges::count(as_settings(resolved_plainly(edited(job, {edit}))), setting) == 1;
      };
      EXPECT_TRUE(std::ranges::any_of(jobs, keeps_it)) << setting;
    }
  }
}

TEST(JobKeys, EachWithLogicOfItsOwnSurvivesARoundTrip) {
  std::set<std::string> seen;
  for (const char* yaml :
       {"model: {layers: 4, hidden: 64, heads: 4, ffn: 64, vocab: 64, head: classifier, max_positions: 99, "
        "sliding_window: 9, experts: 4, experts_per_token: 2}\ntraining: {samples: 100, epochs: 2.5}",
        "model: {layers: 4, hidden: 64, heads: 4, ffn: 64, vocab: 64, qk_norm: true, joint_qkv: true, "
        "parallel_residual: true}\ncluster: {gpu: h100, power_limit_w: 500}",
        "model: {config: gpt2, assume: gpt2}\ntraining: {tokens: 1B}\ncluster: {gpu: a10g, gpus: 4, "
        "network: {measured_all_reduce_gb_s: 2.2}, intra_node: {kind: nvlink, gb_s: 50, island: 2}}",
        "model: {kind: mlp, widths: [4, 8, 2]}\ntraining: {steps: 7}",
        "model: {kind: dlrm, tables: 2, rows: 9, dim: 4, bottom: [3, 4], top: [1]}",
        "model: {kind: two-tower, rows: 9, dim: 4, tower: [8, 4]}", "model: {kind: resnet}", "model: gpt2",
        "model: gpt2\ncluster: {gpu: tpu-v5p, gpus: 8, slices: 2}",
        "model: gpt2\ntraining: {lengths: " MESHPLAN_FUZZ_INPUTS "/../../../examples/data/chat-lengths.csv}",
        "model: gpt2\ntraining: {teacher: gpt2, rollout: {}}\nlayout: {pp: 2, stage_layers: [5, 7]}"}) {
    const JobEdits keys = resolved_plainly(test::job(yaml));
    Value document;
    for (const JobEdit& key : keys) {
      // One edit at a time, since an edit drops the keys that it stands in for.
      Value alone;
      apply_edits(alone, {key});
      document.set(key.key, alone.nearest(key.key));
      seen.insert(key.key);
      EXPECT_NE(find_job_key(key.key), nullptr) << key.key;
    }
    EXPECT_EQ(as_settings(resolved_plainly(read_job(document, Catalogue()))), as_settings(keys));
  }
  std::vector<std::string> unwritten;
  for (const JobKey& key : job_keys()) {
    if (key.set == nullptr && key.type != JobKey::Type::section && !seen.contains(std::string(key.path)))
      unwritten.emplace_back(key.path);
  }
  // These only lead to other keys: the rows of each table, a node, its price and a size. A tokenizer is
  // written where it has counted, which takes Python, and so tests/model/data/test_files.py sees to that.
  EXPECT_THAT(unwritten, testing::ElementsAre("model.tables", "training.tokenizer", "cluster.prices",
                                              "cluster.providers", "cluster.gpu_types", "cluster.max_nodes"));
}

TEST(JobKeys, NameEachKeyOnceAndReplaceOnlyKnownOnes) {
  for (const JobKey& key : job_keys()) {
    EXPECT_EQ(find_job_key(key.path), &key);
    const auto neighbours = keys_under(std::string(key.path.substr(0, key.path.rfind('.'))));
    for (const std::string_view name : key.replaces)
      EXPECT_TRUE(name.empty() || std::ranges::count(neighbours, name) == 1) << name;
  }
}

}  // namespace
}  // namespace meshplan
