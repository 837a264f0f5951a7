coppice_add_module(flow MODULES app lbm)
