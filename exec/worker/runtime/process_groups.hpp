// A rank's communicators. Every call blocks its thread, or with NCCL its stream;  side streams give overlap.
#pragma once

#include <vector>

#include "exec/worker/runtime/backends.hpp"
#include "exec/worker/runtime/tensor.hpp"

namespace meshplan::worker {

// Another rank may be the cause.
class CommunicationError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// In a rehearsal it has no backend, and each call is a local stand-in with the same buffers.
class Communicator {
 public:
  Communicator() = default;
  Communicator(c10d::Backend* backend, Transport transport, Count index, Count size)
      : backend_(backend), transport_(transport), index_(index), size_(size) {}

  [[nodiscard]] Count index() const { return index_; }
  [[nodiscard]] Count size() const { return size_; }
  [[nodiscard]] Tensor shard_of(const Tensor& whole) const { return piece(whole, index_, size_); }

  // These work in place, on contiguous tensors. After reduce_scatter only shard_of(whole) means anything.
  void all_reduce(const Tensor& tensor) const;
  void all_gather(const Tensor& whole) const;
  void reduce_scatter(const Tensor& whole) const;
  void broadcast(const Tensor& tensor, Count root) const;

  // Sends rows by the counts for each rank, or in equal pieces if there are no counts.
  void all_to_all(const Tensor& received, const Tensor& sent, std::vector<Count> received_rows = {},
                  std::vector<Count> sent_rows = {}) const;

  // Sends to the next rank of the ring, and receives from the one before.
  void shift(const Tensor& received, const Tensor& sent) const;

  // The first rank of a pair sends, and the second receives.
  void send_recv(const Tensor& tensor) const;

 private:
  template <class Call>
  void run(const Tensor& output, const Tensor& input, Call call) const;

  c10d::Backend* backend_ = nullptr;  // It is never destroyed.
  Transport transport_ = Transport::rehearsal;
  Count index_ = 0;
  Count size_ = 1;
};

class Connector {
 public:
  Connector(Transport transport, Seconds timeout, const RankConfig& config, const StorePtr& store)
      : transport_(transport), timeout_(timeout), loopback_(config.rendezvous.host.empty()), store_(store) {}

  // The members of a group meet under a name that no other group has.
  [[nodiscard]] Communicator connect(const std::string& name, Count index, Count size) const;

 private:
  Transport transport_;
  Seconds timeout_;
  bool loopback_;
  const StorePtr& store_;
};

struct ProcessGroups {
  EnumMap<Axis, Communicator> axes;
  // There is a pair for each direction and neighbour, so that no message queues behind one that goes the
  // other way.
  EnumMap<Direction, Communicator> outgoing;
  EnumMap<Direction, Communicator> incoming;

  const Communicator& operator[](Axis axis) const { return axes[axis]; }
};

ProcessGroups make_process_groups(const WorkerRequest& request, const RankConfig& config,
                                  const StorePtr& store, c10::Device device);

}  // namespace meshplan::worker
