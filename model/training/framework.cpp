#include "model/training/framework.hpp"

#include "base/documents/fields.hpp"
#include "base/documents/profile_registry.hpp"
#include "model/profiles.hpp"

namespace meshplan {
namespace {

ProfileRegistry frameworks() { return {model_profiles(), "frameworks"}; }

DataParallel read_data_parallel(const Value& name) {
  const Profile profile = ProfileRegistry(model_profiles(), "data_parallel").get(name);
  const Fields fields(profile.document,
                      {"master", "gradients", "reduce_dtype", "fp16_reduce_dtype", "overlap", "bucket",
                       "bucket_per_rank", "staging", "upcast", "live", "prefetch", "flattens", "placeholders",
                       "loading", "root_unit", "copies_out", "hook_us"});
  const auto elements = [&](std::string_view key) {
    return fields.maybe_count(key, kNotNegative).value_or(0);
  };
  const auto reduce_dtype = fields.choice<ReduceDtype>("reduce_dtype");
  return {.name = profile.name,
          .master = fields.choice<MasterWeights>("master"),
          .gradients = fields.choice<GradientStore>("gradients"),
          .reduce_dtype = reduce_dtype,
          .fp16_reduce_dtype = fields.maybe_choice<ReduceDtype>("fp16_reduce_dtype").value_or(reduce_dtype),
          .overlap = fields.flag("overlap"),
          .bucket = elements("bucket"),
          .bucket_per_rank = elements("bucket_per_rank"),
          .staging = elements("staging"),
          .upcast = elements("upcast"),
          .live = elements("live"),
          .prefetch = elements("prefetch"),
          .flattens = fields.maybe_flag("flattens").value_or(false),
          .placeholders = fields.maybe_flag("placeholders").value_or(false),
          .loading = fields.maybe_choice<Loading>("loading").value_or(Loading::shards),
          .root_unit = fields.maybe_flag("root_unit").value_or(false),
          .copies_out = fields.maybe_flag("copies_out").value_or(false),
          .hook = fields.number("hook_us", kNotNegative) * kMicrosecond};
}

StrategySupport read_support(const Value& value) {
  const Fields fields(value, {"uses", "stand_in", "with", "offload"});
  StrategySupport support{
      .runs = fields.has("uses"),
      .data_parallel = read_data_parallel(fields.at(fields.has("uses") ? "uses" : "stand_in")),
      .with = fields.choices<Parallelism>("with"),
      .offload = fields.choices<Offload>("offload")};
  support.offload[Offload::none] = true;
  return support;
}

void read_mechanisms(const Fields& fields, Framework& framework) {
  framework.packs_projections = fields.flag("packs_projections");
  framework.scatters_messages = fields.maybe_flag("scatters_messages").value_or(false);
  framework.peft = fields.maybe_flag("peft").value_or(false);
  framework.skips_dropout = fields.maybe_flag("skips_dropout").value_or(false);
  framework.tensor_parallel = fields.choice<TensorParallelKind>("tensor_parallel");
  framework.plain_loss_kernel = fields.choice<LossKernel>("plain_loss_kernel");
  framework.fused_loss_kernel = fields.choice<LossKernel>("fused_loss_kernel");
  framework.unfused = fields.choices<Fusion>("unfused");
  framework.foreach_optimizer = fields.maybe_flag("foreach_optimizer").value_or(false);
  framework.records_streams = fields.maybe_flag("records_streams").value_or(false);
  framework.pointwise_efficiency = fields.number("pointwise_efficiency", kShare);
  framework.collective_launch = fields.number("collective_launch_us", kNotNegative) * kMicrosecond;
  framework.caching = fields.number("caching", {0, 2});
  framework.launch = fields.number("launch_us", kNotNegative) * kMicrosecond;
  framework.micro_batch_overhead = fields.number("micro_batch_overhead_ms", kNotNegative) * kMillisecond;
  framework.step_overhead = fields.number("step_overhead_ms", kNotNegative) * kMillisecond;
  framework.fragmentation = fields.number("fragmentation", {0, 1});
}

}  // namespace

std::vector<std::string> framework_names() { return frameworks().names(); }

std::shared_ptr<const Framework> read_framework(const Value& name) {
  const Profile profile = frameworks().get(name);
  const Fields fields(profile.document, {"covers",
                                         "timed_in_runs",
                                         "default",
                                         "default_for_others",
                                         "trains_any_module",
                                         "splits_any_context",
                                         "offered_for",
                                         "strategies",
                                         "schedules",
                                         "recompute",
                                         "methods",
                                         "precisions",
                                         "stage_split",
                                         "attention",
                                         "fused_kernels",
                                         "fused_loss",
                                         "packs_projections",
                                         "scatters_messages",
                                         "peft",
                                         "skips_dropout",
                                         "tensor_parallel",
                                         "plain_loss_kernel",
                                         "fused_loss_kernel",
                                         "unfused",
                                         "foreach_optimizer",
                                         "records_streams",
                                         "pointwise_efficiency",
                                         "collective_launch_us",
                                         "caching",
                                         "launch_us",
                                         "micro_batch_overhead_ms",
                                         "step_overhead_ms",
                                         "fragmentation"});
  Framework framework{.name = profile.file.empty() ? profile.name : profile.file.string(),
                      .covers = fields.string("covers"),
                      .timed_in_runs = fields.maybe_flag("timed_in_runs").value_or(false),
                      .trains_any_module = fields.maybe_flag("trains_any_module").value_or(false),
                      .splits_any_context = fields.maybe_flag("splits_any_context").value_or(false),
                      .offered_for = fields.choices<Method>("offered_for"),
                      .schedules = fields.choices<Schedule>("schedules"),
                      .recompute = fields.choices<Recompute>("recompute"),
                      .methods = fields.choices<Method>("methods"),
                      .precisions = fields.choices<Precision>("precisions"),
                      .stage_split = fields.choice<StageSplit>("stage_split"),
                      .attention = fields.choice<AttentionKind>("attention"),
                      .fused_kernels = fields.flag("fused_kernels"),
                      .fused_loss = fields.flag("fused_loss")};
  const Fields strategies(fields.at("strategies"));
  for (const Strategy strategy : all_of<Strategy>()) {
    framework.strategies[strategy] = read_support(strategies.at(name_of(strategy)));
  }
  read_mechanisms(fields, framework);
  return std::make_shared<Framework>(std::move(framework));
}

std::shared_ptr<const Framework> default_framework(bool for_transformers) {
  // Found in the text, since parsing every profile takes longer than an estimate.
  const std::string_view mark = for_transformers ? "\ndefault: true\n" : "\ndefault_for_others: true\n";
  for (const EmbeddedFile& file : model_profiles()) {
    if (file.text.find(mark) != std::string_view::npos)
      return read_framework(scalar(std::string(file.name), {}));
  }
  throw std::logic_error("no framework is the default");
}

std::vector<std::shared_ptr<const Framework>> all_frameworks() {
  std::vector<std::shared_ptr<const Framework>> all;
  for (const std::string& name : framework_names()) all.push_back(read_framework(scalar(name, {})));
  return all;
}

}  // namespace meshplan
