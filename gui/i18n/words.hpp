// The app's own words and the planner's, in the user's language.
#pragma once

#include <QCoreApplication>
#include <QString>
#include <cstdint>

#include "base/enums.hpp"
#include "base/error.hpp"

namespace meshplan::gui {

enum class Language : std::uint8_t { en, ja };
constexpr auto enum_names(Language /*tag*/) { return names("en", "ja"); }

void set_language(Language language);
Language language();

// The context of the app's own words in the translation files.
struct App {
  Q_DECLARE_TR_FUNCTIONS(App)
};

// Each kind is looked up by its id, in the `Planner` context of the translation file. A sentence stays
// English unless every part of it has a translation.
QString say(const Message& message);

// Says its value, reason and hint, but not its key.
QString describe_problem(const Problem& problem);

}  // namespace meshplan::gui
