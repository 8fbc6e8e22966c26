// The logs of trainers, NCCL, Slurm and nvidia-smi, a line at a time.
#include <re2/re2.h>
#include <re2/set.h>

#include <chrono>
#include <cmath>
#include <deque>

#include "base/messages/explain.hpp"
#include "base/text.hpp"
#include "planner/evidence/log_lines.hpp"
#include "planner/evidence/readers.hpp"

namespace meshplan {
namespace {

constexpr std::size_t kLongestLine = 1U << 16U;
constexpr std::size_t kMostBars = 64;
constexpr std::size_t kMostStepTimes = 1U << 20U;
// A frame this many lines before an error is the one that failed, or calls it directly.
constexpr Count kNearFrames = 12;
// A bar counts whole seconds, so over less than this its own rate is the better figure.
constexpr Seconds kShortestBar = 20 * kSecond;
// Trainer rounds its steps a second to three places.
constexpr double kRateRounding = 0.0005;

struct StepMark {
  double step = 0;
  Seconds time;
};

struct Bar {
  StepMark first;
  StepMark last;
  Seconds smoothed;
};

// The groups of a pattern.
struct Match {
  std::array<std::string, 9> groups;

  [[nodiscard]] double number(std::size_t group) const { return parse_number(groups.at(group)).value_or(0); }
};

class LogReader {
 public:
  LogReader(std::string name, JobEvidence& evidence) : name_(std::move(name)), evidence_(evidence) {}

  void add(const std::string& line, Count number);
  bool finish();

 private:
  struct Rule {
    std::string pattern;
    std::function<void(LogReader&, const Match&)> apply;
  };
  struct Patterns {
    Patterns();
    std::vector<Rule> rules;
    std::deque<RE2> each;
    RE2::Set any{RE2::Options(RE2::Latin1), RE2::UNANCHORED};
  };

  static std::vector<Rule> step_rules();
  static std::vector<Rule> fault_rules();
  static std::vector<Rule> job_rules();

  [[nodiscard]] Origin here() const { return {name_, static_cast<int>(number_)}; }
  void add_step(StepSource source, Seconds time);
  void add_stamped(const Match& match);
  void add_bar(const Match& match);
  void add_failure();
  void print(std::string_view key, std::string text) {
    evidence_.printed_job.set(key, scalar(std::move(text), here()));
  }

  std::string name_;
  JobEvidence& evidence_;
  const std::string* line_ = nullptr;
  Count number_ = 0;
  bool is_log_ = false;
  bool counts_batches_ = false;
  std::optional<GpuTable> table_;
  std::deque<std::pair<Count, std::string>> frames_;
  std::optional<double> first_iteration_;
  std::optional<StepMark> stamped_;
  std::map<double, Bar> bars_;  // Their keys are their totals.
  double planned_steps_ = 0;
  Seconds runtime_;
  double steps_a_second_ = 0;
};

void raise_to(std::optional<Bytes>& peak, Bytes figure) { peak = std::max(peak.value_or(figure), figure); }

std::vector<LogReader::Rule> LogReader::step_rules() {
  const std::string stamp = R"((\d{4})-(\d\d)-(\d\d) (\d\d):(\d\d):(\d\d),(\d{3}).*)";
  return {
      // Megatron's first interval holds the warm-up.
      {R"(iteration +(\d+)/ *\d+ \|.*elapsed time per iteration \((m?s)\): ([\d.]+))",
       [](LogReader& log, const Match& match) {
         if (!log.first_iteration_) log.first_iteration_ = match.number(0);
         if (match.number(0) != log.first_iteration_)
           log.add_step(StepSource::reported,
                        match.number(2) * (match.groups[1] == "s" ? kSecond : kMillisecond));
       }},
      {R"(train_step_timing in s[:=] ?([\d.]+))",
       [](LogReader& log, const Match& match) {
         log.add_step(StepSource::reported, match.number(0) * kSecond);
       }},
      {stamp + R"(/global_step=(\d+), RunningAvg)", &LogReader::add_stamped},
      {stamp + R"(step: +(\d+) +loss:)", &LogReader::add_stamped},
      // Trainer's bar has no title, and every other bar of its libraries has.
      {R"(^(?:\[[^\]]*\]|[^A-Za-z\[])*?\d+%\|[^|]*\| *(\d+)/(\d+) \[(?:(\d+):)?(\d+):(\d+)<[^,]*, *([\d.]+)(it/s|s/it))",
       &LogReader::add_bar},
      {R"(Epoch \d+/?\d*: +\d+%\|)", [](LogReader& log, const Match&) { log.counts_batches_ = true; }},
      {R"(Total optimization steps = ([\d,]+))",
       [](LogReader& log, const Match& match) { log.planned_steps_ = match.number(0); }},
      {R"(train_runtime['"]: '?([\d.e+]+))",
       [](LogReader& log, const Match& match) { log.runtime_ = match.number(0) * kSecond; }},
      {R"(train_steps_per_second['"]?(?::| +=) +'?([\d.e+-]+))",
       [](LogReader& log, const Match& match) { log.steps_a_second_ = match.number(0); }},
      {R"('train_speed\((iter/s|s/it)\)': '?([\d.]+))",
       [](LogReader& log, const Match& match) {
         log.add_step(StepSource::whole_run,
                      Seconds(match.groups[0] == "s/it" ? match.number(1) : 1 / match.number(1)));
       }},
      // These show only that the file is a log.
      {R"("log_history"|\{'loss': |NCCL INFO|\[titan\])", [](LogReader&, const Match&) {}}};
}

std::vector<LogReader::Rule> LogReader::fault_rules() {
  const auto first = [](std::optional<Origin> JobEvidence::* sign) {
    return [sign](LogReader& log, const Match&) {
      if (!(log.evidence_.*sign)) log.evidence_.*sign = log.here();
    };
  };
  return {
      {R"((?:CUDA|HIP) (?:error: )?out of memory|CUBLAS_STATUS_ALLOC_FAILED)",
       [](LogReader& log, const Match&) { log.add_failure(); }},
      {R"(oom[-_]kill event|Out of memory: Kill|OOMKilled|DefaultCPUAllocator: (?:can't allocate|not enough) memory)",
       first(&JobEvidence::host_oom)},
      {R"(exitcode *: -9|return code = -9|Signal 9 \(SIGKILL\)|Signals.SIGKILL|\d Killed  |^Killed$)",
       first(&JobEvidence::sigkill)},
      {"CANCELLED AT .* DUE TO TIME LIMIT", first(&JobEvidence::time_limit)},
      {"NCCL INFO Using network Socket", first(&JobEvidence::only_sockets)},
      {"NCCL INFO .* via NET/Socket", first(&JobEvidence::sockets)},
      {R"([1-9]\d* (?:CUDA memory allocation retries|pytorch allocator cache flushes))",
       first(&JobEvidence::allocator_retries)},
      {"Flash attention kernel not used because|not compiled with flash attention",
       first(&JobEvidence::attention_fallback)},
      {R"(MaxMemAllocated=([\d.]+)GB)",
       [](LogReader& log, const Match& match) {
         raise_to(log.evidence_.peak_allocated, match.number(0) * kGiB);
       }},
      {R"(memory \(MB\) .*max allocated: ([\d.]+).*max reserved: ([\d.]+))",
       [](LogReader& log, const Match& match) {
         raise_to(log.evidence_.peak_allocated, match.number(0) * kMiB);
         raise_to(log.evidence_.peak_reserved, match.number(1) * kMiB);
       }},
      {R"(loss: .* memory: +([\d.]+)GiB)",
       [](LogReader& log, const Match& match) {
         raise_to(log.evidence_.peak_reserved, match.number(0) * kGiB);
       }},
      {R"((?:^|, )(?:utilization\.gpu \[%\]|clocks\.current\.sm \[MHz\]|clocks_\w+_reasons\.\w+)(?:,|$))",
       [](LogReader& log, const Match&) { log.table_.emplace(*log.line_); }}};
}

std::vector<LogReader::Rule> LogReader::job_rules() {
  std::vector<Rule> rules{
      {R"(CUDA capacity: ([\w -]{1,40}) with)",
       [](LogReader& log, const Match& match) { log.evidence_.device = match.groups[0]; }},
      {R"(INFO - Building ([a-z][a-z\d]{1,15}) ([\d.]{1,6})B$)",
       [](LogReader& log, const Match& match) {
         log.print("model", match.groups[0] + "-" + match.groups[1] + "b");
       }},
      {R"(device mesh with parallelism: pp=(\d+), dp_replicate=(\d+), dp_shard=(\d+), cp=(\d+), tp=(\d+))",
       [](LogReader& log, const Match& match) {
         double gpus = 1;
         for (std::size_t axis = 0; !match.groups.at(axis).empty(); ++axis) gpus *= match.number(axis);
         log.print("cluster.gpus", std::to_string(gpus));
         log.print("training.framework", "torchtitan");
         const char* sharded = match.number(1) == 1 ? "fsdp" : "hsdp";
         log.print("layout.strategy", match.number(2) == 1 ? "ddp" : sharded);
         log.print("layout.pp", match.groups[0]);
         log.print("layout.cp", match.groups[3]);
         log.print("layout.tp", match.groups[4]);
       }},
      {R"(Applied (full|selective) activation checkpointing)",
       [](LogReader& log, const Match& match) { log.print("layout.recompute", match.groups[0]); }},
      {R"(  fp16 \.+ True)",
       [](LogReader& log, const Match&) { log.print("training.precision", "fp16-mixed"); }},
      {R"(  micro_batch_size \.+ \d)",
       [](LogReader& log, const Match&) { log.print("training.framework", "megatron"); }}};
  const std::vector<std::pair<std::string, std::string>> counts{
      {"layout.micro_batch",
       R"(Instantaneous batch size per device =|initialized with local batch size|  micro_batch_size \.+)"},
      {"training.global_batch",
       R"(Total train batch size \(.*\) =|\d, global batch size|  global_batch_size \.+)"},
      {"training.seq_len", R"(\d, sequence length|  seq_length \.+)"},
      {"layout.tp", R"(  tensor_model_parallel_size \.+)"},
      {"layout.pp", R"(  pipeline_model_parallel_size \.+)"},
      {"cluster.gpus", R"(  world_size \.+)"}};
  for (const auto& count : counts) {
    rules.push_back(
        {"(?:" + count.second + R"() (\d+(?:,\d{3})*))",
         [key = count.first](LogReader& log, const Match& match) { log.print(key, match.groups[0]); }});
  }
  return rules;
}

LogReader::Patterns::Patterns() {
  for (const auto some : {step_rules, fault_rules, job_rules})
    std::ranges::move(some(), std::back_inserter(rules));
  for (const Rule& rule : rules) {
    each.emplace_back(rule.pattern, RE2::Latin1);
    any.Add(rule.pattern, nullptr);
  }
  any.Compile();
}

void LogReader::add_step(StepSource source, Seconds time) {
  std::vector<Seconds>& times = evidence_.step_times[source];
  if (time > Seconds() && std::isfinite(time.value()) && times.size() < kMostStepTimes) times.push_back(time);
}

// Other ranks repeat a step, and the first to print it counts.
void LogReader::add_stamped(const Match& match) {
  const auto field = [&](std::size_t group) { return static_cast<int>(match.number(group)); };
  const std::chrono::sys_days date = std::chrono::year(field(0)) / field(1) / field(2);
  const StepMark mark{match.number(7), real(date.time_since_epoch().count()) * kDay + field(3) * kHour +
                                           field(4) * kMinute + field(5) * kSecond + field(6) * kMillisecond};
  if (stamped_ && mark.step == stamped_->step) return;
  if (stamped_ && mark.step > stamped_->step)
    add_step(StepSource::timestamps, (mark.time - stamped_->time) / (mark.step - stamped_->step));
  stamped_ = mark;
}

void LogReader::add_bar(const Match& match) {
  const StepMark mark{match.number(0),
                      match.number(2) * kHour + match.number(3) * kMinute + match.number(4) * kSecond};
  if (mark.step == 0 || (bars_.size() == kMostBars && !bars_.contains(match.number(1)))) return;
  Bar& bar = bars_.try_emplace(match.number(1), Bar{mark}).first->second;
  bar.last = mark;
  bar.smoothed = Seconds(match.groups[6] == "s/it" ? match.number(5) : 1 / match.number(5));
}

void LogReader::add_failure() {
  if (evidence_.failure &&
      (evidence_.failure->capacity > Bytes() || line_->find(" total capac") == std::string::npos))
    return;
  FailedAllocation& failure = evidence_.failure.emplace(failed_allocation(*line_));
  failure.origin = here();
  for (const auto& [number, frame] : frames_) {
    if (number >= number_ - kNearFrames) failure.code = failing_code(frame).value_or(failure.code);
  }
}

void LogReader::add(const std::string& line, Count number) {
  static const Patterns kPatterns;
  line_ = &line;
  number_ = number;
  if (table_) table_->add_row(line, evidence_);
  std::vector<int> matching;
  kPatterns.any.Match(line, &matching);
  for (const int rule : matching) {
    const RE2& pattern = kPatterns.each[rule];
    Match match;
    std::array<re2::StringPiece, match.groups.size() + 1> pieces;
    if (const int groups = pattern.NumberOfCapturingGroups(); groups > 0)
      pattern.Match(line, 0, line.size(), RE2::UNANCHORED, pieces.data(), groups + 1);
    for (std::size_t i = 0; i < match.groups.size(); ++i) match.groups[i] = std::string(pieces[i + 1]);
    kPatterns.rules[rule].apply(*this, match);
    is_log_ = true;
  }
  frames_.emplace_back(number, line);
  if (std::ssize(frames_) > kNearFrames) frames_.pop_front();
}

bool LogReader::finish() {
  // An evaluation has a bar too, which ends sooner.
  auto bar = bars_.find(planned_steps_);
  if (bar == bars_.end() && planned_steps_ == 0)
    bar = std::ranges::max_element(bars_, {}, [](const auto& each) { return each.second.last.time.value(); });
  if (bar != bars_.end()) {
    const auto& [first, last, smoothed] = bar->second;
    const bool is_long = last.time - first.time >= kShortestBar && last.step > first.step;
    add_step(StepSource::progress_bar,
             is_long ? (last.time - first.time) / (last.step - first.step) : smoothed);
  }
  if (steps_a_second_ > 0) {
    const bool ran_whole = std::abs(planned_steps_ / runtime_.value() - steps_a_second_) <= kRateRounding;
    add_step(StepSource::whole_run, ran_whole ? runtime_ / planned_steps_ : kSecond / steps_a_second_);
  }
  if (counts_batches_ && !evidence_.step())
    evidence_.notes.push_back(msg::evidence_bar_counts_batches(name_));
  evidence_.would_show_oom |= is_log_ && !table_;
  return is_log_;
}

// Without its zero bytes, the ASCII of a log that PowerShell saved as UTF-16 is the same.
void remove_codes(std::string& line) {
  static const RE2 kCodes(R"(\x1b\[[0-9;?]*[A-Za-z]|\x00|^\xEF\xBB\xBF|^\xFF\xFE)", RE2::Latin1);
  if (line.find('\x1b') != std::string::npos || line.find('\0') != std::string::npos ||
      line.starts_with('\xEF'))
    RE2::GlobalReplace(&line, kCodes, "");
  // A log that was copied from a web page has these.
  static const RE2 kNoBreakSpace(R"(\xC2\xA0)", RE2::Latin1);
  if (line.find('\xA0') != std::string::npos) RE2::GlobalReplace(&line, kNoBreakSpace, " ");
}

}  // namespace

bool read_log(ByteSource& source, JobEvidence& evidence) {
  // Weights and other binary files are not worth reading through.
  if (source.ahead().find(std::string_view("\0\0\0", 3)) != std::string_view::npos) return false;
  LogReader reader(source.name(), evidence);
  std::string line;
  Count number = 1;
  const auto end_line = [&] {
    remove_codes(line);
    if (!line.empty()) reader.add(line, number);
    line.clear();
  };
  for (std::string_view bytes = source.ahead(); !bytes.empty(); bytes = source.ahead()) {
    const auto* end = std::ranges::find_if(bytes, [](char c) { return c == '\n' || c == '\r'; });
    const auto length = static_cast<std::size_t>(end - bytes.begin());
    line.append(bytes.substr(0, std::min(length, kLongestLine - line.size())));
    source.skip(std::min(length + 1, bytes.size()));
    if (end == bytes.end()) continue;
    end_line();
    number += *end == '\n' ? 1 : 0;
  }
  end_line();
  return reader.finish();
}

}  // namespace meshplan
