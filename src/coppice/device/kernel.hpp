#pragma once

/// Marks a function that runs inside sweeps, on the CPU and on the GPU.
#ifdef __CUDACC__
#define COPPICE_KERNEL __host__ __device__ __forceinline__
#else
#define COPPICE_KERNEL __attribute__((always_inline)) inline
#endif

/// The same for a large one that many kernels call, and few runs need. A CPU has one copy of it, which builds sooner.
#ifdef __CUDACC__
#define COPPICE_RARE_KERNEL COPPICE_KERNEL
#else
#define COPPICE_RARE_KERNEL __attribute__((noinline)) inline
#endif

/// Unrolls the loop that follows, so that the arrays it indexes stay in registers.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define COPPICE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define COPPICE_UNROLL
#else
#define COPPICE_UNROLL _Pragma("GCC unroll 32")
#endif

/// For a loop that alternates between two buffers.
#ifdef __CUDA_ARCH__
#define COPPICE_UNROLL_TWICE _Pragma("unroll 2")
#else
#define COPPICE_UNROLL_TWICE
#endif

/// For loops that a CPU should be left to vectorise.
#ifdef __CUDA_ARCH__
#define COPPICE_UNROLL_ON_GPU _Pragma("unroll")
#define COPPICE_NO_UNROLL_ON_GPU _Pragma("unroll 1")
#else
#define COPPICE_UNROLL_ON_GPU
#define COPPICE_NO_UNROLL_ON_GPU
#endif
