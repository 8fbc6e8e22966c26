// cuDNN. Its graph API is a store of descriptors, in which every graph has one engine.
#include <algorithm>
#include <cstring>
#include <span>

#include "exec/virtual/library/card.hpp"

using namespace meshplan::virtual_gpu;

namespace {

// From cudnn_graph.h.
constexpr int kHeuristicResults = 202;
constexpr int kConfigEngine = 300;
constexpr int kConfigWorkspace = 303;
constexpr int kConfigSharedMemory = 304;
constexpr int kPlanWorkspace = 402;
constexpr int kEngineCount = 802;
constexpr int kEngineIndex = 1301;

thread_local const void* cudnn_stream = nullptr;

// The size of an element of a cudnnBackendAttributeType_t. Enumerations, floats and int32 have four bytes.
std::size_t element_size(int type) {
  switch (type) {
    case 2:              // bool
    case 24: return 1;   // char
    case 0:              // handle
    case 3:              // int64
    case 5:              // double
    case 6:              // pointer
    case 15: return 8;   // descriptor
    case 26: return 16;  // fraction
    default: return 4;
  }
}

struct Descriptor {
  // A plan keeps the workspace of the call that made it, since PyTorch caches plans by shape.
  std::int64_t workspace = caller().workspace;
  std::map<int, std::vector<char>> attributes;
};

}  // namespace

#define RUNS(name) \
  EXPORTED int name() { return log_on(cudnn_stream, Entry::kernel); }
#define DESCRIBES(name) \
  GIVES_HANDLE(cudnnCreate##name##Descriptor) DOES_NOTHING(cudnnDestroy##name##Descriptor)

// NOLINTBEGIN(readability-identifier-naming)
GIVES_HANDLE(cudnnCreate)
DOES_NOTHING(cudnnDestroy)
EXPORTED int cudnnSetStream(void* /*handle*/, const void* stream) { return put(&cudnn_stream, stream); }
EXPORTED int cudnnGetStream(void* /*handle*/, const void** out) { return put(out, cudnn_stream); }

EXPORTED int cudnnBackendCreateDescriptor(int /*type*/, Descriptor** out) { return put(out, new Descriptor); }
EXPORTED int cudnnBackendDestroyDescriptor(Descriptor* descriptor) {
  delete descriptor;
  return 0;
}
EXPORTED int cudnnBackendSetAttribute(Descriptor* descriptor, int name, int type, std::int64_t count,
                                      const char* values) {
  if (values == nullptr) return 0;
  descriptor->attributes[name].assign(values, values + static_cast<std::size_t>(count) * element_size(type));
  return 0;
}
EXPORTED int cudnnBackendGetAttribute(Descriptor* descriptor, int name, int type, std::int64_t wanted,
                                      std::int64_t* count, void* out) {
  const auto answer = [&](std::int64_t value) {
    return put(count, 1) + (wanted > 0 ? put(static_cast<std::int64_t*>(out), value) : 0);
  };
  switch (name) {
    case kHeuristicResults:
    case kConfigEngine: return put(count, 1);  // The caller made the descriptors, and any will do.
    case kConfigWorkspace:
    case kPlanWorkspace: return answer(descriptor->workspace);
    case kConfigSharedMemory: return put(count, 1) + put(static_cast<std::int32_t*>(out), 0);
    case kEngineCount: return answer(1);
    case kEngineIndex: return answer(0);
    default: break;
  }
  const std::vector<char>& held = descriptor->attributes[name];
  const std::size_t size = element_size(type);
  if (out != nullptr)
    std::copy_n(held.begin(), std::min(held.size(), static_cast<std::size_t>(wanted) * size),
                static_cast<char*>(out));
  return put(count, held.size() / size);
}
DOES_NOTHING(cudnnBackendFinalize)
RUNS(cudnnBackendExecute)

// Batch normalisation still uses the older API.
DESCRIBES(Tensor)
DESCRIBES(Activation)
DOES_NOTHING(cudnnSetTensorNdDescriptor)
DOES_NOTHING(cudnnSetActivationDescriptor)
RUNS(cudnnBatchNormalizationForwardInference)
RUNS(cudnnBatchNormalizationForwardTrainingEx)
RUNS(cudnnBatchNormalizationBackwardEx)
EXPORTED int cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(void* /*handle*/, int /*mode*/,
                                                                      int /*ops*/, void* /*x*/, void* /*z*/,
                                                                      void* /*y*/, void* /*scale*/,
                                                                      void* /*activation*/,
                                                                      std::size_t* size) {
  return put(size, 0);
}
EXPORTED int cudnnGetBatchNormalizationBackwardExWorkspaceSize(void* /*handle*/, int /*mode*/, int /*ops*/,
                                                               void* /*x*/, void* /*y*/, void* /*dy*/,
                                                               void* /*dz*/, void* /*dx*/, void* /*scale*/,
                                                               void* /*activation*/, std::size_t* size) {
  return put(size, 0);
}
EXPORTED int cudnnGetBatchNormalizationTrainingExReserveSpaceSize(void* /*handle*/, int /*mode*/, int /*ops*/,
                                                                  void* /*activation*/, void* /*x*/,
                                                                  std::size_t* size) {
  return put(size, 0);
}

// cuDNN alone knows how much a recurrent layer keeps for backward.
REFUSES(cudnnCreateRNNDescriptor, cudnn_rnn)
REFUSES(cudnnDropoutGetStatesSize, cudnn_rnn)
// NOLINTEND(readability-identifier-naming)
