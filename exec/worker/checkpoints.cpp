#include "exec/worker/checkpoints.hpp"

#include <ATen/ops/from_blob.h>

#include <torch/csrc/distributed/c10d/Store.hpp>

#include "base/files.hpp"
#include "base/text.hpp"

namespace meshplan::worker {
namespace {

namespace fs = std::filesystem;

// The one before the newest stays, in case the disk damages that.
constexpr std::size_t kCheckpointsKept = 2;
constexpr const char* kPartial = ".partial";

// A tensor's name is such as "3.q.matrix/exp_avg/0", and then "@128,0" for the row and the column of its
// corner.
std::string matrix_name(const Rectangle& place, StateKind kind) {
  return c10::str(place.parameter, "/", name_of(kind), "/", place.expert);
}

struct SavedPiece {
  const SafetensorsFile* file;
  std::string name;
  Count row;
  Count column;
};

// Returns how many elements the two have in common.
Count copy_overlap(const SavedPiece& saved, const Rectangle& place, const Tensor& to) {
  const std::vector<Count>& shape = saved.file->entries().at(saved.name).shape;
  const Count row = std::max(saved.row, place.row);
  const Count column = std::max(saved.column, place.column);
  const Count rows = std::min(saved.row + shape.at(0), place.row + place.rows) - row;
  const Count columns = std::min(saved.column + shape.at(1), place.column + place.columns) - column;
  if (rows <= 0 || columns <= 0) return 0;
  to.narrow(0, row - place.row, rows)
      .narrow(1, column - place.column, columns)
      .copy_(saved.file->read(saved.name)
                 .narrow(0, row - saved.row, rows)
                 .narrow(1, column - saved.column, columns));
  return rows * columns;
}

Bytes bytes_in(const Manifest& manifest) {
  Bytes size;
  for (const CheckpointFile& file : manifest.files) size += Bytes(real(file.bytes));
  return size;
}

}  // namespace

Checkpoints::Checkpoints(const Rank& rank, const StorePtr& store, State& state)
    : rank_(rank),
      plan_(rank.request.checkpoints),
      index_(rank.groups[Axis::world].index()),
      store_(store && !plan_.folder.empty() ? store->clone().release() : nullptr),
      state_(state) {}

void Checkpoints::load() {
  const Instant start = std::chrono::steady_clock::now();
  const fs::path folder = checkpoint_folder(plan_.folder, plan_.resumed_from);
  const Manifest manifest = read_manifest(folder);
  std::deque<SafetensorsFile> files;
  std::map<std::string, std::vector<SavedPiece>> pieces;
  for (const CheckpointFile& file : manifest.files) {
    for (const auto& [name, entry] : files.emplace_back(folder, file).entries()) {
      const std::vector<std::string> corner = split(name.substr(name.find('@') + 1), ',');
      pieces[name.substr(0, name.find('@'))].push_back(
          {&files.back(), name, std::stoll(corner.at(0)), std::stoll(corner.at(1))});
    }
  }
  for (const HeldState& held : state_.held()) {
    for (const StateKind kind : all_of<StateKind>()) {
      const std::string name = matrix_name(held.place, kind);
      Count copied = 0;
      for (const SavedPiece& saved : pieces[name])
        copied += copy_overlap(saved, held.place, held.tensors[kind]);
      if (copied != held.tensors[kind].numel())
        throw std::runtime_error(folder.string() + " is damaged: it lacks a part of " + name);
      rank_.watchdog.tick(false);
    }
  }
  rank_.watchdog.tick(true);
  state_.resume(plan_.resumed_from);
  if (index_ == 0)
    rank_.watchdog.report({.kind = Event::Kind::resumed, .checkpoint = {bytes_in(manifest), since(start)}});
}

void Checkpoints::save(Count step) {
  const Instant start = std::chrono::steady_clock::now();
  finish();
  rank_.watchdog.tick(false);
  NamedTensors tensors;
  for (const HeldState& held : state_.held()) {
    for (const StateKind kind : all_of<StateKind>()) {
      if (!held.saves) break;
      const Tensor& view = held.tensors[kind];
      // The copy is not among the rank's own tensors, whose peak is measured.
      Tensor tensor = view;
      if (plan_.is_async) {
        const auto room = std::make_shared<std::vector<char>>(view.nbytes());
        tensor = at::from_blob(
                     room->data(), view.sizes(), [room](void* /*data*/) {}, view.options().device(at::kCPU))
                     .copy_(view);
      }
      tensors.emplace_back(
          c10::str(matrix_name(held.place, kind), "@", held.place.row, ",", held.place.column), tensor);
    }
  }
  const Seconds copying = since(start);
  const auto work = [this, step, copying, own = std::move(tensors)] {
    const Instant begun = std::chrono::steady_clock::now();
    const Bytes size = write(step, own);
    const Seconds time = since(begun);
    if (index_ == 0)
      rank_.watchdog.report(
          {.kind = Event::Kind::saved, .checkpoint = {size, time, plan_.is_async ? copying : time}});
  };
  writing_ = std::async(plan_.is_async ? std::launch::async : std::launch::deferred, work);
  if (!plan_.is_async) finish();
}

void Checkpoints::finish() {
  if (writing_.valid()) writing_.get();
}

Bytes Checkpoints::write(Count step, const NamedTensors& tensors) const {
  const fs::path partial = checkpoint_folder(plan_.folder, step).concat(kPartial);
  fs::create_directories(partial);
  const CheckpointFile own = write_safetensors(partial / c10::str("rank-", index_, ".safetensors"), tensors,
                                               [&] { rank_.watchdog.tick(); });
  const auto key = [&](Count rank) { return c10::str("saved/", step, "/", rank); };
  if (!plan_.is_async) rank_.watchdog.tick(true);
  if (index_ != 0) {
    store_->set(key(index_), c10::str(own.name, " ", own.bytes, " ", own.header));
    return {};
  }
  Manifest manifest = manifest_of(rank_.workload, rank_.request.seed);
  manifest.step = step;
  manifest.files = {own};
  for (Count other = 1; other < rank_.workload.gpus; ++other) {
    const std::vector<std::string> words = split(store_->get_to_str(key(other)), ' ');
    store_->deleteKey(key(other));
    manifest.files.push_back({words.at(0), std::stoll(words.at(1)), words.at(2)});
    if (!fs::exists(partial / words.at(0)))
      throw std::runtime_error(c10::str("rank ", other, " saved to another ", plan_.folder,
                                        "; every node has to see the same folder"));
  }
  commit(partial, manifest);
  return bytes_in(manifest);
}

void Checkpoints::commit(const fs::path& partial, const Manifest& manifest) const {
  // An attempt with more ranks may have left files here.
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(partial), {})) {
    if (std::ranges::count(manifest.files, file.filename().string(), &CheckpointFile::name) == 0)
      fs::remove(file);
  }
  write_file(partial / "manifest.json", to_json(manifest));
  sync_to_disk(partial / "manifest.json");
  sync_to_disk(partial);
  fs::rename(partial, checkpoint_folder(plan_.folder, manifest.step));
  sync_to_disk(plan_.folder);
  // An old one stops counting before any of it goes.
  const std::vector<Count> steps = checkpoint_steps(plan_.folder);
  for (std::size_t i = 0; i + kCheckpointsKept < steps.size(); ++i) {
    const fs::path old = checkpoint_folder(plan_.folder, steps[i]);
    fs::rename(old, fs::path(old).concat(kPartial));
  }
  // Other ranks may have begun a later one.
  for (const fs::path& path : std::vector<fs::path>(fs::directory_iterator(plan_.folder), {})) {
    if (path.extension() == kPartial && path.filename().string().starts_with("step-") &&
        path.filename() < partial.filename())
      fs::remove_all(path);
  }
}

}  // namespace meshplan::worker
