#include "planner/job/job_edit.hpp"

#include <gmock/gmock.h>

#include "planner/job/job_file.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

TEST(JobEdit, SetsOpensAndDropsKeys) {
  const Job job = edited(test::job("model: gpt2\ncluster: {gpus: 4}\nlayout: {tp: 2, pp: 2}"),
                         {{"cluster.nodes", 2},
                          {"layout.tp", kOpen},
                          {"training.method", Method::lora},
                          {"cluster.host_memory_gib", 0.5},
                          {"training.overlap", false},
                          {"model", "qwen3-8b"}});
  EXPECT_EQ(job.cluster->gpus, 16);
  EXPECT_EQ(job.layout.tp, std::nullopt);
  EXPECT_EQ(job.layout.pp, 2);
  EXPECT_EQ(job.recipe.method, Method::lora);
  EXPECT_EQ(job.cluster->node.host_memory / kGiB, 0.5);
  EXPECT_EQ(job.stack[&Stack::overlap], false);
  EXPECT_EQ(job.model.architecture->name, "qwen3-8b");
}

TEST(JobEdit, IsPrintedAsSetTakesIt) {
  EXPECT_THAT(as_settings({{"layout", kOpen}, {"layout.schedule", Schedule::one_f_one_b}, {"trials", 3}}),
              testing::ElementsAre("layout=null", "layout.schedule=1f1b", "trials=3"));
  for (const std::string name : {"/a #b/m.yaml", "a: b", "[a]", "null", "it's \"so\"", "*a", "日本"}) {
    Value document;
    apply_setting(document, as_settings({{"training.framework", name}}).front());
    EXPECT_EQ(document.nearest("training.framework").text, name);
  }
}

}  // namespace
}  // namespace meshplan
