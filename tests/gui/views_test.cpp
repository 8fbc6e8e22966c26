#include <QPlainTextEdit>

#include "gui/i18n/words.hpp"
#include "gui/widgets/plan_tree.hpp"
#include "report/format/labels.hpp"
#include "tests/gui/driver.hpp"

namespace meshplan::gui {
namespace {

using testing::HasSubstr;

TEST_F(WindowTest, ZoomsAndPansTheTimeline) {
  show(Tab::timeline);
  auto* timeline = find<TimelineView>("timeline");
  const Seconds whole = timeline->shown().to;
  EXPECT_NEAR(whole / prediction().time.step, 1, 0.01);
  QTest::keyClick(timeline, Qt::Key_W);
  const auto zoomed = timeline->shown();
  EXPECT_LT(zoomed.to - zoomed.from, whole * 0.8);
  QTest::keyClick(timeline, Qt::Key_D);
  EXPECT_GT(timeline->shown().from, zoomed.from);
  QTest::keyClick(timeline, Qt::Key_0);
  EXPECT_EQ(timeline->shown().to - timeline->shown().from, whole);
}

TEST_F(WindowTest, SelectsSpansByKeyAndByClick) {
  open(
      "model: gpt2\ntraining: {framework: megatron, global_batch: 4}\ncluster: {gpu: h100, gpus: 2}\n"
      "layout: {pp: 2, tp: 1, micro_batch: 1, schedule: 1f1b}");
  show(Tab::timeline);
  auto* timeline = find<TimelineView>("timeline");
  QTest::keyClick(timeline, Qt::Key_Period);
  EXPECT_THAT(text("picked"), HasSubstr("forward block 0, micro-batch 0"));
  QTest::keyClick(timeline, Qt::Key_Down);
  EXPECT_THAT(text("picked"), HasSubstr("on the critical path"));
  const Seconds whole = timeline->shown().to;
  QTest::keyClick(timeline, Qt::Key_F);
  EXPECT_LT(timeline->shown().to - timeline->shown().from, whole / 10);

  QTest::keyClick(timeline, Qt::Key_0);
  const auto& shapes = timeline->drawing().shapes;
  const auto label = std::ranges::find(shapes, msg::verbatim("B3"), &chart::Shape::text);
  ASSERT_NE(label, shapes.end());
  QTest::mouseClick(timeline, Qt::LeftButton, {},
                    QPointF(label->points[0].x + 3, label->points[0].y).toPoint());
  EXPECT_THAT(text("picked"), testing::ContainsRegex("backward block .*, micro-batch 3"));
}

TEST_F(WindowTest, TheMemoryChartReachesThePeakAndNamesItsTensors) {
  show(Tab::memory);
  EXPECT_THAT(find<Picture>("memory-over-step")->drawing().shapes,
              testing::Contains(testing::Field(&chart::Shape::text, testing::Truly([&](const Message& words) {
                return say(words) == say(msg::caption_peak(prediction().memory.device));
              }))));
  EXPECT_FALSE(find<Table>("largest tensors")->findItems("saved by", Qt::MatchStartsWith).empty());
}

TEST_F(WindowTest, AFamilyOpensIntoRunnersUpThatCanBePinned) {
  auto* plans = find<PlanTree>("plans");
  const Prediction best = prediction();
  QTest::keyClick(plans, Qt::Key_Right);
  settle();
  ASSERT_GT(plans->topLevelItem(0)->childCount(), 1);
  QTest::keyClick(plans, Qt::Key_Down);
  const Layout next = prediction().scenario.workload.layout;
  EXPECT_FALSE(next == best.scenario.workload.layout);
  EXPECT_EQ(family_of(next), family_of(best.scenario.workload.layout));
  EXPECT_THAT(text("answer"), HasSubstr("Not the recommendation"));
  trigger("pin layout");
  EXPECT_TRUE(prediction().scenario.workload.layout == next);
}

TEST_F(WindowTest, AnOptionIsOneClickAndOneUndo) {
  const double before = prediction().samples_per_second();
  wait_until([&] { return !window.results().has_more_to_come(); });
  click("remedy");
  settle();
  EXPECT_GT(prediction().samples_per_second(), before);
  trigger("undo");
  EXPECT_EQ(prediction().samples_per_second(), before);
}

TEST_F(WindowTest, TheMapShowsWhereItStopsFittingAndPlansACell) {
  show(Tab::map);
  type("map down values", "4k, 8k");
  type("map across values", "1, 8");
  auto* map = find<Picture>("map");
  const auto count = [&](chart::Shape::Kind kind, chart::Ink ink) {
    return std::ranges::count_if(map->drawing().shapes, [&](const chart::Shape& shape) {
      return shape.kind == kind && shape.ink == ink;
    });
  };
  EXPECT_EQ(count(chart::Shape::Kind::line, chart::Ink::vermilion), 0);
  // Without either, eight sequences do not fit at any of these lengths.
  type("layout.cp", "1");
  choose("layout.recompute", "none");
  EXPECT_EQ(count(chart::Shape::Kind::line, chart::Ink::vermilion), 2);
  const chart::Point at = std::ranges::find(map->drawing().shapes, 0, &chart::Shape::id)->points.front();
  QTest::mouseClick(map, Qt::LeftButton, {}, QPointF(at.x + 9, at.y + 9).toPoint());
  settle();
  EXPECT_EQ(prediction().scenario.workload.recipe.seq_len, 4096);
  EXPECT_EQ(find<QLineEdit>("layout.micro_batch")->text(), "1");
  trigger("undo");
  EXPECT_EQ(prediction().scenario.workload.recipe.seq_len, 8192);
  type("map across values", "1,,2");
  EXPECT_THAT(text("map status"), HasSubstr("empty"));
}

TEST_F(WindowTest, TakesADroppedModelAndShowsItsNameAsText) {
  write_file(folder.file("<b>x.json"),
             R"({"model_type": "llama", "hidden_size": 512, "intermediate_size": 1024,
      "num_hidden_layers": 3, "num_attention_heads": 8, "vocab_size": 1000})");
  drop({"<b>x.json"});
  EXPECT_EQ(prediction().scenario.workload.model().layers(), 3);
  EXPECT_THAT(text("question"), HasSubstr("<b>x"));
  EXPECT_EQ(find<QLabel>("question")->textFormat(), Qt::PlainText);
}

TEST_F(WindowTest, ExplainsADroppedLog) {
  write_file(folder.file("train.log"), "NCCL INFO Channel 00 via NET/Socket/0");
  drop({"train.log"});
  EXPECT_THAT(find<QPlainTextEdit>("diagnosis")->toPlainText().toStdString(), HasSubstr("TCP sockets"));
}

TEST_F(WindowTest, TrainsOnADroppedDataFile) {
  write_file(folder.file("data.jsonl"), "{\"length\": 300}\n{\"length\": 500}\n");
  drop({"data.jsonl"});
  EXPECT_EQ(find<QLineEdit>("training.lengths")->text(), text_of(folder.file("data.jsonl")));
  EXPECT_NE(prediction().scenario.workload.recipe.batches, nullptr);
}

TEST_F(WindowTest, ImportsADroppedConfigAsAnEditThatCanBeUndone) {
  write_file(
      folder.file("sft.yaml"),
      "model_name_or_path: qwen3-0.6b\nstage: sft\nfinetuning_type: lora\nlora_rank: 4\ncutoff_len: 512\n");
  drop({"sft.yaml"});
  EXPECT_THAT(text("question"), HasSubstr("qwen3-0.6b · LoRA rank 4"));
  EXPECT_THAT(find<QPlainTextEdit>("imported")->toPlainText().toStdString(), HasSubstr("Assumed"));
  trigger("undo");
  EXPECT_THAT(text("question"), HasSubstr("llama-3.1-8b"));
}

TEST_F(WindowTest, SaysThatADroppedFileIsOfNoKnownKind) {
  write_file(folder.file("notes.txt"), "Remember the milk.\n");
  drop({"notes.txt"});
  EXPECT_THAT(text("problem"), HasSubstr("notes.txt"));
}

}  // namespace
}  // namespace meshplan::gui
