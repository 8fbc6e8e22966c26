#pragma once

#include "base/documents/document.hpp"

namespace meshplan {

Value parse_toml(std::string_view text, const std::string& file);

}  // namespace meshplan
