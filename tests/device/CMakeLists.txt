coppice_kernel_sources(launch_test.cpp launch_graphs_test.cpp)
coppice_add_test(device LIBRARIES Coppice::device DEVICES cpu fibres gpu)
