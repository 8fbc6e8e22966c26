// cuBLAS, cuFFT, cuSOLVER and cuSPARSE. PyTorch takes their workspaces from its own allocator, so they count.
#include "exec/virtual/library/card.hpp"

using namespace meshplan::virtual_gpu;

namespace {

// PyTorch sets a handle's stream before each call, on the thread that makes it.
thread_local const void* blas_stream = nullptr;

}  // namespace

#define COMPUTES(name) \
  EXPORTED int name() { return log_on(blas_stream, Entry::kernel); }
#define COMPUTES_IN_EVERY_TYPE(name) \
  COMPUTES(cublasS##name) COMPUTES(cublasD##name) COMPUTES(cublasC##name) COMPUTES(cublasZ##name)

// NOLINTBEGIN(readability-identifier-naming)
GIVES_HANDLE(cublasCreate_v2)
EXPORTED int cublasSetStream_v2(void* /*handle*/, const void* stream) { return put(&blas_stream, stream); }
EXPORTED int cublasGetMathMode(void* /*handle*/, int* out) { return put(out, 0); }
EXPORTED int cublasGetPointerMode_v2(void* /*handle*/, int* out) { return put(out, 0); }
DOES_NOTHING(cublasDestroy_v2)
DOES_NOTHING(cublasSetWorkspace_v2)
DOES_NOTHING(cublasSetMathMode)
DOES_NOTHING(cublasSetPointerMode_v2)
COMPUTES(cublasGemmEx)
COMPUTES(cublasGemmStridedBatchedEx)
COMPUTES(cublasSgemmEx)
COMPUTES(cublasDotEx)
COMPUTES(cublasSdot_v2)
COMPUTES(cublasDdot_v2)
COMPUTES_IN_EVERY_TYPE(gemm_v2)
COMPUTES_IN_EVERY_TYPE(gemv_v2)
COMPUTES_IN_EVERY_TYPE(gemmStridedBatched)
COMPUTES_IN_EVERY_TYPE(trsm_v2)
COMPUTES_IN_EVERY_TYPE(trsmBatched)

GIVES_HANDLE(cublasLtCreate)
DOES_NOTHING(cublasLtDestroy)
COMPUTES(cublasLtMatmul)
EXPORTED int cublasLtMatmulAlgoGetHeuristic(void* /*handle*/, void* /*operation*/, void* /*a*/, void* /*b*/,
                                            void* /*c*/, void* /*d*/, void* /*preference*/, int /*wanted*/,
                                            void* /*results*/, int* found) {
  return put(found, 1);
}

ANSWERS(cufftCreate, 1)
EXPORTED int cufftSetStream(int /*plan*/, const void* stream) { return put(&blas_stream, stream); }
EXPORTED int cufftXtMakePlanMany(int /*plan*/, int /*rank*/, void* /*sizes*/, void* /*in*/, long /*stride*/,
                                 long /*distance*/, int /*type*/, void* /*out*/, long /*stride*/,
                                 long /*distance*/, int /*type*/, long /*batch*/, std::size_t* workspace) {
  return put(workspace, 0);
}
DOES_NOTHING(cufftDestroy)
DOES_NOTHING(cufftSetAutoAllocation)
DOES_NOTHING(cufftSetWorkArea)
COMPUTES(cufftXtExec)

REFUSES(cusolverDnCreate, cusolver)
REFUSES(cusparseCreate, cusparse)
// NOLINTEND(readability-identifier-naming)
