// The best layout of one family in one framework. Whatever has the least bound is taken next, and split,
// bounded more closely or simulated, until no bound can beat the best so far.
#pragma once

#include <deque>
#include <queue>
#include <stop_token>

#include "planner/search/enumerate.hpp"
#include "planner/search/frameworks.hpp"
#include "sim/simulation.hpp"

namespace meshplan {

struct SearchResult {
  Scenario scenario;
  MemoryUse memory;
  bool tight = false;
  Seconds step;   // It is zero where the layout does not fit.
  Seconds score;  // It is the step, lengthened by what the plan's complexity must earn.

  // A safe fit beats a tight one, however fast.
  [[nodiscard]] bool beats(const SearchResult& other) const {
    return tight != other.tight ? !tight : score < other.score;
  }
};

// What a layout's step is multiplied by for its score.
double weight_of(const Layout& layout, Count gpus);

// Whether two layouts differ only in details, such as the schedule or sequence parallelism.
bool are_alike(const Layout& a, const Layout& b);

struct SearchEffort {
  Count layouts = 0;
  Count simulated = 0;
  double gap = 0;  // An untried layout might still be better by this share.

  SearchEffort& operator+=(const SearchEffort& other);
};

// Layouts that cannot be under both are left for a later call.
struct SearchLimits {
  Seconds score = kForever;
  Seconds step = kForever;
};

class Search {
 public:
  Search(const Job& job, FrameworkPtr framework, Family family, const std::vector<Variant>& variants,
         std::shared_ptr<WorkCache> cache, std::stop_token stop = {});

  // The safe fit with the least score.
  const std::optional<SearchResult>& best(SearchLimits limits = {});

  // The best fit that is not safe. It is sought only as far as it would beat the safe one.
  const std::optional<SearchResult>& best_tight(SearchLimits limits = {});

  // The best safe fits that differ in more than details, the best first. It must be the only call that
  // searches.
  [[nodiscard]] std::vector<SearchResult> ranked(std::size_t most);

  // A result with its stages balanced, and no more recomputation than it needs.
  [[nodiscard]] SearchResult finished(SearchResult found);

  // A result with the usual allocator, where that does as well. Its step stays the same.
  [[nodiscard]] SearchResult with_usual_allocator(SearchResult found);

  // Sparing layers makes no step shorter than this.
  [[nodiscard]] Seconds least_finished(const SearchResult& found) const {
    return found.step * least_share(found.scenario.workload.layout);
  }

  // Whether any layout fits safely, without timing it.
  [[nodiscard]] bool has_safe_fit();

  // The layout that needs least memory, for saying by how much nothing fits, if there is any layout.
  [[nodiscard]] std::optional<SearchResult> smallest();

  // It counts every layout of the family with every set of switches, which takes some time.
  [[nodiscard]] SearchEffort effort();

  // It counts only the layouts that were bounded one by one.
  [[nodiscard]] const SearchEffort& spent() const { return spent_; }

 private:
  // The layouts under one set of switches. They are listed when they are first needed.
  struct Branch {
    const Variant* variant = nullptr;
    std::unique_ptr<Space> space;
    Layouts meshes;
    EnumMap<Strategy, bool> is_refused;  // The tool runs no layout of these.
  };

  struct BoundedMesh {
    Branch* branch = nullptr;
    const Layout* layout = nullptr;
    MeshBound bound;
    Seconds rollout;  // Every step generates for this long, which no bound counts.
  };

  // A part of the space, what is to be done with it next, and a bound on any step that can come of it.
  struct Subtree {
    enum class Next : std::uint8_t { open, split, price, place, bound, play, simulate, replay };

    Seconds bound;
    Next next = Next::open;
    int mesh = 0;    // Until it is opened, this is its branch.
    int layout = 0;  // It has one once it has been split.
    Seconds score;   // This and the next follow from the bound.
    Seconds step;

    bool operator>(const Subtree& other) const {
      return std::tuple(score.value(), mesh, layout) >
             std::tuple(other.score.value(), other.mesh, other.layout);
    }
  };
  using Subtrees = std::priority_queue<Subtree, std::vector<Subtree>, std::greater<>>;

  // Safe fits and tight ones are each sought in a queue of their own.
  struct Queue {
    Subtrees subtrees;
    std::vector<Subtree> over_limit;  // No step of these is under `step_limit`.
    Seconds step_limit;
    std::optional<SearchResult> best;
  };

  struct Timed {
    std::shared_ptr<const Simulation> simulation;  // Only the first few keep theirs.
    MemoryUse least;
    Seconds step;
  };

  struct Light {
    Branch* branch = nullptr;
    Layout layout;
    double fullness = 0;    // The simulator will find at least this.
    bool is_risky = false;  // Even that much is not safe.
  };

  Branch& listed(Branch& branch);
  bool tool_refuses(Branch& branch, const Scenario& scenario);
  std::shared_ptr<const LayoutBound> layout_bound(const Scenario& scenario);
  [[nodiscard]] double least_share(const Layout& layout) const;
  [[nodiscard]] const Scenario& scenario_at(const Subtree& subtree) const;
  void push(Queue& queue, Subtree subtree, const Layout& layout);
  void add(Subtree subtree, const Layout& layout);
  void open(int branch);
  void split(const Subtree& subtree);
  void price(Subtree subtree);
  void place(const Subtree& subtree);
  void bound(Subtree subtree);
  void play(Queue& queue, Subtree subtree);
  void simulate(Queue& queue, Subtree subtree);
  void replay(const Subtree& subtree);
  void rank(const SearchResult& found);
  void work_through(Queue& queue, SearchLimits limits);
  [[nodiscard]] MemoryUse memory_of(const Scenario& scenario);
  void spare_layers(SearchResult& found);
  [[nodiscard]] std::vector<Branch*> leanest();
  [[nodiscard]] std::vector<Light> lightest();

  const Job& job_;
  const Node& node_;
  FrameworkPtr framework_;
  Family family_;
  std::shared_ptr<WorkCache> cache_;
  std::stop_token stop_;
  ByteRate network_rate_;
  double pace_;
  std::deque<Branch> branches_;
  std::vector<BoundedMesh> meshes_;
  Layouts layouts_;
  ByBlockInputs<std::map<double, std::shared_ptr<const LayoutBound>>>
      layout_bounds_;           // Then by the batch wait.
  std::map<int, Timed> timed_;  // These layouts wait for their replay.
  Queue safe_;
  Queue tight_;
  std::size_t most_ranked_ = 0;
  std::vector<SearchResult> ranked_;
  Count actions_ = 0;
  SearchEffort spent_;
};

}  // namespace meshplan
