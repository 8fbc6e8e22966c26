#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/documents/document.hpp"
#include "base/documents/tree_builder.hpp"
#include "base/messages/documents.hpp"

namespace meshplan {
namespace {

// The parser's account of an error quotes the input, which may be of any length.
constexpr std::size_t kLongestDetail = 200;

// Python's json module writes these bare; in quotes they are JSON.
std::string quote_non_finite(std::string_view text) {
  std::string quoted;
  bool in_string = false;
  while (!text.empty()) {
    std::size_t length = in_string && text[0] == '\\' ? 2 : 1;
    if (text[0] == '"') in_string = !in_string;
    std::string_view quote;
    for (const std::string_view word : {"-Infinity", "Infinity", "NaN"}) {
      if (in_string || !text.starts_with(word)) continue;
      length = word.size();
      quote = "\"";
    }
    quoted.append(quote).append(text.substr(0, length)).append(quote);
    text.remove_prefix(std::min(length, text.size()));
  }
  return quoted;
}

class JsonEvents final : public nlohmann::json_sax<nlohmann::json> {
 public:
  JsonEvents(TreeBuilder& tree, std::istringstream& stream) : tree_(tree), stream_(stream) {}

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add_text(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return add_text(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add_text(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return add_text(text); }
  bool string(string_t& text) override { return add_text(text); }
  bool key(string_t& text) override { return add_text(text); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Value::Kind::map); }
  bool start_array(std::size_t /*size*/) override { return open(Value::Kind::list); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view what = error.what();
    // The library's own id and position come before the dash.
    constexpr std::string_view kDash = " - ";
    const std::size_t dash = what.find(kDash);
    const std::string_view detail =
        what.substr(dash == std::string_view::npos ? 0 : dash + kDash.size(), kLongestDetail);
    tree_.refuse(line(), msg::doc_invalid("JSON", detail), msg::doc_check_json);
  }

 private:
  // The parser reports no positions, but the stream knows how far it has read.
  int line() {
    const auto end = static_cast<std::size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    const std::string_view unseen = stream_.view().substr(counted_, end - counted_);
    line_ += static_cast<int>(std::ranges::count(unseen, '\n'));
    counted_ = end;
    return line_;
  }
  bool add(Value value) {
    tree_.add(std::move(value), line());
    return true;
  }
  bool add_text(std::string text) { return add(scalar(std::move(text), {})); }
  bool open(Value::Kind kind) {
    tree_.open(kind, line());
    return true;
  }
  bool close() {
    tree_.close();
    return true;
  }

  TreeBuilder& tree_;
  std::istringstream& stream_;
  std::size_t counted_ = 0;
  int line_ = 1;
};

}  // namespace

Value parse_json(std::string_view text, const std::string& file) {
  TreeBuilder tree(file);
  std::istringstream stream(quote_non_finite(text));
  JsonEvents events(tree, stream);
  nlohmann::json::sax_parse(stream, &events, nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/true);
  return tree.finish();
}

}  // namespace meshplan
