// A rank's communicators. Every call blocks its thread, or with NCCL its stream; overlap comes from lanes.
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
  [[nodiscard]] Tensor mine(const Tensor& whole) const { return piece(whole, index_, size_); }

  // These work in place, on contiguous tensors. After reduce_scatter only mine(whole) means anything.
  void all_reduce(const Tensor& tensor) const;
  void all_gather(const Tensor& whole) const;
  void reduce_scatter(const Tensor& whole) const;
  void broadcast(const Tensor& tensor, Count root) const;

  // Of rows, by the counts for each rank; equal pieces if they are empty.
  void all_to_all(const Tensor& received, const Tensor& sent, std::vector<Count> received_rows = {},
                  std::vector<Count> sent_rows = {}) const;

  // To the next rank of the ring, from the one before.
  void shift(const Tensor& received, const Tensor& sent) const;

  // In a pair, from the first to the second.
  void pass(const Tensor& tensor) const;

 private:
  template <class Call>
  void run(const Tensor& output, const Tensor& input, Call call) const;

  c10d::Backend* backend_ = nullptr;  // never destroyed
  Transport transport_ = Transport::rehearsal;
  Count index_ = 0;
  Count size_ = 1;
};

class Connector {
 public:
  Connector(Transport transport, Seconds timeout, const RankConfig& place, const StorePtr& store)
      : transport_(transport), timeout_(timeout), loopback_(place.rendezvous.host.empty()), store_(store) {}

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
  // A pair for each direction and neighbour, so that no message queues behind one that goes the other way.
  EnumMap<Pass, Communicator> outgoing;
  EnumMap<Pass, Communicator> incoming;

  const Communicator& operator[](Axis axis) const { return axes[axis]; }
};

ProcessGroups make_process_groups(const WorkerRequest& order, const RankConfig& place, const StorePtr& store,
                                  c10::Device device);

}  // namespace meshplan::worker
