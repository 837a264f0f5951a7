# coppice_options: what all code that includes Coppice needs. coppice_warnings: what our own code adds.
find_package(OpenMP REQUIRED COMPONENTS CXX)

find_program(COPPICE_CCACHE ccache)
# It has nothing to give to a first build, and makes that preprocess each source twice.
if(COPPICE_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT COPPICE_THIS_MACHINE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${COPPICE_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${COPPICE_CCACHE})
endif()

set(architecture ${COPPICE_CPU_ARCH})
if(NOT architecture AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  include(CheckCXXSourceRuns)
  check_cxx_source_runs("int main() { return !(__builtin_cpu_supports(\"avx2\") && __builtin_cpu_supports(\"fma\")); }"
                        COPPICE_HOST_HAS_AVX2)
  if(COPPICE_HOST_HAS_AVX2)
    set(architecture x86-64-v3)
  endif()
endif()

# Compilers fuse the multiplies and adds of one inline function differently in different callers, which would make
# results depend on the decomposition. So contraction is off, and the physics writes `fma` out.
set(host_flags -ffp-contract=off -fno-math-errno -fno-trapping-math)
if(architecture)
  list(APPEND host_flags -march=${architecture})
endif()
list(JOIN host_flags "," nvcc_host_flags)

add_library(coppice_options INTERFACE)
set_target_properties(coppice_options PROPERTIES EXPORT_NAME options)
target_compile_features(coppice_options INTERFACE cxx_std_20)
target_include_directories(coppice_options INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_compile_definitions(coppice_options INTERFACE COPPICE_HAS_CUDA=$<BOOL:${COPPICE_HAS_CUDA}>)
if(COPPICE_BUILD_TESTS)
  target_compile_definitions(coppice_options INTERFACE $<BUILD_INTERFACE:COPPICE_EMULATES_TILES>)
endif()
target_compile_options(coppice_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;--expt-relaxed-constexpr;-Xcompiler=${nvcc_host_flags},${OpenMP_CXX_FLAGS}>")
target_link_libraries(coppice_options INTERFACE OpenMP::OpenMP_CXX)
target_link_options(coppice_options INTERFACE $<HOST_LINK:LINKER:--as-needed>)

add_library(coppice_warnings INTERFACE)
# Options are aggregates whose users name only the fields they set.
target_compile_options(coppice_warnings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")
if(COPPICE_WARNINGS_AS_ERRORS)
  target_compile_options(coppice_warnings INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()

if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Each source then sees the private names of others, and counts as a header.
  set(unity_flags -Wno-shadow -Wshadow=local -Wno-subobject-linkage)
  # The optimiser's guesses change with what it inlines from other sources.
  foreach(warning maybe-uninitialized array-bounds restrict nonnull free-nonheap-object stringop-overflow stringop-overread)
    list(APPEND unity_flags -Wno-error=${warning})
  endforeach()
  target_compile_options(coppice_warnings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${unity_flags}>")
endif()
