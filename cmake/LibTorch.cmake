# The target meshplan_libtorch, from MESHPLAN_TORCH: the `torch` folder of a wheel, or an unpacked LibTorch.
#
# find_package(Torch) would need a CUDA toolkit and probe for a GPU. The worker compiles its kernels when it starts, so
# headers and libraries are enough.

set(MESHPLAN_TORCH "" CACHE PATH "The folder with LibTorch's include/ and lib/; by default, that of .deps/tests")
set(torch "${MESHPLAN_TORCH}")
if(NOT torch)
  file(GLOB torch "${PROJECT_SOURCE_DIR}/.deps/tests/lib/python3*/site-packages/torch")
endif()
if(NOT EXISTS "${torch}/lib/libtorch_cpu.so")
  message(FATAL_ERROR "The worker needs LibTorch 2.11. Run `make build`, or set MESHPLAN_TORCH to the folder that "
                      "`python -c 'import torch; print(torch.__path__[0])'` prints.")
endif()

file(STRINGS "${torch}/include/torch/headeronly/version.h" torch_version REGEX "\"[0-9]+\\.[0-9]+")
string(REGEX MATCH "[0-9]+\\.[0-9]+" torch_version "${torch_version}")

# The wheel has none of Gloo's own headers.
find_path(MESHPLAN_GLOO_INCLUDE gloo/algorithm.h HINTS "${torch}/include" REQUIRED)
find_package(Threads REQUIRED)

add_library(meshplan_libtorch INTERFACE)
target_include_directories(meshplan_libtorch SYSTEM INTERFACE
  "${torch}/include" "${torch}/include/torch/csrc/api/include" "${MESHPLAN_GLOO_INCLUDE}")
# LibTorch is built with NDEBUG, which changes the members of some of its classes.
target_compile_definitions(meshplan_libtorch INTERFACE USE_DISTRIBUTED USE_C10D_GLOO NDEBUG)
target_link_libraries(meshplan_libtorch INTERFACE "${torch}/lib/libtorch_cpu.so" "${torch}/lib/libc10.so" Threads::Threads)

set(torch_library libtorch_cpu.so)
if(EXISTS "${torch}/lib/libtorch_cuda.so" AND NOT MESHPLAN_CPU_ONLY)
  set(torch_library libtorch_cuda.so)
  # Those beside the wheel come first: NCCL's options are part of c10d's, so its header must be the same version.
  file(GLOB beside "${torch}/../nvidia/*")
  find_path(cuda_include crt/host_config.h HINTS ${beside} PATHS /usr/local/cuda PATH_SUFFIXES include REQUIRED NO_CACHE)
  find_path(nccl_include nccl.h HINTS ${beside} PATHS /usr/local/cuda PATH_SUFFIXES include REQUIRED NO_CACHE)
  foreach(name cudart nvrtc)
    find_library(${name} NAMES lib${name}.so.13 lib${name}.so.12 ${name} HINTS ${beside} "${torch}" PATHS /usr/local/cuda
                 PATH_SUFFIXES lib lib64 NAMES_PER_DIR REQUIRED NO_CACHE)
  endforeach()
  target_include_directories(meshplan_libtorch SYSTEM INTERFACE "${nccl_include}" "${cuda_include}")
  target_compile_definitions(meshplan_libtorch INTERFACE USE_C10D_NCCL)
  # The driver's own library is not linked: LibTorch loads it on first use, so the worker starts without one.
  target_link_libraries(meshplan_libtorch INTERFACE "${torch}/lib/libtorch_cuda.so" "${torch}/lib/libc10_cuda.so" "${cudart}"
                                                    "${nvrtc}")
endif()
