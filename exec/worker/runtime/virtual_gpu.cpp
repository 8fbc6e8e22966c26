#include "exec/worker/runtime/virtual_gpu.hpp"

#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>
#include <ATen/record_function.h>
#include <dlfcn.h>

namespace meshplan::worker {
namespace {

template <class Function>
Function* virtual_function(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_DEFAULT, name));
}

void report_use(const c10::IValue& value, bool writes) {
  static auto* const touch = virtual_function<void(const void*, std::size_t, bool)>("meshplan_touch");
  if (value.isTensorList()) {
    for (const c10::IValue& each : value.toListRef()) report_use(each, writes);
  }
  if (!value.isTensor()) return;
  const at::Tensor& tensor = value.toTensor();
  if (!tensor.defined() || !tensor.is_cuda() || tensor.numel() == 0) return;
  std::int64_t last = 0;
  for (std::int64_t dim = 0; dim < tensor.dim(); ++dim) last += (tensor.size(dim) - 1) * tensor.stride(dim);
  touch(tensor.const_data_ptr(), static_cast<std::size_t>((last + 1) * tensor.element_size()), writes);
}

std::unique_ptr<at::ObserverContext> begin_operation(const at::RecordFunction& operation) {
  static auto* const begin =
      virtual_function<void(std::uint64_t, std::uint64_t, bool)>("meshplan_begin_operation");
  begin(0, 0, false);
  const std::optional<c10::FunctionSchema> schema = operation.operator_schema();
  std::size_t index = 0;
  for (const c10::IValue& input : operation.inputs()) {
    const c10::AliasInfo* alias =
        schema && index < schema->arguments().size() ? schema->arguments()[index].alias_info() : nullptr;
    report_use(input, alias != nullptr && alias->isWrite());
    ++index;
  }
  return nullptr;
}

void end_operation(const at::RecordFunction& operation, at::ObserverContext* /*context*/) {
  static auto* const end = virtual_function<void(std::uint64_t, bool)>("meshplan_end_operation");
  for (const c10::IValue& output : operation.outputs()) report_use(output, true);
  end(0, false);
}

}  // namespace

void report_to_virtual_gpu() {
  if (virtual_function<void()>("meshplan_touch") == nullptr) return;
  at::addThreadLocalCallback(
      at::RecordFunctionCallback(begin_operation, end_operation).needsInputs(true).needsOutputs(true));
}

void flush_virtual_gpu() {
  if (auto* flush = virtual_function<void()>("meshplan_flush")) flush();
}

}  // namespace meshplan::worker
