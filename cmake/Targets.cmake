include(${CMAKE_CURRENT_LIST_DIR}/Boundaries.cmake)

# Every module adds itself to this.
add_library(coppice_all INTERFACE)
add_library(Coppice::Coppice ALIAS coppice_all)
set_target_properties(coppice_all PROPERTIES EXPORT_NAME Coppice)

# The sources in and below the current folder. `.cu` files count only in a CUDA build.
function(coppice_folder_sources result)
  set(patterns *.cpp *.hpp)
  if(COPPICE_HAS_CUDA)
    list(APPEND patterns *.cu)
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Builds the `*_avx512.cpp` sources for AVX-512. The linker keeps any one copy of an inline function, so they must leave
# none that other sources have too. Hence they flatten their functions, are optimised in every build type, and a test
# reads their symbols.
function(coppice_widen_sources sources)
  list(FILTER sources INCLUDE REGEX "_avx512\\.cpp$")
  set(options -O3 -Wno-psabi)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND options -march=x86-64-v4 -mprefer-vector-width=512)
  endif()
  set_property(SOURCE ${sources} PROPERTY COMPILE_OPTIONS ${options})
endfunction()

# coppice_add_module(NAME [MODULES ...] [FOLDERS ...] [PUBLIC ...] [PRIVATE ...])
# Makes the target Coppice::NAME from the current folder. MODULES are the modules it may include, with theirs.
# FOLDERS is the order of its folders, if it has more than `detail`: see Boundaries.cmake.
function(coppice_add_module name)
  cmake_parse_arguments(arg "" "" "MODULES;FOLDERS;PUBLIC;PRIVATE" ${ARGN})
  coppice_folder_sources(sources)
  set(target coppice_${name})
  add_library(${target} STATIC ${sources})
  add_library(Coppice::${name} ALIAS ${target})
  coppice_widen_sources("${sources}")

  set(reachable ${name})
  foreach(module IN LISTS arg_MODULES)
    get_target_property(theirs coppice_${module} COPPICE_REACHABLE_MODULES)
    list(APPEND reachable ${theirs})
    target_link_libraries(${target} PUBLIC coppice_${module})
  endforeach()
  list(REMOVE_DUPLICATES reachable)
  coppice_check_modules("${sources}" "${reachable}")
  if(NOT arg_FOLDERS)
    set(arg_FOLDERS detail)
  endif()
  coppice_check_folders(${name} "${arg_FOLDERS}")
  set_target_properties(${target} PROPERTIES
    COPPICE_REACHABLE_MODULES "${reachable}" LINKER_LANGUAGE CXX EXPORT_NAME ${name})
  target_link_libraries(${target} PUBLIC coppice_options ${arg_PUBLIC}
                        PRIVATE $<BUILD_INTERFACE:coppice_warnings> ${arg_PRIVATE})
  coppice_optimise_by_default(${target})
  target_link_libraries(coppice_all INTERFACE ${target})
endfunction()
