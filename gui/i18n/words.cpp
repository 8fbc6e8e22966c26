#include "gui/i18n/words.hpp"

#include <QFile>
#include <QHash>
#include <QLibraryInfo>
#include <QRegularExpression>
#include <QTranslator>
#include <QXmlStreamReader>
#include <algorithm>
#include <optional>
#include <vector>

namespace meshplan::gui {
namespace {

constexpr int kDeepestPhrase = 12;
constexpr int kLongestPhrase = 600;
constexpr int kMostRemembered = 20000;

struct Pattern {
  QString source;
  QRegularExpression form;
};

QString translation_of(const QString& source) {
  return QCoreApplication::translate("Planner", source.toUtf8().constData());
}

// A compiled translation cannot be listed, so its source is in the resources too.
QStringList planner_phrases() {
  QFile file(":/i18n/meshplan_ja.ts");
  QStringList phrases;
  if (!file.open(QIODevice::ReadOnly)) return phrases;
  QString context;
  for (QXmlStreamReader xml(&file); !xml.atEnd();) {
    if (xml.readNext() != QXmlStreamReader::StartElement) continue;
    if (xml.name() == u"name") context = xml.readElementText();
    if (xml.isStartElement() && xml.name() == u"source" && context == "Planner")
      phrases << xml.readElementText();
  }
  return phrases;
}

// The longest first, since they say the most.
const std::vector<Pattern>& patterns() {
  static const std::vector<Pattern> kPatterns = [] {
    std::vector<Pattern> all;
    for (const QString& source : planner_phrases()) {
      QString form = QRegularExpression::escape(source);
      // A lone fragment, such as "%1 nodes", is one item of a list and must not swallow its neighbours.
      const bool is_item = source.count('%') == 1 && !source.contains(QRegularExpression("[.,:]"));
      form.replace(QRegularExpression(R"(\\%\d)"), is_item ? "((?:(?!, | and ).)+?)" : "(.+?)");
      all.push_back({source, QRegularExpression(QRegularExpression::anchoredPattern(form))});
    }
    std::ranges::stable_sort(all, std::greater(), [](const Pattern& each) {
      return QString(each.source).remove(QRegularExpression(R"(%\d)")).size();
    });
    return all;
  }();
  return kPatterns;
}

class Interpreter {
 public:
  void forget() { known_.clear(); }

  std::optional<QString> translate(const QString& text, int depth = 0) {
    if (const auto found = known_.constFind(text); found != known_.cend()) return *found;
    if (depth > kDeepestPhrase || text.size() > kLongestPhrase) return std::nullopt;
    if (known_.size() > kMostRemembered) forget();
    const std::optional<QString> translated = interpret(text, depth + 1);
    known_.insert(text, translated);
    return translated;
  }

 private:
  std::optional<QStringList> translate_all(QStringList parts, int depth) {
    for (QString& part : parts) {
      const std::optional<QString> translated = translate(part, depth);
      if (!translated) return std::nullopt;
      part = *translated;
    }
    return parts;
  }

  static QString filled(QString text, const QStringList& parts) {
    for (auto at = text.size() - 2; at >= 0; --at) {
      if (text[at] == '%' && text[at + 1].isDigit())
        text.replace(at, 2, parts.value(text[at + 1].digitValue() - 1));
    }
    return text;
  }

  std::optional<QString> interpret(const QString& text, int depth) {
    for (const char* separator : {"\n", " · "}) {
      if (!text.contains(separator)) continue;
      QStringList parts = text.split(separator);
      for (QString& part : parts) part = translate(part, depth).value_or(part);
      return parts.join(separator);
    }
    for (const Pattern& pattern : patterns()) {
      const QRegularExpressionMatch match = pattern.form.match(text);
      if (!match.hasMatch()) continue;
      if (const auto parts = translate_all(match.capturedTexts().mid(1), depth))
        return filled(translation_of(pattern.source), *parts);
    }
    // Figures and names need no translation.
    static const QRegularExpression kProse(R"((^| )[A-Za-z]{2,} [a-z]{2,}\b|\b(a|an|and|is|of|the) )");
    return text.contains(kProse) ? std::nullopt : std::optional(text);
  }

  QHash<QString, std::optional<QString>> known_;
};

struct Speech {
  Language language = Language::en;
  QTranslator ours;
  QTranslator qt;
  Interpreter interpreter;
};

Speech& speech() {
  static Speech one;
  return one;
}

}  // namespace

void set_language(Language language) {
  Speech& now = speech();
  now.language = language;
  now.interpreter.forget();
  const QString code = QString::fromStdString(std::string(name_of(language)));
  for (QTranslator* translator : {&now.ours, &now.qt}) QCoreApplication::removeTranslator(translator);
  if (language == Language::en) return;
  if (now.qt.load("qtbase_" + code, QLibraryInfo::path(QLibraryInfo::TranslationsPath)))
    QCoreApplication::installTranslator(&now.qt);
  if (now.ours.load(":/i18n/meshplan_" + code)) QCoreApplication::installTranslator(&now.ours);
}

Language language() { return speech().language; }

QString describe_problem(const Problem& problem) {
  const QString wrong = say(describe({}, {.value = problem.value, .reason = problem.reason}));
  return problem.hint.empty() ? wrong : wrong + " " + say(problem.hint);
}

QString say(const std::string& english) {
  QString text = QString::fromStdString(english);
  if (language() == Language::en) return text;
  const QString words = text.trimmed();
  return text.left(text.indexOf(words)) + speech().interpreter.translate(words).value_or(words);
}

}  // namespace meshplan::gui
