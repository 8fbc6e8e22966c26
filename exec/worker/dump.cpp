#include "exec/worker/dump.hpp"

#include <bit>

#include "base/files.hpp"
#include "exec/worker/modules/modules.hpp"

namespace meshplan::worker {
namespace {

// The format is the length of a JSON header, that header, and the tensors' bytes.
class Safetensors {
 public:
  void add(const std::string& name, const Tensor& tensor) {
    const bool is_float = tensor.is_floating_point();
    const Tensor host = tensor.to(at::kCPU, is_float ? at::kFloat : at::kLong).contiguous();
    header_ += c10::str(header_.empty() ? "{" : ",", '"', name, R"(":{"dtype":")", is_float ? "F32" : "I64",
                        R"(","shape":)", host.sizes(), R"(,"data_offsets":[)", bytes_.size(), ",",
                        bytes_.size() + host.nbytes(), "]}");
    bytes_.append(static_cast<const char*>(host.const_data_ptr()), host.nbytes());
  }

  [[nodiscard]] std::string finish() const {
    static_assert(std::endian::native == std::endian::little);
    std::string header = header_ + "}";
    // Padding aligns the tensors for their widest type.
    header.resize(ceil_div(std::ssize(header), sizeof(Count)) * sizeof(Count), ' ');
    const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{header.size()});
    return std::string(length.begin(), length.end()) + header + bytes_;
  }

 private:
  std::string header_;
  std::string bytes_;
};

void add_batch(Safetensors& file, const Data& data, const Rank& rank) {
  const Workload& workload = rank.workload;
  const auto* tables = workload.model().find<Tables>();
  std::vector<Tensor> inputs;
  std::vector<Tensor> targets;
  std::vector<Tensor> lookups;
  for (Count micro_batch = 0; micro_batch < workload.micro_batches(); ++micro_batch) {
    const Batch batch = data.batch(0, micro_batch);
    inputs.push_back(rank.indices(batch.inputs));
    targets.push_back(rank.indices(batch.targets));
    if (tables != nullptr) lookups.push_back(rank.indices(data.lookups(0, micro_batch, *tables)));
  }
  const Count samples = workload.recipe.global_batch;
  const bool has_tokens = workload.model().find<Embedding>() != nullptr;
  file.add("inputs", has_tokens ? at::cat(inputs).view({samples, -1}) : features_of(rank, at::cat(inputs)));
  file.add("targets", at::cat(targets).view({samples, -1}));
  if (tables != nullptr) file.add("lookups", at::cat(lookups).view({samples, -1, tables->lookups}));
}

Tensor whole_gradient(const Weight& weight) {
  if (!weight.spec().sparse) return weight.gradient;
  return at::zeros(weight.value.sizes(), weight.value.options())
      .index_copy_(0, weight.touched, weight.gradient);
}

}  // namespace

void dump(const std::string& path, const std::deque<Weight>& weights, const Data& data, const Rank& rank) {
  Safetensors file;
  add_batch(file, data, rank);
  for (const Weight& weight : weights) {
    const bool stacked = weight.spec().group == ParameterGroup::expert;
    Count row = 0;
    for (const Parameter& member : weight.members) {
      const std::string name =
          c10::str(weight.block, ".", member.module, ".", name_of(member.role), stacked ? ".experts" : "");
      file.add(name, weight.value.narrow(stacked ? 1 : 0, row, member.rows));
      if (weight.trainable())
        file.add(name + ".grad", whole_gradient(weight).narrow(stacked ? 1 : 0, row, member.rows));
      row += member.rows;
    }
  }
  write_file(path, file.finish());
}

}  // namespace meshplan::worker
