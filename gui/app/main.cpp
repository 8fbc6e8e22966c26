#include <QApplication>
#include <QCommandLineParser>
#include <clocale>
#include <iostream>

#include "base/documents/fields.hpp"
#include "base/environment.hpp"
#include "base/files.hpp"
#include "base/heap.hpp"
#include "base/messages/report.hpp"
#include "exec/machine/machine.hpp"
#include "gui/i18n/words.hpp"
#include "gui/views/window.hpp"
#include "gui/widgets/theme.hpp"

namespace meshplan::gui {
namespace {

constexpr int kBadInput = 2;

template <NamedEnum E>
E choice_of(const QCommandLineParser& parser, const std::string& flag) {
  return read_enum<E>(scalar(parser.value(text_of(flag)).toStdString(), {"--" + flag}));
}

int save_screenshot(Window& window, const QString& file) {
  do {
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  } while (window.is_busy() || window.results().has_more_to_come());
  // Charts take their height as they are first drawn, and the layouts around them follow.
  for (int pass = 0; pass < 4; ++pass) QApplication::processEvents();
  write_file(file.toStdString(), png_of(window.grab().toImage()));
  if (const std::optional<InputError>& problem = window.problem()) throw InputError(*problem);
  return 0;
}

int run(QApplication& app) {
  QCommandLineParser parser;
  parser.setApplicationDescription("What-if planning for distributed training.");
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument("job", "A job, a model's or a trainer's config, a data file or a log.",
                               "[JOB]");
  parser.addOptions(
      {{"screenshot", "Save the window as PNG once results are in, and exit.", "FILE"},
       {"view", "plans, memory, timeline, cluster, scaling, compare, run or map.", "NAME", "plans"},
       {"theme", "light or dark.", "NAME"},
       {"language", "en or ja.", "CODE"}});
  if (!parser.parse(QApplication::arguments()))
    throw InputError(msg::app_see_help(parser.errorText().toStdString()));
  if (parser.positionalArguments().size() > 1) throw InputError(msg::app_one_job());
  parser.process(app);
  restore_appearance();
  if (parser.isSet("theme")) set_theme(choice_of<chart::Theme>(parser, "theme"));
  if (parser.isSet("language")) set_language(choice_of<Language>(parser, "language"));
  Window window(user_catalogue());
  window.results().show_tab(choice_of<Tab>(parser, "view"));
  window.show();
  for (const QString& file : parser.positionalArguments()) {
    const auto open = [&] { window.open({file.toStdString()}); };
    if (parser.isSet("screenshot")) {
      open();
    } else {
      attempt(&window, open);
    }
  }
  return parser.isSet("screenshot") ? save_screenshot(window, parser.value("screenshot"))
                                    : QApplication::exec();
}

// Without a display Qt would abort. A screenshot and the help need none.
bool choose_platform(std::span<char*> words) {
  if (!(environment("DISPLAY") + environment("WAYLAND_DISPLAY") + environment("QT_QPA_PLATFORM")).empty())
    return true;
  qputenv("QT_QPA_PLATFORM", "offscreen");
  return std::ranges::any_of(words, [](std::string_view word) {
    return word.starts_with("--screenshot") || word == "--help" || word == "-h" || word == "--version" ||
           word == "-platform";
  });
}

}  // namespace
}  // namespace meshplan::gui

int main(int argc, char** argv) {
  using namespace meshplan;
  keep_freed_memory();
  try {
    if (!gui::choose_platform({argv, argv + argc})) throw Error(msg::app_no_display());
    QApplication app(argc, argv);
    QApplication::setOrganizationName("meshplan");
    QApplication::setApplicationName("meshplan-gui");
    QApplication::setApplicationVersion(MESHPLAN_VERSION);
    QApplication::setDesktopFileName("meshplan");
    // Qt takes the user's locale, in which C's own functions would write decimal commas.
    static_cast<void>(std::setlocale(LC_NUMERIC, "C"));
    return gui::run(app);
  } catch (const std::exception& error) {
    std::cerr << "meshplan-gui: " << error.what() << '\n';
    return dynamic_cast<const InputError*>(&error) != nullptr ? gui::kBadInput : 1;
  }
}
