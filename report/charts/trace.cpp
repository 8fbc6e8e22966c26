#include "report/charts/trace.hpp"

#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "base/wording.hpp"
#include "report/format/labels.hpp"

namespace meshplan {
namespace {

// Our own names are made of what JSON leaves alone. A user's go through json_string.
class TraceWriter {
 public:
  template <class... Args>
  void event(fmt::format_string<Args...> fields, Args&&... args) {
    text_ += text_.back() == '[' ? "\n{" : ",\n{";
    fmt::format_to(std::back_inserter(text_), fields, std::forward<Args>(args)...);
    text_ += '}';
  }

  [[nodiscard]] std::string finish() const { return text_ + "\n]}\n"; }

 private:
  std::string text_ = R"({"displayTimeUnit":"ms","traceEvents":[)";
};

// Rounds to whole nanoseconds, so that spans which touch do not overlap once a viewer has rounded them.
double microseconds(Seconds time) { return std::round(time / kMicrosecond * 1000) / 1000; }

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

int thread_of(const std::optional<Axis>& lane) { return lane ? static_cast<int>(*lane) + 2 : 1; }

void write_spans(TraceWriter& out, std::size_t process, const StageProgram& stage,
                 const StageTimeline& timeline) {
  out.event(R"("ph":"M","pid":{},"name":"process_name","args":{{"name":"stage {}"}})", process, process - 1);
  std::array<bool, kEnumSize<Axis> + 2> named{};
  for (const Span& span : timeline.spans) {
    const int thread = thread_of(span.lane);
    if (!std::exchange(named.at(thread), true)) {
      out.event(R"("ph":"M","pid":{},"tid":{},"name":"thread_name","args":{{"name":"{}"}})", process, thread,
                wording(label_of(span.lane)));
    }
    out.event(
        R"("ph":"X","pid":{},"tid":{},"name":"{}","cat":"{}","ts":{:.3f},"dur":{:.3f},"args":{{"action":"{}"}})",
        process, thread, wording(span_label(span, stage)), name_of(span.part), microseconds(span.start),
        microseconds(span.end) - microseconds(span.start), describe(stage.actions[span.action], stage));
  }
}

void write_memory(TraceWriter& out, std::size_t process, const StageTimeline& timeline,
                  const std::vector<MemoryParts>& memory) {
  for (const MemoryPart part : all_of<MemoryPart>()) {
    std::optional<Bytes> shown;
    for (std::size_t i = 0; i < memory.size(); ++i) {
      if (shown == memory[i][part] || (!shown && is_of_some_tasks(part) && memory[i][part] == Bytes()))
        continue;
      shown = memory[i][part];
      out.event(R"("ph":"C","pid":{},"name":"GiB","ts":{:.3f},"args":{{"{}":{:.4f}}})", process,
                i == 0 ? 0 : microseconds(timeline.action_ends[i - 1]), name_of(part),
                std::abs(memory[i][part] / kGiB));
    }
  }
}

}  // namespace

Message action_label(const StageProgram& stage, std::size_t index) {
  const Action& action = stage.actions[index];
  const auto* compute = std::get_if<Compute>(&action);
  if (compute == nullptr) return msg::verbatim(describe(action, stage));
  static constexpr EnumMap<Gradients, const MessageKindOf<0>*> kBackward{
      {&msg::part_backward, &msg::part_input_gradient, &msg::part_weight_gradient}};
  return msg::span_pass(compute->pass == Pass::forward ? msg::part_forward : *kBackward[compute->gradients],
                        compute->block, compute->micro_batch);
}

Message span_label(const Span& span, const StageProgram& stage) {
  const Action& action = stage.actions[span.action];
  const auto* compute = std::get_if<Compute>(&action);
  const auto* start = std::get_if<Start>(&action);
  if (span.lane && start != nullptr) {
    const Transfer& transfer = stage.transfers[start->transfer];
    return msg::space(transfer.purpose, transfer.subject);
  }
  if (span.lane) return msg::span_collective;
  if (span.part == TimePart::generation || span.part == TimePart::weight_sync) return label_of(span.part);
  if (compute != nullptr && activity_of(span.part) == Activity::block_pass)
    return msg::space(label_of(span.part), compute->micro_batch);
  const Activity activity = activity_of(span.part);
  const bool computes = activity == Activity::block_pass || activity == Activity::other_kernels;
  return computes ? msg::verbatim(span.part) : msg::span_wait(span.part);
}

std::string to_chrome_trace(const Recording& recording) {
  TraceWriter out;
  for (std::size_t i = 0; i < recording.timeline.stages.size(); ++i) {
    write_spans(out, i + 1, recording.program.stages[i], recording.timeline.stages[i]);
    if (i < recording.memory.size())
      write_memory(out, i + 1, recording.timeline.stages[i], recording.memory[i].during);
  }
  return out.finish();
}

std::string to_chrome_trace(const std::vector<StreamSpan>& spans) {
  TraceWriter out;
  out.event(R"("ph":"M","pid":1,"name":"process_name","args":{{"name":"virtual GPU"}})");
  std::set<int> named;
  Bytes shown;
  for (const StreamSpan& span : spans) {
    if (named.insert(span.stream).second) {
      out.event(R"("ph":"M","pid":1,"tid":{},"name":"thread_name","args":{{"name":"stream {}"}})",
                span.stream + 1, span.stream);
    }
    out.event(
        R"("ph":"X","pid":1,"tid":{},"name":{},"cat":"{}","ts":{:.3f},"dur":{:.3f},"args":{{"module":{},"line":{},"output":{}}})",
        span.stream + 1, json_string(span.place.operation), name_of(span.part), microseconds(span.start),
        microseconds(span.end) - microseconds(span.start), json_string(span.place.module),
        json_string(span.place.line), json_string(span.shapes));
    if (span.stream == 0 && std::exchange(shown, span.allocated) != span.allocated) {
      out.event(R"("ph":"C","pid":1,"name":"GiB","ts":{:.3f},"args":{{"allocated":{:.4f}}})",
                microseconds(span.start), shown / kGiB);
    }
  }
  return out.finish();
}

}  // namespace meshplan
