#include "gui/i18n/words.hpp"

#include <QLibraryInfo>
#include <QTranslator>
#include <optional>

#include "base/messages/common.hpp"
#include "base/messages/report.hpp"
#include "base/wording.hpp"

namespace meshplan::gui {
namespace {

struct Translators {
  Language language = Language::en;
  QTranslator ours;
  QTranslator qt;
};

Translators& translators() {
  static Translators one;
  return one;
}

QString in_english(const Argument& argument) {
  return QString::fromStdString(wording(msg::verbatim(argument)));
}

// A translation may have words of its own for one name among the arguments, as in `trait_recomputation.full`.
QString words_for(const Message& message) {
  const auto find = [](const std::string& id) { return translators().ours.translate("Planner", id.c_str()); };
  const std::string id(message.kind().id);
  for (const Argument& argument : message.arguments()) {
    const auto* name = std::get_if<std::string>(&argument.value);
    if (name == nullptr) continue;
    if (QString words = find(id + "." + *name); !words.isEmpty()) return words;
  }
  return find(id);
}

std::optional<QString> translated(const Message& message);

std::optional<QString> translated(const Argument& argument) {
  if (const auto* message = std::get_if<Message>(&argument.value)) return translated(*message);
  QString text = in_english(argument);
  if (!std::holds_alternative<Seconds>(argument.value)) return text;
  const QByteArray unit = text.section(' ', 1).toUtf8();
  return text.section(' ', 0, 0) + ' ' + QCoreApplication::translate("Units", unit.constData());
}

std::optional<QString> translated(const Message& message) {
  if (message.empty()) return QString();
  QString words = words_for(message);
  if (words.isEmpty()) return std::nullopt;
  const bool parts_stand_alone = message.is(msg::dotted) || message.is(msg::stacked);
  QStringList parts;
  for (const Argument& argument : message.arguments()) {
    const std::optional<QString> part = translated(argument);
    if (!part && !parts_stand_alone) return std::nullopt;
    parts << (part ? *part : in_english(argument));
  }
  // Filling from the end leaves a `%1` in a user's text as it is.
  for (auto at = words.size() - 2; at >= 0; --at) {
    if (words[at] == '%' && words[at + 1].isDigit())
      words.replace(at, 2, parts.value(words[at + 1].digitValue() - 1));
  }
  return words;
}

}  // namespace

void set_language(Language language) {
  Translators& now = translators();
  now.language = language;

  const QString code = QString::fromStdString(std::string(name_of(language)));
  for (QTranslator* translator : {&now.ours, &now.qt}) QCoreApplication::removeTranslator(translator);
  if (language == Language::en) return;
  if (now.qt.load("qtbase_" + code, QLibraryInfo::path(QLibraryInfo::TranslationsPath)))
    QCoreApplication::installTranslator(&now.qt);
  if (now.ours.load(":/i18n/meshplan_" + code)) QCoreApplication::installTranslator(&now.ours);
}

Language language() { return translators().language; }

QString describe_problem(const Problem& problem) {
  const QString wrong = say(describe({}, {.value = problem.value, .reason = problem.reason}));
  return problem.hint.empty() ? wrong : wrong + " " + say(problem.hint);
}

QString say(const Message& message) {
  const std::optional<QString> words = language() == Language::en ? std::nullopt : translated(message);
  return words ? *words : in_english(message);
}

}  // namespace meshplan::gui
