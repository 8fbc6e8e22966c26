#include "exec/dry_run/check_export.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/messages/export.hpp"
#include "planner/export/data_set.hpp"
#include "planner/job/job_edit.hpp"

namespace meshplan {

Conformance check_export(const Export& exported, ExportRequest request, DryRunOptions options,
                         const Progress& progress) {
  const Scratch scratch;
  Export files = exported;
  const bool has_launcher = exported.targets.size() > (exported.trainer.empty() ? 0 : 1);
  if (!exported.has_data || has_launcher) {
    if (!exported.has_data) {
      request.data = scratch.file("rows.jsonl");
      request.reward = "format";
      write_file(request.data, made_up_rows(exported.job.recipe, options.steps));
    }
    request.folder = scratch.path() / "launch";
    request.targets = {exported.trainer.empty() ? "torchrun" : exported.trainer};
    files = render_export(exported.job, request);
    write_export(files, false);
  }
  if (!files.has_program)
    throw InputError({"--check"}, {.reason = msg::check_needs_trainer, .hint = msg::check_give_script});
  const auto script = std::ranges::find(files.files, "launch.sh",
                                        [](const LaunchFile& file) { return file.path.filename(); });
  // The dry run is the first rank, and meets no other.
  options.command = {"env",  "NODE_RANK=0",        "MASTER_ADDR=127.0.0.1", "MESHPLAN_RESUME=no",
                     "bash", script->path.string()};
  Value cluster{.kind = Value::Kind::map};
  if (const Value* section = exported.job.document.find("cluster")) cluster.set("cluster", *section);
  apply_edits(cluster, {{"cluster.gpus", exported.job.cluster->gpus}});
  return conformance(exported, dry_run(cluster, exported.job.catalogue, options, progress));
}

}  // namespace meshplan
