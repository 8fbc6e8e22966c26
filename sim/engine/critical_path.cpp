#include "sim/engine/critical_path.hpp"

#include <algorithm>

namespace meshplan {
namespace {

// The moment on a stage at which its first `done` actions have ended.
struct Moment {
  std::size_t stage = 0;
  std::size_t done = 0;
};

class PathFinder {
 public:
  PathFinder(const StepProgram& program, const Timeline& timeline)
      : program_(program), timeline_(timeline), sent_(program.messages.size()) {
    for (std::size_t stage = 0; stage < program.stages.size(); ++stage) {
      const StageProgram& own = program.stages[stage];
      for (std::size_t i = 0; i < own.actions.size(); ++i) {
        const auto* start = std::get_if<Start>(&own.actions[i]);
        if (start != nullptr && own.transfers[start->transfer].purpose == Purpose::send)
          sent_[own.transfers[start->transfer].subject] = {stage, i + 1};
        if (std::holds_alternative<GradientNorm>(own.actions[i])) norm_ = later(norm_, {stage, i});
      }
      end_ = later(end_, {stage, own.actions.size()});
    }
  }

  // Goes back from the end of the step, and changes stage wherever one waited for another.
  [[nodiscard]] std::vector<PathPiece> find() const {
    std::vector<PathPiece> path{{end_.stage, Seconds(), timeline_.step}};
    for (Moment at = end_; at.done > 0;) {
      --at.done;
      const Moment cause = later(at, awaited_by(at));
      if (cause.stage == at.stage) continue;
      path.back().start = time_of(cause);
      path.push_back({cause.stage, Seconds(), time_of(cause)});
      at = cause;
    }
    std::ranges::reverse(path);
    return path;
  }

 private:
  [[nodiscard]] Seconds time_of(Moment at) const {
    return at.done == 0 ? Seconds() : timeline_.stages[at.stage].action_ends[at.done - 1];
  }

  [[nodiscard]] Moment later(Moment a, Moment b) const { return time_of(b) > time_of(a) ? b : a; }

  // What the action that starts at a moment needs of another stage.
  [[nodiscard]] Moment awaited_by(Moment at) const {
    const StageProgram& stage = program_.stages[at.stage];
    const Action& action = stage.actions[at.done];
    if (std::holds_alternative<GradientNorm>(action)) return norm_;
    const auto* wait = std::get_if<Wait>(&action);
    const bool receives = wait != nullptr && stage.transfers[wait->transfer].purpose == Purpose::receive;
    return receives ? sent_[stage.transfers[wait->transfer].subject] : at;
  }

  const StepProgram& program_;
  const Timeline& timeline_;
  std::vector<Moment> sent_;
  Moment norm_;  // The last stage to reach the gradient norm does so then.
  Moment end_;
};

}  // namespace

std::vector<PathPiece> critical_path(const StepProgram& program, const Timeline& timeline) {
  return PathFinder(program, timeline).find();
}

}  // namespace meshplan
