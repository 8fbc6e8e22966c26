// Causal attention over a sequence that context-parallel ranks share out.
#pragma once

#include "exec/worker/modules/flash.hpp"
#include "exec/worker/runtime/weights.hpp"

namespace meshplan::worker {

// Keys and values go round the ranks while each attends to those it has.
class Ring {
 public:
  explicit Ring(const Rank& rank);

  [[nodiscard]] Attended attend(const Qkv& in) const;
  [[nodiscard]] Qkv backward(const Tensor& dout, const Qkv& in, const Attended& result) const;

 private:
  // Which of this rank's queries see which of the keys that it holds after some steps.
  struct VisibleRange {
    Count first_query = 0;
    Count keys = 0;
    bool causal = false;
  };

  [[nodiscard]] VisibleRange visible_range(Count step, Count tokens) const;
  [[nodiscard]] std::function<Tensor()> pass_on(const Tensor& tensor) const;

  const Rank& rank_;
  const Communicator& group_;
  std::unique_ptr<SideStream> stream_;
};

// Ulysses goes from all heads of some tokens to some heads of all tokens, and back.
Tensor split_heads(const Rank& rank, const Tensor& x);
Tensor split_tokens(const Rank& rank, const Tensor& x);

}  // namespace meshplan::worker
