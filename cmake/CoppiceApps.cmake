# What projects that use Coppice call. It is installed with the package.
# The global property COPPICE_HAS_CUDA says how Coppice is built, as a parent project cannot see our variables.
cmake_policy(VERSION 3.22)

# In a CUDA build, enables CUDA with C++20 in the current folder and those below it.
# A parent project does not inherit that from Coppice, and a function cannot do it: hence the macros in this file.
macro(coppice_enable_cuda)
  get_property(_coppice_has_cuda GLOBAL PROPERTY COPPICE_HAS_CUDA)
  if(_coppice_has_cuda)
    if(NOT CMAKE_CUDA_COMPILER_LOADED)
      enable_language(CUDA)
    endif()
    # CMake before 3.25.2 does not know nvcc's flag for C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
endmacro()

# Has nvcc compile these C++ sources in a CUDA build, as those must be that hand their own kernels to a sweep.
macro(coppice_kernel_sources)
  coppice_enable_cuda()
  if(_coppice_has_cuda)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  endif()
endmacro()

# CMake's empty build type does not optimise, which makes sweeps many times slower.
function(coppice_optimise_by_default target)
  if(CMAKE_BUILD_TYPE OR CMAKE_CONFIGURATION_TYPES)
    return()
  endif()
  foreach(language CXX CUDA)
    if(NOT CMAKE_${language}_FLAGS MATCHES "(^| )-O")
      target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:${language}>:-O3>)
      target_compile_definitions(${target} PRIVATE $<$<COMPILE_LANGUAGE:${language}>:NDEBUG>)
    endif()
  endforeach()
endfunction()

# coppice_add_app(NAME [SOURCES ...] [HOST_SOURCES ...] [LIBRARIES ...] [MODULES ...])
# Makes the executable bin/NAME, linked to MODULES: by default sweep, reduce, transfer, solve and, where it is built, app.
# SOURCES may hold kernels, so nvcc compiles them in a CUDA build. The host compiler compiles HOST_SOURCES.
# `.cu` files count only in a CUDA build.
macro(coppice_add_app)
  coppice_enable_cuda()
  _coppice_add_app(${ARGV})
endmacro()

function(_coppice_add_app name)
  cmake_parse_arguments(arg "" "" "SOURCES;HOST_SOURCES;LIBRARIES;MODULES" ${ARGN})
  set(sources ${arg_SOURCES} ${arg_HOST_SOURCES})
  if(arg_UNPARSED_ARGUMENTS OR NOT sources)
    message(FATAL_ERROR "Usage: coppice_add_app(NAME [SOURCES ...] [HOST_SOURCES ...] [LIBRARIES ...] [MODULES ...])")
  endif()
  if(NOT _coppice_has_cuda)
    list(FILTER sources EXCLUDE REGEX "\\.cu$")
  endif()
  list(FILTER arg_SOURCES INCLUDE REGEX "\\.(cpp|cc|cxx)$")
  if(arg_SOURCES)
    coppice_kernel_sources(${arg_SOURCES})
  endif()

  add_executable(${name} ${sources})
  coppice_optimise_by_default(${name})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  set(usual app solve transfer sweep reducers reduce)
  if(arg_MODULES)
    set(usual)
  endif()
  foreach(module IN LISTS arg_MODULES usual)
    if(TARGET Coppice::${module} OR arg_MODULES)
      target_link_libraries(${name} PRIVATE Coppice::${module})
    endif()
  endforeach()
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX CUDA_STANDARD 20)
  if(NOT CMAKE_RUNTIME_OUTPUT_DIRECTORY)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
  endif()
endfunction()
