# What `cmake --install` installs. Nothing in it names the prefix, so the result can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

list(TRANSFORM modules PREPEND coppice_ OUTPUT_VARIABLE libraries)
if(TARGET coppice_reducers)
  list(APPEND libraries coppice_reducers)
endif()
install(TARGETS ${libraries} coppice_all coppice_options EXPORT CoppiceTargets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
list(TRANSFORM modules PREPEND src/coppice/ OUTPUT_VARIABLE folders)
install(DIRECTORY ${folders} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/coppice
        FILES_MATCHING PATTERN *.hpp PATTERN *.cuh)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Coppice)
set(generated ${PROJECT_BINARY_DIR}/package-config)
if(COPPICE_BUILD_APPS)
  get_directory_property(vtk_components DIRECTORY src/coppice/io DEFINITION VTK_LIBRARIES)
  list(TRANSFORM vtk_components REPLACE "^VTK::" "")
endif()
configure_file(cmake/CoppiceConfig.cmake.in ${generated}/CoppiceConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/CoppiceConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT CoppiceTargets NAMESPACE Coppice:: DESTINATION ${package_folder})
install(FILES ${generated}/CoppiceConfig.cmake ${generated}/CoppiceConfigVersion.cmake cmake/CoppiceApps.cmake
              cmake/CoppiceHdf5.cmake DESTINATION ${package_folder})

set(manual_folder ${CMAKE_INSTALL_DATADIR}/doc/coppice)
file(GLOB readme CONFIGURE_DEPENDS README.md)
install(FILES LICENSE ${readme} DESTINATION ${manual_folder})
install(DIRECTORY docs DESTINATION ${manual_folder} PATTERN CMakeLists.txt EXCLUDE)

# Installs the executables that a folder of apps/ makes, and its scenarios with the files that they read.
function(coppice_install_app folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
      # Libraries outside the system's folders, such as a cluster's MPI, are found where the build found them.
      set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
      install(TARGETS ${target})
    endif()
  endforeach()
  file(GLOB examples CONFIGURE_DEPENDS ${folder}/*.toml ${folder}/*.stl ${folder}/*.raw ${folder}/*.csv)
  if(examples)
    cmake_path(GET folder FILENAME name)
    install(FILES ${examples} DESTINATION ${CMAKE_INSTALL_DATADIR}/coppice/examples/${name})
  endif()
endfunction()

if(COPPICE_BUILD_APPS)
  install(FILES src/coppice/coppice.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/coppice)
  get_directory_property(folders DIRECTORY apps SUBDIRECTORIES)
  list(FILTER folders EXCLUDE REGEX "/(docs/tutorial|own_physics)$")
  foreach(folder IN LISTS folders)
    coppice_install_app(${folder})
  endforeach()
endif()
