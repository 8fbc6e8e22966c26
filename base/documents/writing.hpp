// A document as text that reads back to the same document.
#pragma once

#include "base/documents/document.hpp"

namespace meshplan {

// Keys that are null are left out.
std::string to_yaml(const Value& document);
std::string to_json_text(const Value& document);

}  // namespace meshplan
