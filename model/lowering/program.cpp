#include "model/lowering/program.hpp"

#include <fmt/core.h>

namespace meshplan {

std::string describe(const Action& action, const StageProgram& stage) {
  const auto transfer = [&](std::string_view verb, int index) {
    const Transfer& named = stage.transfers[index];
    return fmt::format("{} {} {}", verb, name_of(named.purpose), named.subject);
  };
  const auto buffer = [](std::string_view verb, const Buffer& named) {
    return fmt::format("{} {} {}", verb, name_of(named.kind), named.subject);
  };
  return std::visit(Overloaded{
                        [](const Compute& compute) {
                          const std::string half = compute.gradients == Gradients::both
                                                       ? ""
                                                       : fmt::format(" {}", name_of(compute.gradients));
                          return fmt::format("{}{} block {}, micro-batch {}", name_of(compute.pass), half,
                                             compute.block, compute.micro_batch);
                        },
                        [&](const Start& start) { return transfer("start", start.transfer); },
                        [&](const Wait& wait) { return transfer("wait", wait.transfer); },
                        [&](const Allocate& allocate) { return buffer("allocate", allocate.buffer); },
                        [&](const Free& free) { return buffer("free", free.buffer); },
                        [](const Overhead&) { return std::string("overhead"); },
                        [](const GradientNorm&) { return std::string("gradient norm"); },
                        [](const Update&) { return std::string("update"); },
                    },
                    action);
}

std::string describe(const StepProgram& program) {
  std::string text;
  for (std::size_t i = 0; i < program.stages.size(); ++i) {
    text += fmt::format("stage {}\n", i);
    for (const Action& action : program.stages[i].actions) {
      text += "  " + describe(action, program.stages[i]) + "\n";
    }
  }
  return text;
}

}  // namespace meshplan
