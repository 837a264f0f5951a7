coppice_add_module(flow MODULES app lbm FOLDERS case estimates monitors results scenario run)
