#include "model/arch/image.hpp"

#include "base/messages/model.hpp"
#include "base/text.hpp"
#include "model/arch/limits.hpp"

namespace meshplan {

ImageSize read_image_size(const Value& value) {
  std::vector<Value> sides = value.items;
  if (!value.is_list()) {
    for (std::string& text : split(fold(read_string(value)), 'x')) {
      sides.push_back(value);
      sides.back().text = std::move(text);
    }
  }
  if (sides.empty() || sides.size() > 2 || value.text.starts_with('-'))
    value.refuse(msg::model_not_image_size, msg::model_write_image_size);
  return {read_count(sides.front(), kPixelRange), read_count(sides.back(), kPixelRange)};
}

}  // namespace meshplan
