coppice_add_app(coppice-flow HOST_SOURCES main.cpp MODULES flow LIBRARIES coppice_warnings)
