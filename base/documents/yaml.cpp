#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "base/documents/document.hpp"
#include "base/documents/tree_builder.hpp"
#include "base/messages/common.hpp"
#include "base/messages/documents.hpp"

namespace meshplan {
namespace {

// yaml-cpp scans a list in brackets whole before it reports any of it, at some 300 bytes a value.
constexpr std::ptrdiff_t kMostFlowMarks = 200'000;

int line_of(const YAML::Mark& mark) { return mark.line + 1; }

// A job that was copied from a web page has no-break spaces where YAML needs plain ones.
std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view kNoBreak = "\u00a0";
  std::string plain;
  while (!text.empty()) {
    const bool is_space =
        text.starts_with(kNoBreak) &&
        (plain.empty() || std::string_view(":-, \n").find(plain.back()) != std::string_view::npos);
    plain += is_space ? ' ' : text.front();
    text.remove_prefix(is_space ? kNoBreak.size() : 1);
  }
  return plain;
}

class YamlEvents final : public YAML::EventHandler {
 public:
  explicit YamlEvents(TreeBuilder& tree) : tree_(tree) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (started_) tree_.refuse(line_of(mark), msg::doc_second_document, msg::doc_keep_one_document);
    started_ = true;
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    remember(anchor, tree_.add({}, line_of(mark)));
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) tree_.refuse(line_of(mark), msg::doc_recursive_alias, msg::remove_it);
    tree_.add(found->second, line_of(mark));
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    remember(anchor, tree_.add(scalar(text, {}), line_of(mark)));
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Value::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Value::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  void open(Value::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    tree_.open(kind, line_of(mark));
    open_anchors_.push_back(anchor);
  }
  void close() {
    remember(open_anchors_.back(), tree_.close());
    open_anchors_.pop_back();
  }
  void remember(YAML::anchor_t anchor, const Value& value) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = value;
  }

  TreeBuilder& tree_;
  std::map<YAML::anchor_t, Value> anchors_;
  std::vector<YAML::anchor_t> open_anchors_;
  bool started_ = false;
};

}  // namespace

Value parse_yaml(std::string_view text, const std::string& file) {
  TreeBuilder tree(file);
  if (std::ranges::count_if(text, [](char c) { return c == ',' || c == '[' || c == '{'; }) > kMostFlowMarks)
    tree.refuse(0, msg::doc_too_many_values, msg::file_check_it_is_right);
  YamlEvents events(tree);
  std::istringstream stream(with_plain_spaces(text));
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(events)) {
    }
  } catch (const YAML::Exception& error) {
    tree.refuse(line_of(error.mark), msg::doc_invalid("YAML", error.msg), msg::doc_check_yaml);
  }
  return tree.finish();
}

}  // namespace meshplan
