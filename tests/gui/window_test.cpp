#include <QClipboard>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QSettings>

#include "base/documents/fields.hpp"
#include "base/files.hpp"
#include "base/messages/forecast.hpp"
#include "base/process.hpp"
#include "gui/i18n/words.hpp"
#include "gui/widgets/plan_tree.hpp"
#include "report/format/labels.hpp"
#include "tests/gui/driver.hpp"

namespace meshplan::gui {
namespace {

using testing::HasSubstr;
using testing::Not;

// What the command line prints for the command that the app copies.
std::string printed(const QString& command) {
  const std::string folder = QApplication::applicationDirPath().toStdString();
  return output_of({"sh", "-c", "PATH=$0:$PATH; " + command.toStdString(), folder}).value_or("failed");
}

TEST_F(WindowTest, ShowsTheCommandLinesFiguresAfterEdits) {
  choose("cluster.node", "p4de.24xlarge");
  QTest::keyClick(find<QSlider>("node slider"), Qt::Key_Right);
  QTest::keyClick(find<QSlider>("node slider"), Qt::Key_Right);
  type("model", "qwen3-8b");
  type("training.seq_len", "4k");
  type("training.lora.targets", "q, v");
  EXPECT_THAT(
      text("question"),
      HasSubstr("qwen3-8b · LoRA rank 16 · bf16-mixed · 128 x 4096 tokens a step · 4 x p4de.24xlarge"));

  trigger("copy command");
  const std::string theirs = printed(QApplication::clipboard()->text());
  EXPECT_THAT(theirs, HasSubstr(text("answer")));
  const QList<QLabel*> figures = window.findChildren<QLabel*>("figure");
  ASSERT_EQ(figures.size(), 4);
  for (const QLabel* figure : figures) EXPECT_THAT(theirs, HasSubstr(figure->text().toStdString()));
  const Value json = parse_json(printed(QApplication::clipboard()->text() + " --json"), "");
  EXPECT_EQ(Fields(json.find("plans")->items.at(0)).number("step_seconds", kPositive),
            prediction().time.step / kSecond);
}

TEST_F(WindowTest, TheLatestEditWins) {
  window.document().edit({{"cluster", kOpen}});  // Searching the whole catalogue is slow.
  window.document().edit({{"cluster.node", "dgx-h100"}, {"cluster.nodes", Count{1}}});
  settle();
  QTest::qWait(300);
  EXPECT_THAT(text("question"), HasSubstr("1 x dgx-h100"));
}

TEST_F(WindowTest, MarksAWrongValueAndKeepsTheLastResultDimmed) {
  const std::string before = text("answer");
  type("layout.tp", "3");
  EXPECT_EQ(text("layout.tp problem"), "3 does not divide the 16 GPUs. Use 2 or 4.");
  EXPECT_EQ(text("answer"), before);
  EXPECT_TRUE(find<QWidget>("veil")->isVisible());
  EXPECT_FALSE(find<QAction>("export")->isEnabled());

  QTest::keySequence(find<QLineEdit>("layout.tp"), QKeySequence::Undo);
  settle();
  EXPECT_EQ(find<QLineEdit>("layout.tp")->text(), "");
  EXPECT_FALSE(find<QWidget>("veil")->isVisible());
  trigger("redo");
  EXPECT_TRUE(find<QLabel>("layout.tp problem")->isVisible());
}

TEST_F(WindowTest, SortsSelectsAndPinsAPlan) {
  auto* plans = find<PlanTree>("plans");
  plans->sortByColumn(3, Qt::DescendingOrder);
  QTest::mouseClick(plans->viewport(), Qt::LeftButton, {},
                    plans->visualItemRect(plans->topLevelItem(0)).center());
  const Prediction slowest = prediction();
  for (const Forecast& each : window.results().selection().outcome->forecasts)
    EXPECT_LE(each.prediction.time.step, slowest.time.step);

  trigger("pin layout");
  EXPECT_EQ(plans->topLevelItemCount(), 1);
  EXPECT_TRUE(prediction().scenario.workload.layout == slowest.scenario.workload.layout);
  EXPECT_NE(find<QLineEdit>("layout.micro_batch")->text(), "");
  trigger("free layout");
  EXPECT_THAT(find<QLineEdit>("layout.micro_batch")->placeholderText().toStdString(), HasSubstr("Auto ("));
}

TEST_F(WindowTest, TakesATaskItsRolloutAndTheLengthsOfTheData) {
  open("model: qwen3-0.6b\ncluster: {gpu: h100, gpus: 1}\nlayout: {strategy: ddp, micro_batch: 2}");
  find<QToolButton>("data")->click();
  type("training.lengths", "mean=300, std=100");
  EXPECT_EQ(find<QLineEdit>("training.lengths")->text(), "mean=300, std=100");
  EXPECT_NE(prediction().scenario.workload.recipe.batches, nullptr);
  choose("training.task", "grpo");
  EXPECT_GT(prediction().time.parts[TimePart::generation], Seconds());
  find<QToolButton>("task")->click();
  type("training.rollout.gpus", "1");
  EXPECT_THAT(text("training.rollout.gpus problem"), HasSubstr("leaves none"));
}

TEST_F(WindowTest, ComparesAPinnedScenario) {
  trigger("pin scenario");
  type("cluster.nodes", "4");
  const auto* table = find<Table>("comparison");
  EXPECT_EQ(table->item(0, 1)->text(), "2 x p5.48xlarge");
  EXPECT_EQ(table->item(0, 2)->text(), "4 x p5.48xlarge");
  EXPECT_THAT(text("differences"), HasSubstr("takes 0.5"));
}

TEST_F(WindowTest, OffersWhatWouldFit) {
  open("model: llama-3.1-70b\ncluster: {node: g5.48xlarge, nodes: 1}");
  EXPECT_THAT(text("answer"), HasSubstr("Nothing fits"));
  EXPECT_FALSE(prediction().fits());
  click("remedy");
  settle();
  EXPECT_TRUE(prediction().fits());
}

TEST_F(WindowTest, SavesAndReopensWithWhatTheFormDoesNotShow) {
  write_file(folder.file("box.yaml"), "gpu: h100-sxm\ngpus: 4\n");
  open("# Ask Kim first\nmodel: gpt2\ncluster: {node: box.yaml, nodes: 1}\nrun: {restart: 7m}  # measured\n");
  type("training.global_batch", "64");
  EXPECT_TRUE(window.isWindowModified());
  const Seconds step = prediction().time.step;
  const Scratch elsewhere;
  will_name(elsewhere.file("計画 1.yaml"));
  trigger("save as");
  EXPECT_FALSE(window.isWindowModified());
  for (const char* kept : {"# Ask Kim first", "# measured", "restart: 7m"})
    EXPECT_THAT(read_text(elsewhere.file("計画 1.yaml")), HasSubstr(kept));

  trigger("new");
  will_name(elsewhere.file("計画 1.yaml"));
  trigger("open");
  EXPECT_EQ(find<QLineEdit>("training.global_batch")->text(), "64");
  EXPECT_EQ(prediction().time.step, step);
  EXPECT_EQ(QSettings().value("recent").toStringList().value(0), text_of(elsewhere.file("計画 1.yaml")));
}

TEST_F(WindowTest, AsksBeforeWorkIsLost) {
  type("training.tokens", "3B");
  will_answer(QMessageBox::Cancel);
  EXPECT_FALSE(window.close());
  will_answer(QMessageBox::Discard);
  EXPECT_TRUE(window.close());
}

TEST_F(WindowTest, ExportsWhatItPreviews) {
  open("model: llama-3.1-8b\ncluster: {node: p5.48xlarge, nodes: 2}");
  std::string previewed;
  when_asked<QDialog>([&](QDialog& dialog) {
    choose_in(find<QComboBox>("trainer", &dialog), "deepspeed");
    choose_in(find<QComboBox>("launcher", &dialog), "slurm");
    wait_until([&] { return find<QPushButton>("write", &dialog)->isEnabled(); });
    previewed = find<QPlainTextEdit>("preview", &dialog)->toPlainText().toStdString();
    QTest::mouseClick(find<QPushButton>("write", &dialog), Qt::LeftButton);
  });
  trigger("export");
  std::vector<std::string> written;
  for (const auto& file : std::filesystem::directory_iterator(folder.file("launch")))
    written.push_back(read_text(file));
  EXPECT_THAT(written, testing::Contains(previewed));
  EXPECT_THAT(written, testing::Contains(HasSubstr("#SBATCH --nodes=2")));
}

TEST_F(WindowTest, SavesTheReportAndCharts) {
  will_name(folder.file("plan.html"));
  trigger("report");
  wait_until([&] { return std::filesystem::exists(folder.file("plan.html")); });
  EXPECT_THAT(read_text(folder.file("plan.html")), HasSubstr(text("answer")));
  show(Tab::memory);
  for (const char* name : {"chart.svg", "chart.png"}) {
    will_name(folder.file(name));
    trigger("chart");
  }
  EXPECT_THAT(read_text(folder.file("chart.svg")), HasSubstr("Memory over the step"));
  EXPECT_EQ(QImage(text_of(folder.file("chart.png"))).width(),
            2 * find<Picture>("memory-over-step")->width());
}

TEST_F(WindowTest, AClickOnAPointPlansThatCluster) {
  show(Tab::scaling);
  auto* picture = find<Picture>("scaling");
  const chart::Point at = std::ranges::find(picture->drawing().shapes, 2, &chart::Shape::id)->points.front();
  QTest::mouseClick(picture, Qt::LeftButton, {}, QPointF(at.x, at.y).toPoint());
  settle();
  EXPECT_EQ(find<QLineEdit>("cluster.nodes")->text(), "4");

  const auto cost = [&] {
    return window.results().selection().forecast()->run.value_or(RunTotal()).cost.value_or(Usd());
  };
  const Usd before = cost();
  QTest::keyClick(find<Picture>("frontier"), Qt::Key_Right);  // This picks the cheapest.
  QTest::keyClick(find<Picture>("frontier"), Qt::Key_Return);
  settle();
  EXPECT_LT(cost(), before);
  EXPECT_GT(cost(), Usd());
}

class RunTest : public WindowTest {
 protected:
  void SetUp() override {
    WindowTest::SetUp();
    open(
        "model: {layers: 2, hidden: 64, heads: 4, ffn: 128, vocab: 256}\n"
        "training: {seq_len: 32, global_batch: 4, precision: fp32}\ncluster: {node: local, gpus: 2}");
    show(Tab::run);
  }
  void TearDown() override { qunsetenv("MESHPLAN_WORKER"); }
};

TEST_F(RunTest, RunsOnCpuProcesses) {
  if (!find_program("meshplan-worker")) GTEST_SKIP() << "this build has no worker";
  click("run");
  settle();
  EXPECT_THAT(text("run status"), HasSubstr("on 2 CPU processes, not on GPUs"));
  will_name(folder.file("run.json"));
  click("save run");
  const auto losses = [](const Value& report) { return Fields(*report.find("measured")).strings("losses"); };
  const Value theirs = parse_json(printed("meshplan run --json " + text_of(folder.file("job.yaml"))), "");
  EXPECT_EQ(losses(theirs).size(), 10U);
  EXPECT_EQ(losses(read_document(folder.file("run.json"))), losses(theirs));
  // Only the lanes that are in view are drawn.
  auto* timeline = find<Picture>("measured-timeline");
  for (QScrollArea* area : timeline->window()->findChildren<QScrollArea*>()) {
    if (area->isAncestorOf(timeline)) area->ensureWidgetVisible(timeline);
  }
  static_cast<void>(timeline->grab());
  EXPECT_THAT(timeline->drawing().shapes,
              testing::Contains(testing::Field(&chart::Shape::text, msg::title_measured())));
  EXPECT_TRUE(find<Picture>("loss")->isVisible());
}

TEST_F(RunTest, DryRunsAScriptOrShowsWhyNot) {
  open("model: gpt2\ncluster: {gpu: h100, gpus: 2}");
  find<QLineEdit>("dry-run python")->setText(MESHPLAN_SOURCE "/.deps/tests/bin/python");
  type("dry-run command", "\"" MESHPLAN_SOURCE "/examples/train.py\" --layers 2");
  EXPECT_EQ(text("dry-run verdict"), "It fits.");
  EXPECT_THAT(text("run status"), HasSubstr("on a virtual H100 · rank 0 of 2"));
  EXPECT_GT(find<Table>("dry-run tensors")->rowCount(), 3);
  write_file(folder.file("bad.py"), "1 / 0");
  type("dry-run command", text_of(folder.file("bad.py")));
  EXPECT_THAT(text("dry-run findings"), HasSubstr("ZeroDivisionError"));
  EXPECT_THAT(text("run problem"), HasSubstr("exit status 1"));
}

TEST_F(RunTest, CancelsARunAndACalibration) {
  if (!find_program("meshplan-worker")) GTEST_SKIP() << "this build has no worker";
  find<QSpinBox>("run steps")->setValue(1000000);
  click("run");
  wait_until([&] { return find<Picture>("loss")->isVisible(); });
  click("cancel");
  settle();
  EXPECT_THAT(text("run problem"), HasSubstr("cancelled"));
  will_name(folder.file("here.yaml"));
  click("calibrate");
  click("cancel");
  settle();
  EXPECT_THAT(text("run problem"), HasSubstr("no profile is written"));
}

TEST_F(RunTest, SaysThatTheWorkerIsMissingOrCrashed) {
  qputenv("MESHPLAN_WORKER", folder.file("worker").c_str());
  click("run");
  settle();
  EXPECT_THAT(text("run problem"), HasSubstr("there is no worker"));
  write_file(folder.file("worker"), "#!/bin/sh\nkill -SEGV $$\n");
  std::filesystem::permissions(folder.file("worker"), std::filesystem::perms::owner_all);
  click("rehearse");
  settle();
  EXPECT_THAT(text("run problem"), HasSubstr("died of signal 11"));
  EXPECT_TRUE(find<QPushButton>("run")->isEnabled());
}

QStringList words_on(QWidget* widget) {
  QStringList words;
  if (const auto* label = dynamic_cast<QLabel*>(widget)) words << label->text();
  if (auto* picture = dynamic_cast<Picture*>(widget)) {
    for (const chart::Shape& shape : picture->drawing().shapes)
      words << (shape.kind == chart::Shape::Kind::text ? say(shape.text) : "");
  }
  if (const auto* table = dynamic_cast<Table*>(widget)) {
    for (const QTableWidgetItem* item : table->findItems("", Qt::MatchContains))
      words << (item != nullptr ? item->text() : "");
  }
  if (auto* tree = dynamic_cast<PlanTree*>(widget)) {
    for (QTreeWidgetItemIterator item(tree); *item != nullptr; ++item) {
      for (int column = 0; column < tree->columnCount(); ++column) words << (*item)->text(column);
    }
  }
  return words;
}

// A kind that the views show and the translation file lacks would leave its sentence in English.
TEST_F(WindowTest, EveryViewSpeaksJapanese) {
  trigger("日本語");
  QTest::qWait(20);
  settle();
  const QRegularExpression english(R"([A-Za-z]{2,} [a-z]{3,}\b)");
  const auto check = [&](const QString& words) {
    EXPECT_FALSE(words.contains(english)) << words.toStdString();
  };
  for (const JobEdits& edits : std::vector<JobEdits>{
           {{"training.tokens", "3B"}},
           {{"model", "llama-3.1-70b"}, {"cluster.nodes", Count{8}}, {"training.framework", "megatron"}},
           {{"model", "llama-3.1-8b"},
            {"training.framework", kOpen},
            {"cluster", kOpen},
            {"cluster.gpu_types", "h100"},
            {"cluster.max_nodes", Count{4}},
            {"goal.deadline", "1d"}}}) {
    trigger("pin scenario");
    window.document().edit(edits);
    for (const Tab tab : all_of<Tab>()) show(tab);
    for (QWidget* widget : window.findChildren<QWidget*>()) std::ranges::for_each(words_on(widget), check);
  }

  EXPECT_THAT(text("answer"), HasSubstr("を推奨します"));
  trigger("English");
  QTest::qWait(20);
  settle();
  EXPECT_THAT(text("answer"), Not(HasSubstr("を推奨します")));
}

class JapaneseTest : public testing::Test {
 protected:
  void SetUp() override { set_language(Language::ja); }
  void TearDown() override { set_language(Language::en); }

  static std::string said(const Message& message) { return say(message).toStdString(); }
};

TEST_F(JapaneseTest, FindsAKindByItsIdWhateverItsEnglish) {
  static constexpr MessageKindOf<2> kReworded{{"recommend_layout_under", "Under %2, take %1."}};
  EXPECT_EQ(said(kReworded("DDP", "megatron")), "megatron で DDP を推奨します。");
}

TEST_F(JapaneseTest, ANameMayHaveWordsOfItsOwn) {
  EXPECT_EQ(said(msg::trait_recomputation(Recompute::full)), "全層を再計算");
  EXPECT_EQ(said(msg::trait_recomputation("other")), "other の再計算");
}

TEST_F(JapaneseTest, LeavesAUsersTextAlone) {
  EXPECT_EQ(said(msg::recommend_layout_under("%2 days", "%1")), "%1 で %2 days を推奨します。");
}

TEST_F(JapaneseTest, TranslatesTheUnitsOfTime) {
  EXPECT_EQ(said(msg::figure_range(30 * kMinute, 5 * kDay)), "30.0 分 〜 5.00 日");
  EXPECT_EQ(said(msg::ran_time_left(2 * kSecond)), "残り 2.00 s");
}

TEST_F(JapaneseTest, NoSentenceComesOutHalfInEnglish) {
  static constexpr MessageKindOf<1> kUnknown{{"has_no_translation", "a wait of %1"}};
  EXPECT_EQ(said(msg::recommend_layout(kUnknown(5 * kDay))), "Use a wait of 5.00 days.");
  EXPECT_EQ(said(msg::dotted(msg::title_cost, kUnknown(kSecond))), "費用 · a wait of 1.00 s");
}

}  // namespace
}  // namespace meshplan::gui
