// From an edit to the repainted window, and from a pan to the repainted timeline, against a frame at 60 Hz.
#include <fmt/format.h>

#include <QApplication>
#include <algorithm>
#include <chrono>

#include "base/heap.hpp"
#include "gui/views/window.hpp"
#include "gui/widgets/theme.hpp"

namespace meshplan::gui {
namespace {

constexpr int kRepeats = 41;
constexpr double kFrameMilliseconds = 1000.0 / 60;

void measure(const char* name, double target, const std::function<void(int)>& act) {
  std::vector<double> times;
  for (int i = 0; i < kRepeats; ++i) {
    const auto start = std::chrono::steady_clock::now();
    act(i);
    QApplication::processEvents();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  const double median = times[kRepeats / 2];
  fmt::print("{:<36}{:6.1f} ms {:5.2f} frames   target {:.0f} ms\n", name, median,
             median / kFrameMilliseconds, target);
}

void measure_edits() {
  Window window{Catalogue()};
  window.show();
  const auto edit = [&](int i) {
    window.document().type("cluster.nodes", i % 2 == 0 ? "4" : "2");
    while (window.is_busy()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  };
  measure("An edit, searching Llama 3.1 8B", 100, edit);
  const Selection chosen = window.results().selection();
  window.document().edit(pinning_edits(chosen.outcome->job(), *chosen.forecast()));
  measure("An edit, with its layout pinned", 16, edit);
}

// Eight stages, whose spans change kind so often that none merges with its neighbour.
void measure_panning() {
  constexpr int kStages = 8;
  constexpr int kSpans = 1'000'000 / kStages;
  const auto recording = std::make_shared<Recording>();
  recording->program.stages.assign(kStages, {.actions = {Compute()}});
  recording->timeline.stages.resize(kStages);
  for (StageTimeline& stage : recording->timeline.stages) {
    for (int i = 0; i < kSpans; ++i) {
      const std::optional<Axis> lane = i % 2 == 0 ? std::nullopt : std::optional(Axis::data);
      stage.spans.push_back(
          {lane, static_cast<TimePart>(i % 7), 0, real(i) * kMillisecond, real(i + 2) * kMillisecond});
    }
  }
  const auto timeline = std::make_shared<TimelineChart>();
  timeline->add(Message(), recording);
  Sheet sheet;
  auto* view = new TimelineView(sheet.column(), "");
  sheet.resize(1000, 500);
  sheet.show();
  view->show_timeline(timeline);
  QApplication::processEvents();
  view->zoom(2, 0);
  measure("Panning a million spans", 16, [&](int /*i*/) { view->pan(7); });
}

}  // namespace
}  // namespace meshplan::gui

int main(int argc, char** argv) try {
  meshplan::keep_freed_memory();
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication app(argc, argv);
  meshplan::gui::set_theme(meshplan::chart::Theme::light);
  meshplan::gui::measure_edits();
  meshplan::gui::measure_panning();
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
