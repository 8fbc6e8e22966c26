// Whole jobs, from the window as it first opens to the launch files.
#include "base/wording.hpp"
#include "planner/forecast/explain.hpp"
#include "tests/gui/driver.hpp"

namespace meshplan::gui {
namespace {

using testing::HasSubstr;

class WholeJob : public WindowTest {
 protected:
  void leave_the_cluster_open() {
    type("cluster.nodes", "");
    choose("cluster.node", "");
    window.document().type("cluster.providers", "aws");
    settle();
  }

  RunTotal whole_run() { return window.results().selection().forecast()->run.value_or(RunTotal()); }

  // Returns the text of all the files.
  std::string export_files() {
    when_asked<QDialog>([&](QDialog& dialog) {
      find<QLineEdit>("folder", &dialog)->setText(text_of(folder.file("launch")));
      wait_until([&] { return find<QPushButton>("write", &dialog)->isEnabled(); });
      QTest::mouseClick(find<QPushButton>("write", &dialog), Qt::LeftButton);
    });
    trigger("export");
    std::string written;
    for (const auto& file : std::filesystem::directory_iterator(folder.file("launch")))
      written += read_text(file);
    return written;
  }
};

TEST_F(WholeJob, LoraOnADataFile) {
  std::filesystem::copy(MESHPLAN_SOURCE "/examples/data/chats.jsonl", folder.file("chats.jsonl"));
  drop({"chats.jsonl"});
  choose("training.method", "lora");
  type("training.tokens", "");
  type("training.global_batch", "16");
  leave_the_cluster_open();
  EXPECT_EQ(whole_run().steps, 160 / 16);
  EXPECT_EQ(prediction().scenario.cluster->gpus, 1);
  EXPECT_THAT(export_files(), HasSubstr("chats.jsonl"));
}

TEST_F(WholeJob, DpoUnderABudget) {
  choose("training.task", "dpo");
  type("training.seq_len", "1024");
  window.document().type("training.samples", "60k");
  leave_the_cluster_open();
  type("goal.budget_usd", "100");
  EXPECT_THAT(whole_run().cost, testing::Optional(testing::Le(Usd(100))));
  EXPECT_THAT(export_files(), HasSubstr("dpo"));
}

TEST_F(WholeJob, PretrainingByADeadline) {
  choose("training.task", "pretrain");
  type("training.tokens", "50B");
  leave_the_cluster_open();
  type("goal.deadline", "3d");
  EXPECT_THAT(whole_run().time, testing::AllOf(testing::Gt(kHour), testing::Le(3 * kDay)));
  EXPECT_THAT(export_files(), HasSubstr(wording(describe_layout(prediction().scenario.workload))));
}

}  // namespace
}  // namespace meshplan::gui
