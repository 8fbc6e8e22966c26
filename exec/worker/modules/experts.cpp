// Routed experts, with no token dropped.
#include <ATen/ops/_softmax_backward_data.h>
#include <ATen/ops/arange.h>

#include <numeric>

#include "exec/worker/modules/modules.hpp"

namespace meshplan::worker {
namespace {

// The inverse of index_select by a permutation.
Tensor unsorted(const Tensor& rows, const Tensor& permutation) {
  return at::empty(rows.sizes(), rows.options()).index_copy_(0, permutation, rows);
}

// How rows that are sorted by expert reach their experts' ranks, and come back.
class TokenDispatcher {
 public:
  // `sent` and `received` count rows by rank and local expert, on the host.
  TokenDispatcher(const Rank& rank, Tensor sent, Tensor received)
      : rank_(rank), sent_(std::move(sent)), received_(std::move(received)) {
    if (is_local()) return;
    // Rows arrive by rank, and are wanted by expert.
    const Tensor experts = at::arange(received_.size(1), at::kLong).repeat({received_.size(0)});
    permutation_ =
        experts.repeat_interleave(received_.flatten()).argsort(/*stable=*/true, 0).to(rank.device.id());
  }

  [[nodiscard]] std::vector<Count> expert_rows() const { return as_counts(received_.sum(0)); }

  [[nodiscard]] Tensor dispatch(Tensor rows) const {
    return is_local() ? rows
                      : all_to_all(std::exchange(rows, {}), received_, sent_).index_select(0, permutation_);
  }

  [[nodiscard]] Tensor combine(Tensor rows) const {
    if (is_local()) return rows;
    rows = unsorted(rows, permutation_);
    return all_to_all(rows, sent_, received_);
  }

 private:
  [[nodiscard]] bool is_local() const { return sent_.size(0) == 1; }

  [[nodiscard]] Tensor all_to_all(const Tensor& rows, const Tensor& incoming, const Tensor& outgoing) const {
    return all_to_all_rows(rank_, Axis::expert, rows, as_counts(incoming.sum(1)), as_counts(outgoing.sum(1)));
  }

  const Rank& rank_;
  Tensor sent_;
  Tensor received_;
  Tensor permutation_;
};

class MixtureOfExperts final : public Module {
 public:
  MixtureOfExperts(const Builder& builder, const Experts& experts)
      : rank_(builder.rank),
        experts_(experts),
        router_(make_linear(builder, "router")),
        routed_(make_network(builder, experts.expert, ParameterGroup::expert)),
        shared_(experts.shared_width > 0 ? make_network(builder, experts.expert, ParameterGroup::dense)
                                         : nullptr) {}

  Tensor forward(Tensor x, Tape& tape) override {
    const Tensor scores = router_->forward(x, tape).softmax(1, at::kFloat);
    const Tensor chosen = std::get<1>(scores.topk(experts_.per_token, 1));
    // Visit i is token i / per_token's.
    const Tensor visits = chosen.flatten().argsort(/*stable=*/true, 0);
    const Communicator& group = rank_.groups[Axis::expert];
    Tensor sent = chosen.flatten().bincount({}, experts_.count).view({group.size(), -1});
    Tensor received = at::empty(sent.sizes(), sent.options());
    rank_.stopwatch.exposed(Axis::expert, [&] { group.all_to_all(received, sent); });
    sent = sent.cpu();
    received = received.cpu();

    const TokenDispatcher dispatcher(rank_, sent, received);
    tape.expert_rows = dispatcher.expert_rows();
    const Tensor outputs = unsorted(dispatcher.combine(routed_->forward(
                                        dispatcher.dispatch(x.index_select(0, tokens_of(visits))), tape)),
                                    visits)
                               .view({x.size(0), experts_.per_token, -1});
    tape.save(scores, chosen, visits, sent, received, outputs);
    Tensor y = weights_of(scores, chosen).to(x.scalar_type()).unsqueeze(1).bmm(outputs).squeeze(1);
    if (shared_) y.add_(shared_->forward(std::move(x), tape));
    return y;
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    Tensor dx = shared_ ? shared_->backward(dy, tape) : Tensor();
    auto [scores, chosen, visits, sent, received, outputs] = tape.take<6>();
    const Tensor weights = weights_of(scores, chosen);
    Tensor dweights = std::exchange(outputs, {}).bmm(dy.unsqueeze(2)).squeeze(2).to(at::kFloat);
    const Tensor tokens = tokens_of(visits);
    const TokenDispatcher dispatcher(rank_, sent, received);
    Tensor rows = dy.index_select(0, tokens).mul_(
        weights.flatten().index_select(0, visits).unsqueeze(1).to(dy.scalar_type()));
    rows = dispatcher.dispatch(std::move(rows));
    rows = dispatcher.combine(routed_->backward(std::move(rows), tape));
    if (!dx.defined()) dx = at::zeros(dy.sizes(), dy.options());
    dx.index_add_(0, tokens, std::exchange(rows, {}));

    if (experts_.normalised_weights) {
      dweights = (dweights - (dweights * weights).sum(1, true)) / scores.gather(1, chosen).sum(1, true);
    }
    const Tensor dscores = at::zeros(scores.sizes(), scores.options()).scatter_(1, chosen, dweights);
    return dx.add_(router_->backward(
        at::_softmax_backward_data(dscores, scores, 1, at::kFloat).to(dy.scalar_type()), tape));
  }

 private:
  [[nodiscard]] Tensor tokens_of(const Tensor& visits) const {
    return visits.floor_divide(experts_.per_token);
  }

  [[nodiscard]] Tensor weights_of(const Tensor& scores, const Tensor& chosen) const {
    Tensor weights = scores.gather(1, chosen);
    return experts_.normalised_weights ? weights / weights.sum(1, true) : weights;
  }

  const Rank& rank_;
  Experts experts_;
  ModulePtr router_;
  ModulePtr routed_;
  ModulePtr shared_;
};

}  // namespace

Tensor all_to_all_rows(const Rank& rank, Axis axis, const Tensor& sent, const std::vector<Count>& incoming,
                       const std::vector<Count>& outgoing) {
  std::vector<Count> sizes = sent.sizes().vec();
  sizes.front() = std::reduce(incoming.begin(), incoming.end());
  Tensor received = at::empty(sizes, sent.options());
  rank.stopwatch.exposed(
      axis, [&] { rank.groups[axis].all_to_all(received, sent.contiguous(), incoming, outgoing); });
  return received;
}

ModulePtr make_experts(const Builder& builder, const Experts& experts) {
  return std::make_unique<MixtureOfExperts>(builder, experts);
}

}  // namespace meshplan::worker
