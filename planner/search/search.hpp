// The best layout of one family in one framework. Whatever has the least bound is taken next, and split,
// bounded more closely or simulated, until no bound can beat the best so far.
#pragma once

#include <queue>
#include <stop_token>

#include "planner/search/compute_bound.hpp"
#include "planner/search/enumerate.hpp"

namespace meshplan {

struct SearchResult {
  Scenario scenario;
  MemoryUse memory;
  bool tight = false;
  Seconds step;  // It is zero where the layout does not fit.

  // A safe fit beats a tight one, however fast.
  [[nodiscard]] bool beats(const SearchResult& other) const {
    return tight != other.tight ? !tight : step < other.step;
  }
};

struct SearchEffort {
  Count layouts = 0;
  Count simulated = 0;
  double gap = 0;  // An untried layout might still be faster by this share.

  SearchEffort& operator+=(const SearchEffort& other);
};

class Search {
 public:
  Search(const Job& job, const std::shared_ptr<const Framework>& framework, Family family,
         const ComputeBound& compute, std::shared_ptr<WorkCache> cache, std::stop_token stop = {});

  // The best that fits. With a limit, layouts that cannot be faster than it are left for a later call.
  const std::optional<SearchResult>& best(Seconds limit = kForever);

  // Whether any layout fits safely, without timing it.
  [[nodiscard]] bool has_safe_fit();

  // The layout that needs least memory, for saying by how much nothing fits, if there is any layout.
  [[nodiscard]] std::optional<SearchResult> smallest();

  [[nodiscard]] bool has_layouts() const;

  // It counts every layout of the family, which takes some time.
  [[nodiscard]] SearchEffort effort() const;

  // It counts only the layouts that were bounded one by one.
  [[nodiscard]] const SearchEffort& spent() const { return spent_; }

 private:
  // A part of the space, what is to be done with it next, and a bound on any step that can come of it.
  struct Subtree {
    enum class Next : std::uint8_t { split, price, place, bound, play, simulate };

    Seconds bound;
    Next next = Next::split;
    int mesh = 0;
    int layout = 0;

    bool operator>(const Subtree& other) const {
      return std::tuple(bound.value(), mesh, layout) >
             std::tuple(other.bound.value(), other.mesh, other.layout);
    }
  };

  struct Candidate {
    Layout layout;
    double fullness = 0;    // The simulator will find at least this.
    bool is_risky = false;  // Even that much is not safe.
  };

  std::shared_ptr<const LayoutBound> layout_bound(const Layout& layout);
  void add(Subtree subtree, const Candidate& candidate);
  void split(const Subtree& subtree);
  void price(Subtree subtree);
  void place(const Subtree& subtree);
  void bound(Subtree subtree);
  void simulate(const Candidate& candidate, Seconds bound);
  [[nodiscard]] bool is_hopeless(bool tight, Seconds bound) const;
  [[nodiscard]] MemoryUse memory_of(const Layout& layout);
  [[nodiscard]] std::vector<Candidate> lightest();

  const Node& node_;
  Space space_;
  const ComputeBound& compute_;
  std::shared_ptr<WorkCache> cache_;
  std::stop_token stop_;
  ByteRate network_rate_;
  double pace_;
  Seconds rollout_;  // Every step generates for at least this long, which no bound counts.
  Layouts meshes_;
  std::vector<MeshBound> mesh_bounds_;
  std::vector<Candidate> candidates_;
  ByBlockInputs<std::map<double, std::shared_ptr<const LayoutBound>>>
      layout_bounds_;  // Then by the batch wait.
  std::priority_queue<Subtree, std::vector<Subtree>, std::greater<>> subtrees_;
  Count actions_ = 0;
  std::optional<SearchResult> best_;
  SearchEffort spent_;
};

}  // namespace meshplan
