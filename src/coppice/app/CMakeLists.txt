find_package(Boost REQUIRED COMPONENTS program_options)
find_package(tomlplusplus REQUIRED)
find_package(muparser REQUIRED)
find_package(nlohmann_json REQUIRED)
coppice_add_module(app MODULES io transfer FOLDERS scenario platform results run
  PRIVATE Boost::program_options tomlplusplus::tomlplusplus muparser::muparser nlohmann_json::nlohmann_json)
coppice_sanitize_fully(coppice_app)
