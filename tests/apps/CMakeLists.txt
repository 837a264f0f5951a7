if(NOT TARGET coppice-flow)
  return()
endif()
find_package(VTK 9.1 REQUIRED COMPONENTS CommonCore CommonDataModel IOXML IOXMLParser)
coppice_add_test(apps LIBRARIES Coppice::flow coppice_app_runner ${VTK_LIBRARIES} DEVICES cpu gpu)
set_source_files_properties(results_test.cpp PROPERTIES
  COMPILE_DEFINITIONS COPPICE_FLOW_EXAMPLES="${PROJECT_SOURCE_DIR}/apps/flow")
add_dependencies(test-apps coppice-flow coppice-bench coppice-heat coppice-gray-scott coppice-wave
                 tutorial-diffusion tutorial-rod tutorial-pipe tutorial-ensemble)
