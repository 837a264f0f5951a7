#include "coppice/flow/flow_app.hpp"

int main(int argc, char** argv) { return coppice::runFlowApp(argc, argv); }
