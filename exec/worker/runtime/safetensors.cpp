#include "exec/worker/runtime/safetensors.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <bit>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <nlohmann/json.hpp>

#include "exec/worker/runtime/data.hpp"

namespace meshplan::worker {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr auto kDtypeNames = std::to_array<std::pair<at::ScalarType, std::string_view>>(
    {{at::kFloat, "F32"}, {at::kBFloat16, "BF16"}, {at::kLong, "I64"}});

// Every checksum has 16 digits, so the header's length is known before the tensors have been seen.
std::string checksum_of(std::string_view bytes) {
  // Four sums that do not wait for each other take a quarter of the time of one.
  std::array<std::uint64_t, 4> sums{};
  std::array<std::uint64_t, 4> words{};
  for (; bytes.size() >= sizeof(words); bytes.remove_prefix(sizeof(words))) {
    std::memcpy(words.data(), bytes.data(), sizeof(words));
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = mix(sums[i], words[i]);
  }
  std::ostringstream digits;
  digits << std::hex << std::setfill('0') << std::setw(2 * sizeof(std::uint64_t))
         << std::accumulate(sums.begin(), sums.end(), hash_of(bytes), mix);
  return digits.str();
}

std::string_view bytes_of(const Tensor& host) {
  return {static_cast<const char*>(host.const_data_ptr()), host.nbytes()};
}

std::string padded(const nlohmann::json& header) {
  // Padding aligns the tensors for their widest type.
  std::string text = header.dump();
  text.resize(ceil_div(std::ssize(text), sizeof(Count)) * sizeof(Count), ' ');
  return text;
}

[[noreturn]] void throw_unwritten(const std::filesystem::path& path) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

[[noreturn]] void throw_damaged(const std::filesystem::path& path, const std::string& what) {
  throw std::runtime_error(
      path.string() + " is damaged: " + what +
      " does not have its checksum. Move that checkpoint's folder away to go on from the one before");
}

}  // namespace

void sync_to_disk(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // A pipe or a terminal has nothing to keep.
  if (descriptor < 0 || (::fsync(descriptor) != 0 && errno != EINVAL) || ::close(descriptor) != 0)
    throw_unwritten(path);
}

CheckpointFile write_safetensors(const std::filesystem::path& path, const NamedTensors& tensors,
                                 const std::function<void()>& tick) {
  nlohmann::json header = nlohmann::json::object();
  std::size_t size = 0;
  for (const auto& [name, tensor] : tensors) {
    const auto* dtype =
        std::ranges::find(kDtypeNames, tensor.scalar_type(), [](const auto& row) { return row.first; });
    header[name] = {{"dtype", dtype->second},
                    {"shape", tensor.sizes().vec()},
                    {"data_offsets", {size, size + tensor.nbytes()}}};
    header["__metadata__"][name] = checksum_of("");
    size += tensor.nbytes();
  }
  const std::uint64_t length = padded(header).size();
  std::ofstream file(path, std::ios::binary);
  file.seekp(static_cast<std::streamoff>(sizeof(length) + length));
  for (const auto& [name, tensor] : tensors) {
    const Tensor host = tensor.cpu().contiguous();
    if (!(file << bytes_of(host))) throw_unwritten(path);
    header["__metadata__"][name] = checksum_of(bytes_of(host));
    tick();
  }
  file.seekp(0).write(reinterpret_cast<const char*>(&length), sizeof(length)) << padded(header);
  file.close();
  if (!file) throw_unwritten(path);
  sync_to_disk(path);
  return {path.filename().string(), static_cast<Count>(sizeof(length) + length + size),
          checksum_of(padded(header))};
}

SafetensorsFile::SafetensorsFile(const std::filesystem::path& folder, const CheckpointFile& file)
    : path_(folder / file.name) {
  std::ifstream in(path_, std::ios::binary);
  std::uint64_t length = 0;
  in.read(reinterpret_cast<char*>(&length), sizeof(length));
  std::string text(std::min(length, static_cast<std::uint64_t>(file.bytes)), ' ');
  if (!in.read(text.data(), std::ssize(text)) || checksum_of(text) != file.header)
    throw_damaged(path_, "its header");
  const nlohmann::json header = nlohmann::json::parse(text);
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__") continue;
    const auto* dtype = std::ranges::find(kDtypeNames, entry.at("dtype").get<std::string>(),
                                          [](const auto& row) { return row.second; });
    if (dtype == kDtypeNames.end()) throw_damaged(path_, name);
    entries_[name] = {
        dtype->first, entry.at("shape"),
        static_cast<Count>(sizeof(length) + length) + entry.at("data_offsets").at(0).get<Count>(),
        header.at("__metadata__").at(name)};
  }
}

Tensor SafetensorsFile::read(const std::string& name) const {
  const Entry& entry = entries_.at(name);
  Tensor tensor = at::empty(entry.shape, entry.dtype);
  std::ifstream in(path_, std::ios::binary);
  in.seekg(entry.start)
      .read(static_cast<char*>(tensor.data_ptr()), static_cast<std::streamsize>(tensor.nbytes()));
  if (!in || checksum_of(bytes_of(tensor)) != entry.checksum) throw_damaged(path_, name);
  return tensor;
}

}  // namespace meshplan::worker
