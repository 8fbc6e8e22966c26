// The operations of each part, as one rank runs them on one micro-batch. Unless the stack fuses kernels, they
// are those that PyTorch dispatches for transformers' modules.
#pragma once

#include "model/ops/block_inputs.hpp"
#include "model/ops/pointwise.hpp"

namespace meshplan {

// Whether recurrent layers and sparse attention have kernels of their own, or run in plain PyTorch.
inline bool has_model_kernels(const Stack& stack) {
  return stack.model_kernels && stack.attention != AttentionKind::eager;
}

// Whether routed experts run as transformers' grouped product.
bool groups_experts(const Stack& stack, const Lora& lora, const Storage& storage, const Architecture& model);

// What every part needs to know.
struct OpContext : BlockInputs {
  OpContext(const BlockInputs& inputs, const Module& module, const Phase& phase);

  // Every rank of a tp or cp group runs a block that is off the token stream whole.
  [[nodiscard]] OpContext on(const Stream& stream) const;

  const Architecture* model;
  Count hidden;
  Norm norm;
  Grid grid;
  Count streams;
  bool clamps = false;
  bool is_encoder = false;
  bool fused;
  bool is_frozen;  // The module is a reference or a teacher.
  bool trains_weights;
  bool adapts;
  bool accumulates_in_place;
  double sequences;
  double seq_len;
  double tokens;         // These are on this rank.
  double stream_tokens;  // Between linear layers, sequence parallelism shares them out.

  [[nodiscard]] double stream_elements() const { return stream_tokens * real(hidden); }
  // What passes from one block to the next.
  [[nodiscard]] Bytes carried() const { return real(streams) * stream_elements() * storage.residual; }
  [[nodiscard]] bool has_model_kernels() const { return meshplan::has_model_kernels(stack); }
  [[nodiscard]] Bytes activations(double width) const { return tokens * width * storage.activation; }
  [[nodiscard]] double tp_share(Count whole) const { return real(ceil_div(whole, layout.tp)); }
  [[nodiscard]] bool drops(bool dropout) const { return dropout && !stack.skips_dropout; }
  [[nodiscard]] bool fuses(Fusion kernel) const {
    const bool with_adapters = stack.lora_kernels && (kernel == Fusion::lora || kernel == Fusion::gate);
    return with_adapters || (fused && stack.fuses[kernel]);
  }

  // The first is whole on every tensor-parallel rank, and the second is split among them by rows.
  [[nodiscard]] Parameter whole_parameter(std::string_view name, Role role, Count rows,
                                          Count columns = 1) const;
  [[nodiscard]] Parameter split_parameter(std::string_view name, Role role, Count rows,
                                          Count columns = 1) const;
};

struct Projection {
  std::string_view name;
  Count outputs = 0;
  Count shards = 1;
  bool adapted = false;  // LoRA gives it an adapter.
  Count sections = 1;
};

enum class Input : std::uint8_t {
  normed,  // It comes from a norm, in the residual stream's dtype.
  unsaved,
  saved,  // The operation before has saved it.
};

// Projections of one input. Split by rows they gather that input; split by columns they reduce their output.
struct Linear {
  std::vector<Projection> projections;
  Count inputs = 0;
  double tokens = 0;  // This many go through each matrix of the stack.
  Split split = Split::none;
  Input input = Input::unsaved;
  bool bias = false;
  bool full_precision = false;  // Neither fp8 nor NF4 touches it.
  Count experts = 0;            // Routed experts communicate in their dispatch and combine, not here.
  bool raw = false;             // The input is data, which needs no gradient.
};

void add_linear(Operations& operations, const OpContext& context, const Linear& linear);

// The same, between clamps if the stream's layers have them.
void add_clamped_linear(Operations& operations, const OpContext& context, const Linear& linear);
// One projection that is whole on every rank, and that LoRA adapts only under `all-linear`.
void add_side_linear(Operations& operations, const OpContext& context, std::string_view name, Count inputs,
                     Count outputs, Input input = Input::unsaved);

// Under torch.no_grad(), what an operation would save lives only while it runs.
void drop_backward(Operation& operation);
// No gradient reaches the operation's parameters.
void leave_unused(Operation& operation, const OpContext& context);

// A norm over `elements` in rows of `width`, of `dtype` bytes each.
Operation norm(const OpContext& context, std::string_view name, Count width, double elements, Bytes dtype);
Operation stream_norm(const OpContext& context, std::string_view name);
Operation residual(const OpContext& context, bool dropout);

// The norms and the sum around a residual branch.
void open_branch(Operations& operations, const OpContext& context, Norms norms, std::string_view name);
void close_branch(Operations& operations, const OpContext& context, Norms norms, std::string_view name,
                  bool dropout);

// Scores, softmax and values, with the collectives of context parallelism.
Operation attention_core(const OpContext& context, const Attention& attention);

// The indexer of sparse attention, whose queries come from a vector of `q_rank`.
void add_indexer(Operations& operations, const OpContext& context, const Attention& attention, Count q_rank);
// Projects the stream to `width`, and pools each `ratio` tokens into one.
void add_compressor(Operations& operations, const OpContext& context, Count width, Count ratio,
                    bool overlaps);

// Appends a blocking collective, or nothing in a group of one.
void add_comm(StreamOps& ops, const CommOp& comm, Count ranks);

// Sums the tensor-parallel ranks' partial results into the stream, and its reverse in backward.
void add_stream_reduce(Operation& operation, const OpContext& context);

void add_part(Operations& operations, const OpContext& context, const Embedding& embedding);
void add_part(Operations& operations, const OpContext& context, const Attention& attention);
void add_part(Operations& operations, const OpContext& context, const Mlp& mlp);
void add_part(Operations& operations, const OpContext& context, const Experts& experts);
void add_part(Operations& operations, const OpContext& context, const Head& head);
void add_part(Operations& operations, const OpContext& context, const Norm& kind);
void add_part(Operations& operations, const OpContext& context, const Patches& patches);
void add_part(Operations& operations, const OpContext& context, const Mamba& mamba);
void add_part(Operations& operations, const OpContext& context, const DeltaNet& net);
void add_part(Operations& operations, const OpContext& context, const Projector& projector);
void add_part(Operations& operations, const OpContext& context, const Dense& dense);
void add_part(Operations& operations, const OpContext& context, const Stem& stem);
void add_part(Operations& operations, const OpContext& context, const ResidualUnit& unit);
void add_part(Operations& operations, const OpContext& context, const Pyramid& pyramid);
void add_part(Operations& operations, const OpContext& context, const Tables& tables);
void add_part(Operations& operations, const OpContext& context, const Interaction& interaction);
void add_part(Operations& operations, const OpContext& context, const Similarity& similarity);
void add_part(Operations& operations, const OpContext& context, const Traced& traced);
void add_part(Operations& operations, const OpContext& context, const GatedConv& conv);
void add_part(Operations& operations, const OpContext& context, const StreamStep& step);
void add_part(Operations& operations, const OpContext& context, const LayerEmbeddings& embeddings);
void add_part(Operations& operations, const OpContext& context, const NarrowBranch& branch);
void add_part(Operations& operations, const OpContext& context, const ConvLayer& conv);
void add_part(Operations& operations, const OpContext& context, const MapAttention& attention);
void add_part(Operations& operations, const OpContext& context, const BlockAttention& attention);
void add_part(Operations& operations, const OpContext& context, const LayerScale& scale);
void add_part(Operations& operations, const OpContext& context, const RowTable& rows);

}  // namespace meshplan
