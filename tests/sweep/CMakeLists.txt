coppice_kernel_sources(sweep_test.cpp coupled_sweep_test.cpp faces_test.cpp stray_read_test.cpp)
coppice_add_test(sweep LIBRARIES Coppice::sweep RANKS 1 3 DEVICES cpu fibres gpu)
