coppice_add_app(coppice-flow HOST_SOURCES main.cpp LIBRARIES Coppice::flow coppice_warnings)
