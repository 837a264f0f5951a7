find_package(GTest REQUIRED)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Lets Open MPI run in a container, with more ranks than cores.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

# coppice_add_test(NAME LIBRARIES ... [RANKS n...] [DEVICES name...])
# Makes tests/test-NAME from the current folder, and one test for each rank count (default 1) and device (default cpu).
# A `gpu` test is skipped on a machine without one.
function(coppice_add_test name)
  cmake_parse_arguments(arg "" "" "LIBRARIES;RANKS;DEVICES" ${ARGN})
  coppice_folder_sources(sources)
  add_executable(test-${name} ${sources})
  target_link_libraries(test-${name} PRIVATE coppice_test_support coppice_warnings ${arg_LIBRARIES})
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  if(NOT arg_RANKS)
    set(arg_RANKS 1)
  endif()
  if(NOT arg_DEVICES)
    set(arg_DEVICES cpu)
  endif()
  foreach(device IN LISTS arg_DEVICES)
    foreach(ranks IN LISTS arg_RANKS)
      set(test ${name}.${device}.np${ranks})
      set(launcher)
      set(environment ${mpi_environment})
      if(ranks GREATER 1)
        set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks})
        list(APPEND environment OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive)
        # Launchers that run at the same time would race for one session folder.
        list(APPEND environment OMPI_MCA_orte_top_session_dir=${CMAKE_CURRENT_BINARY_DIR}/${test}.session)
      endif()
      add_test(NAME ${test} COMMAND ${launcher} $<TARGET_FILE:test-${name}> --device=${device})
      set_tests_properties(${test} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 900)
    endforeach()
  endforeach()
endfunction()

add_subdirectory(support)
foreach(folder IN LISTS modules ITEMS populations closures refined_flow scaling validation runner restart apps
                                      refined_apps field_apps flow_apps sparse_app sparse_restart cpu_vectors files
                                      views view_apps package)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

add_test(NAME boundaries COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/boundaries_test.py ${CMAKE_COMMAND})

if(TARGET coppice-flow)
  add_test(NAME validate.coarse
           COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/utilities/validate --coarse
                   --program $<TARGET_FILE:coppice-flow> --output ${CMAKE_CURRENT_BINARY_DIR}/validate)
  set_tests_properties(validate.coarse PROPERTIES ENVIRONMENT "${mpi_environment}" PROCESSORS 2 TIMEOUT 900)
endif()

# utilities/install-dependencies makes this environment.
set(python_tools ${PROJECT_SOURCE_DIR}/build/python-env/bin)
if(TARGET coppice-sparse AND EXISTS ${python_tools}/coppice-report)
  add_test(NAME python-tools COMMAND ${python_tools}/python -m unittest
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/python_tools/tests)
  set_tests_properties(python-tools PROPERTIES TIMEOUT 900
                       ENVIRONMENT "${mpi_environment};COPPICE_BIN=$<TARGET_FILE_DIR:coppice-flow>")
endif()
