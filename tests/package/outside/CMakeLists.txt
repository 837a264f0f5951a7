# A user's project. The test copies it out of the tree, and adds the tutorial's first app as diffuse.cpp.
# For an installed package it adds the tutorial's flow app too.
cmake_minimum_required(VERSION 3.22)
project(Outside LANGUAGES CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(Coppice GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(Coppice)
else()
  find_package(Coppice 0.1 REQUIRED COMPONENTS sweep flow)
  coppice_add_app(hartmann SOURCES hartmann.cpp LIBRARIES Coppice::flow)
endif()

coppice_add_app(own-ranks SOURCES own_ranks.cpp)
if(TARGET Coppice::app)
  coppice_add_app(diffuse SOURCES diffuse.cpp)
endif()
