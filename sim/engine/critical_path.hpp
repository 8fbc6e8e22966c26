// The chain of work, across the stages, whose length is the step's.
#pragma once

#include "model/lowering/program.hpp"
#include "model/lowering/timeline.hpp"

namespace meshplan {

struct PathPiece {
  std::size_t stage = 0;
  Seconds start;
  Seconds end;
};

// The pieces are in order of time, and leave no gap. The timeline must have the ends of its actions.
std::vector<PathPiece> critical_path(const StepProgram& program, const Timeline& timeline);

}  // namespace meshplan
