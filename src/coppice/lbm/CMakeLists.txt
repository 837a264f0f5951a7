coppice_add_module(lbm MODULES geometry transfer
  FOLDERS physics cells faces walls engine moments+populations+couplings planning levels)
coppice_keep_from_kernels(lbm/flow_problem.hpp)
