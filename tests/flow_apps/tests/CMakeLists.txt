coppice_add_test(flow-apps LIBRARIES coppice_app_runner DEVICES cpu gpu)
add_dependencies(test-flow-apps sample-own-physics sample-hosted tutorial-hartmann)
