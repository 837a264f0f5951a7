coppice_add_test(closures LIBRARIES coppice_reference RANKS 1 3 DEVICES cpu fibres gpu)
