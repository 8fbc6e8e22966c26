// Expected figures are from TorchDispatchMode over transformers 5.27's modules and formulas in bf16, on
// PyTorch 2.11: the operations that are not views, and the bytes of their operands and results in input
// tensors.
#include "model/ops/parts.hpp"

#include <gmock/gmock.h>

#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

using testing::Pair;

// Llama 3.2 1B has a hidden size of 2048, an MLP of 8192, and 32 heads and 8 kv heads of 64.
constexpr double kTracedTokens = 128;
constexpr Bytes kTracedStream = kTracedTokens * 2048 * size_of(Dtype::bf16);

template <class P>
Operation eager_row(const std::string& name, const std::function<void(P&)>& edit = [](P&) {}) {
  const Workload workload = test::scenario(
                                "model: llama-3.2-1b\ntraining: {framework: transformers, precision: bf16, "
                                "seq_len: 128, attention: eager, fused_kernels: false, fused_loss: false}\n"
                                "layout: {micro_batch: 1}")
                                .workload;
  P part = *workload.model().find<P>();
  edit(part);
  Operations rows;
  add_part(rows,
           OpContext(BlockInputs(workload), workload.task->modules.front(), workload.task->phases.back()),
           part);
  const auto row = std::ranges::find(rows, name, &Operation::name);
  return rows.at(row - rows.begin());
}

// The accesses and the launches of the first pointwise kernels.
std::pair<double, Count> first_kernels(const StreamOps& ops, Bytes tensor) {
  for (const StreamOp& op : ops) {
    if (const auto* kernels = std::get_if<Pointwise>(&op))
      return {kernels->traffic / tensor, kernels->launches};
  }
  return {};
}

TEST(EagerKernels, RmsNormMatchesATrace) {
  const Operation row = eager_row<Mlp>("mlp_norm");
  EXPECT_THAT(first_kernels(row.forward, kTracedStream), Pair(18, 8));
  EXPECT_THAT(first_kernels(row.backward, kTracedStream),
              Pair(46, testing::AnyOf(15, 16)));  // The trace has 16.
}

TEST(EagerKernels, ActivationsMatchATrace) {
  const Bytes tensor = 4 * kTracedStream;
  const Operation swiglu = eager_row<Mlp>("activation");
  EXPECT_THAT(first_kernels(swiglu.forward, tensor), Pair(5, 2));
  EXPECT_THAT(first_kernels(swiglu.backward, tensor), Pair(9, 3));
  const Operation gelu_new = eager_row<Mlp>("activation", [](Mlp& mlp) {
    mlp.kind = MlpKind::gelu;
    mlp.activation = Activation::formula;
  });
  EXPECT_THAT(first_kernels(gelu_new.forward, tensor), Pair(18, 8));
}

TEST(EagerKernels, AttentionMatchesATrace) {
  EXPECT_THAT(first_kernels(eager_row<Attention>("rope").forward, kTracedStream * (32 + 8) / 32),
              Pair(10, 10));
  const Bytes scores = 32 * kTracedTokens * kTracedTokens * size_of(Dtype::bf16);
  Operation core = eager_row<Attention>("attention");
  EXPECT_THAT(first_kernels(core.forward, scores), Pair(14, 5));
  core.backward.erase(core.backward.begin());  // The copies of the heads come before the softmax.
  EXPECT_THAT(first_kernels(core.backward, scores), Pair(14, 4));
}

TEST(EagerKernels, ASoftCapMatchesATrace) {
  const Operation row = eager_row<Head>("softcap", [](Head& head) { head.softcap = true; });
  const Bytes logits = kTracedTokens * 128256 * size_of(Dtype::bf16);
  EXPECT_THAT(first_kernels(row.forward, logits), Pair(6, 3));
  EXPECT_THAT(first_kernels(row.backward, logits), Pair(7, 3));
}

TEST(Operations, OwnTheirNames) {
  const Workload workload = test::scenario("model: gpt2").workload;
  const OpContext context(BlockInputs(workload), workload.task->modules.front(),
                          workload.task->phases.back());
  std::string name = "model.layers.0.self_attn.q_proj";
  Operations rows{stream_norm(context, name)};
  add_linear(rows, context, {.projections = {{name, 8}}, .inputs = 8, .tokens = 1});
  std::ranges::fill(name, '?');
  for (const Operation& row : rows) {
    EXPECT_EQ(row.name, "model.layers.0.self_attn.q_proj");
    EXPECT_EQ(row.parameters.front().module, row.name);
  }
}

}  // namespace
}  // namespace meshplan
