#include "planner/evidence/trace_events.hpp"

// RapidJSON 1.1 adds to a null pointer when it first checks the room on its stack.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/reader.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

#include <cmath>

#include "base/messages/explain.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

constexpr int kDeepestTrace = 64;
constexpr Count kLongestToken = Count{16} << 20U;
// With 32 bytes each, and room to grow, they stay under 300 MB. A gigabyte of trace has about 2 million.
constexpr std::size_t kMostKeptEvents = std::size_t{4} << 20U;
// This many operations are plenty to calibrate from.
constexpr std::size_t kMostTimed = 100'000;
constexpr std::size_t kMostOperands = 3;

// RapidJSON's stream, which refuses a token that would fill its buffer.
// NOLINTBEGIN(readability-identifier-naming)
struct JsonBytes {
  using Ch = char;

  [[nodiscard]] char Peek() const {
    const std::string_view bytes = source.ahead();
    return bytes.empty() ? '\0' : bytes.front();
  }
  char Take() {
    const char next = Peek();
    if (next != '\0') source.skip(1);
    if (++in_token > kLongestToken) source.refuse(msg::evidence_long_value(Bytes(real(kLongestToken))));
    return next;
  }
  [[nodiscard]] std::size_t Tell() const { return static_cast<std::size_t>(source.position()); }
  static char* PutBegin() { return nullptr; }
  static void Put(char /*byte*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

  ByteSource& source;
  Count in_token = 0;
};
// NOLINTEND(readability-identifier-naming)

struct RawEvent {
  bool is_span = false;
  std::string category;
  std::string name;
  double start = 0;
  double duration = 0;
  double operation = 0;
  double launch = 0;
  double thread = 0;
  double device = 0;
  double elements = 0;
  double ranks = 0;
  std::string collective;
  std::string dtype;
  std::vector<std::vector<double>> shapes;
};

std::optional<Dtype> dtype_named(const std::string& name) {
  const std::string folded = lower_case(name.starts_with("c10::") ? name.substr(name.rfind(':') + 1) : name);
  if (folded == "float") return Dtype::fp32;
  if (folded == "half") return Dtype::fp16;
  return folded == "bfloat16" ? std::optional(Dtype::bf16) : std::nullopt;
}

GpuEvent::Kind kind_of_kernel(std::string_view name) {
  using enum GpuEvent::Kind;
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  if (name.starts_with("nccl") || name.starts_with("rccl")) return communication;
  if (has("flash") || has("fmha") || has("sdpa")) return fused_attention;
  // The loss has a softmax too.
  if ((has("softmax_warp") || has("SoftMax")) && !has("LogSoftMax") && !has("true")) return softmax;
  return has("tf32") || has("tensorop_s1688gemm") ? tf32_product : other;
}

std::optional<Gemm> product_of(const RawEvent& event) {
  const std::optional<Dtype> dtype = dtype_named(event.dtype);
  const std::size_t first = event.name == "aten::addmm" ? 1 : 0;
  const std::size_t dimensions = event.name == "aten::bmm" ? 3 : 2;
  if (!dtype || event.shapes.size() < first + 2) return std::nullopt;
  const std::vector<double>& a = event.shapes[first];
  const std::vector<double>& b = event.shapes[first + 1];
  if (a.size() != dimensions || b.size() != dimensions) return std::nullopt;
  const Gemm gemm{.m = a[dimensions - 2],
                  .n = b.back(),
                  .k = a.back(),
                  .dtype = *dtype,
                  .result = size_of(*dtype),
                  .batch = dimensions == 3 ? a.front() : 1};
  return std::min({gemm.m, gemm.n, gemm.k, gemm.batch}) >= 1 ? std::optional(gemm) : std::nullopt;
}

// NOLINTBEGIN(readability-identifier-naming)
class TraceHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TraceHandler> {
 public:
  explicit TraceHandler(JsonBytes& bytes) : bytes_(bytes) {}

  bool Default() {
    bytes_.in_token = 0;
    return true;
  }
  bool StartObject() {
    open();
    if (depth_ == event_depth_) event_ = {};
    if (depth_ == 3 && section_ == "deviceProperties") ++events.devices;
    return Default();
  }
  bool EndObject(unsigned /*members*/) {
    if (depth_ == event_depth_ && event_.is_span && (depth_ == 2 || section_ == "traceEvents")) keep();
    --depth_;
    return Default();
  }
  bool StartArray() {
    // The oldest traces are a bare list of events.
    if (depth_ == 0) event_depth_ = 2;
    open();
    if (is_in_shape()) event_.shapes.emplace_back();
    return Default();
  }
  bool EndArray(unsigned /*items*/) {
    --depth_;
    return Default();
  }
  bool Key(const char* text, unsigned length, bool /*copy*/) {
    (depth_ == 1 ? section_ : key_).assign(text, length);
    return Default();
  }
  bool String(const char* text, unsigned length, bool /*copy*/) {
    const std::string_view value(text, length);
    const std::string_view key = key_;
    if (depth_ == event_depth_) {
      if (key == "ph") event_.is_span = value == "X";
      if (key == "cat") event_.category = value;
      if (key == "name") event_.name = value;
      if (key == "name" && section_ == "deviceProperties") events.device = value.substr(0, kLongestName);
    } else if (key == "Collective name") {
      event_.collective = value;
    } else if ((key == "dtype" || key == "Input type") && event_.dtype.empty()) {
      event_.dtype = value;
    }
    return Default();
  }
  bool Double(double value) {
    const std::string_view key = key_;
    if (depth_ == event_depth_) {
      if (key == "ts") event_.start = value;
      if (key == "dur") event_.duration = value;
      if (key == "tid") event_.thread = whole<std::uint32_t>(value);
    } else if (depth_ == event_depth_ + 1) {
      if (key == "External id" || key == "external id") event_.operation = value;
      if (key == "correlation") event_.launch = value;
      if (key == "device") event_.device = value;
      if (key == "Group size") event_.ranks = value;
      if (key == "In msg nelems" || key == "Out msg nelems")
        event_.elements = std::max(event_.elements, value);
    } else if (is_in_shape() && !event_.shapes.empty() && event_.shapes.back().size() <= kMostOperands) {
      event_.shapes.back().push_back(value);
    } else if (depth_ == 2 && section_ == "distributedInfo" && key == "rank") {
      events.rank = whole<std::uint32_t>(value);
    }
    return Default();
  }
  bool Int(int value) { return Double(value); }
  bool Uint(unsigned value) { return Double(value); }
  bool Int64(std::int64_t value) { return Double(static_cast<double>(value)); }
  bool Uint64(std::uint64_t value) { return Double(static_cast<double>(value)); }

  TraceEvents events;

 private:
  static constexpr std::size_t kLongestName = 64;

  template <class T>
  static T whole(double value) {
    return value >= 0 && value <= std::numeric_limits<T>::max() ? static_cast<T>(value) : 0;
  }

  [[nodiscard]] bool is_in_shape() const {
    return depth_ == event_depth_ + 3 && key_ == "Input Dims" && event_.shapes.size() <= kMostOperands;
  }

  void open() {
    if (++depth_ > kDeepestTrace) bytes_.source.refuse(msg::evidence_too_deep(kDeepestTrace));
  }

  void keep_collective() {
    static const std::map<std::string, Collective> kCollectives{
        {"allreduce", Collective::all_reduce},
        {"_allgather_base", Collective::all_gather},
        {"_reduce_scatter_base", Collective::reduce_scatter}};
    const auto found = kCollectives.find(event_.collective);
    const std::optional<Dtype> dtype = dtype_named(event_.dtype);
    const Count ranks = whole<std::uint16_t>(event_.ranks);
    if (found == kCollectives.end() || !dtype || ranks < 2 || events.collectives.size() >= kMostTimed) return;
    events.collectives.push_back(
        {GroupCall{found->second, event_.elements * size_of(*dtype), ranks}, event_.duration * kMicrosecond});
  }

  void keep_product() {
    events.has_batched_products |= event_.name == "aten::bmm";
    const std::optional<Gemm> product = product_of(event_);
    if (!product || products_.size() >= kMostTimed) return;
    const auto operation = whole<std::uint32_t>(event_.operation);
    events.products.emplace(operation, *product);
    products_[{event_.thread, event_.start}] = {event_.start + event_.duration, operation};
  }

  // A launch belongs to the product that its thread was in.
  void keep_launch() {
    const auto after = products_.upper_bound({event_.thread, event_.start});
    if (after == products_.begin() || events.launches.size() >= kMostTimed) return;
    const auto& [begun, ended] = *std::prev(after);
    if (begun.first == event_.thread && event_.start < ended.first)
      events.launches.emplace(whole<std::uint32_t>(event_.launch), ended.second);
  }

  void keep() {
    // A double holds the microseconds of any clock up to here.
    constexpr double kLatest = 1e18;
    if (!(event_.duration >= 0 && std::abs(event_.start) + event_.duration < kLatest)) return;
    // Seconds since 1970 would lose a kernel's nanoseconds.
    if (!origin_) origin_ = event_.start;
    const Seconds start = (event_.start - *origin_) * kMicrosecond;
    const Interval when{start, start + event_.duration * kMicrosecond};
    const std::string& name = event_.name;
    constexpr auto kOnGpu = names("kernel", "gpu_memcpy", "gpu_memset", "Kernel", "Memcpy", "Memset");
    if (std::ranges::count(kOnGpu, event_.category) > 0) {
      events.gpu.push_back({when, whole<std::uint32_t>(event_.operation), whole<std::uint32_t>(event_.launch),
                            whole<std::uint8_t>(event_.device), kind_of_kernel(name)});
      keep_collective();
    } else if (event_.category == "cuda_runtime" || event_.category == "cuda_driver") {
      keep_launch();
    } else if (name.starts_with("ProfilerStep#") && event_.category != "gpu_user_annotation") {
      events.steps.push_back(when);
    } else if (name.starts_with("enumerate(DataLoader)") && event_.category != "gpu_user_annotation") {
      events.loading.push_back(when);
    } else if (name == "aten::mm" || name == "aten::addmm" || name == "aten::bmm") {
      keep_product();
    }
    if (events.gpu.size() + events.steps.size() + events.loading.size() >= kMostKeptEvents)
      bytes_.source.refuse(msg::evidence_many_events(kMostKeptEvents));
  }

  JsonBytes& bytes_;
  int depth_ = 0;
  int event_depth_ = 3;
  std::string section_;
  std::string key_;
  RawEvent event_;
  std::optional<double> origin_;
  // From a product's thread and start to its end and id.
  std::map<std::pair<double, double>, std::pair<double, std::uint32_t>> products_;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

TraceEvents read_trace_events(ByteSource& source) {
  source.skip(std::min(source.ahead().size(), source.ahead().find_first_of("{[")));
  JsonBytes bytes{source};
  TraceHandler handler(bytes);
  constexpr unsigned kFlags = rapidjson::kParseNanAndInfFlag | rapidjson::kParseTrailingCommasFlag |
                              rapidjson::kParseStopWhenDoneFlag;
  if (rapidjson::Reader().Parse<kFlags>(bytes, handler).IsError()) source.mark_cut_short();
  return std::move(handler.events);
}

}  // namespace meshplan
