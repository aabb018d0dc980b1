add_executable(trilume_cli)
trilume_sources(trilume_cli .)
target_include_directories(trilume_cli PRIVATE .)
set_target_properties(trilume_cli PROPERTIES OUTPUT_NAME trilume)
target_link_libraries(trilume_cli PRIVATE trilume trilume_internal fmt::fmt CLI11::CLI11
                                          nlohmann_json::nlohmann_json)
# The command spends its time in the library, and compiles twice as fast this way.
target_compile_options(trilume_cli PRIVATE $<IF:$<BOOL:${TRILUME_SANITIZE}>,-Og,-O1>)
