#include "exec/worker/kernels/check.hpp"

#include <ATen/ops/arange.h>

#include "base/environment.hpp"
#include "exec/worker/kernels/fused.hpp"

namespace meshplan::worker {
namespace {

// Neither is a multiple of a GPU's blocks or threads, and both are more, so every loop has a tail.
constexpr Count kCheckedRows = 540;
constexpr Count kCheckedWidth = 4160;
// A CPU has no such loops.
constexpr Count kCheckedOnCpu = 64;
// The tensors of a timing are far larger than any cache.
constexpr Count kTimedRows = 32768;
constexpr Count kTimedCalls = 10;
constexpr Count kCheckedHead = 64;

// Errors are relative to the largest value. bf16 has 8 bits, and ATen rounds to them several times.
constexpr double kFloatTolerance = 1e-4;
constexpr double kBf16Tolerance = 0.03;

struct Trial {
  std::function<std::vector<Tensor>()> run;  // It goes forward and backward.
  double passes = 0;                         // It reads or writes a tensor of `rows` by `width` this often.
};

Trial trial_of(OwnKernel which, Count rows, Count width, const at::TensorOptions& options) {
  const auto values = [&](Count high, Count wide, double phase) {
    return at::arange(high * wide, options.dtype(at::kFloat))
        .mul_(phase)
        .sin_()
        .view({high, wide})
        .to(options);
  };
  const Tensor x = values(rows, width, 1);
  const Tensor dy = values(rows, width, 2);
  if (which == OwnKernel::norm) {
    return {[=, scale = values(1, width, 3)[0], sums = at::zeros({width}, options.dtype(at::kFloat))] {
              const Normed normed = rms_norm(x, dy, scale, kFloatTolerance);
              return std::vector{normed.y, rms_norm_backward(dy, normed.y, x, normed.inverse, scale, sums),
                                 sums};
            },
            8};
  }
  if (which == OwnKernel::gate)
    return {[=, both = values(rows, 2 * width, 3)] {
              return std::vector{swiglu(both), swiglu_backward(dy, both)};
            },
            8};
  if (which == OwnKernel::rope) {
    return {[=, cos = values(rows / 2, kCheckedHead / 2, 3).unsqueeze(1),
             sin = values(rows / 2, kCheckedHead / 2, 4).unsqueeze(1)] {
              rotate(x.view({2, rows / 2, -1, kCheckedHead}), cos, sin, 1);
              rotate(dy.view({2, rows / 2, -1, kCheckedHead}), cos, sin, -1);
              return std::vector{x, dy};
            },
            4};
  }
  return {[=, targets = at::arange(-1, rows - 1, options.dtype(at::kLong)).unsqueeze(1),
           shares = values(rows, 1, 3).to(at::kFloat)] {
            const Tensor sums = log_sums_of(x);
            to_softmax_gradient(x, sums, targets, shares);
            return std::vector{sums, x};
          },
          3};
}

std::string fault_of(OwnKernel which, const at::TensorOptions& options) {
  const bool on_cpu = options.device().is_cpu();
  const auto results = [&](bool is_own) {
    kernels_in_use()[which] = is_own;
    return trial_of(which, on_cpu ? kCheckedOnCpu : kCheckedRows, on_cpu ? kCheckedOnCpu : kCheckedWidth,
                    options)
        .run();
  };
  try {
    const std::vector<Tensor> expected = results(false);
    const std::vector<Tensor> ours = results(true);
    const double tolerance = options.dtype() == at::kFloat ? kFloatTolerance : kBf16Tolerance;
    for (std::size_t i = 0; i < ours.size(); ++i) {
      const auto error = (ours[i].to(at::kFloat) - expected[i]).abs().max().item<double>();
      if (!(error <= tolerance * expected[i].abs().max().item<double>()))
        return c10::str("it differs from ATen by ", error);
    }
    return "";
  } catch (const std::exception& error) {
    const std::string_view words = error.what();
    return std::string(words.substr(0, words.find('\n')));
  }
}

ByteRate rate_of(OwnKernel which, Device& device, const at::TensorOptions& options) {
  const Count rows = options.device().is_cpu() ? kCheckedRows : kTimedRows;
  const Trial trial = trial_of(which, rows, kCheckedWidth, options);
  trial.run();
  device.mark();
  for (Count call = 0; call < kTimedCalls; ++call) trial.run();
  device.mark();
  const Bytes tensor(real(rows * kCheckedWidth) * static_cast<double>(options.dtype().itemsize()));
  return per(real(kTimedCalls) * trial.passes * tensor, device.take_marks().back());
}

}  // namespace

std::vector<KernelCheck> check_kernels(Device& device, at::ScalarType dtype) {
  const at::TensorOptions options = at::TensorOptions(device.id()).dtype(dtype);
  const std::string asked = environment("MESHPLAN_KERNELS");
  std::vector<KernelCheck> checks;
  for (const OwnKernel which : all_of<OwnKernel>()) {
    KernelCheck& check = checks.emplace_back(KernelCheck{std::string(name_of(which))});
    check.fault = asked == "aten" ? "MESHPLAN_KERNELS is aten" : fault_of(which, options);
    kernels_in_use()[which] = check.fault.empty();
    if (asked == "timed" && check.fault.empty()) check.rate = rate_of(which, device, options);
  }
  device.release_cache();
  return checks;
}

}  // namespace meshplan::worker
