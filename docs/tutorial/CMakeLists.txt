foreach(name diffusion rod pipe ensemble)
  coppice_add_app(tutorial-${name} SOURCES ${name}.cpp LIBRARIES coppice_warnings)
endforeach()
coppice_add_app(tutorial-hartmann SOURCES hartmann.cpp LIBRARIES Coppice::flow coppice_warnings)
