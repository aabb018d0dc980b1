# The install component "bundle": the programs, with the libraries that another Linux machine may
# lack. The C and C++ runtimes and the GPU driver are the host's own.

set(bundled trilume_cli trilume_tests trilume_bench)
set_property(TARGET ${bundled} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../lib")
set_property(TARGET trilume trilume_assimp APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
foreach(program IN LISTS bundled ITEMS trilume_assimp)
  # Unlike a RUNPATH, an RPATH also finds the libraries' own libraries.
  target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
endforeach()

install(TARGETS trilume ${bundled} RUNTIME_DEPENDENCY_SET libraries
        RUNTIME DESTINATION bin COMPONENT bundle EXCLUDE_FROM_ALL
        LIBRARY DESTINATION lib COMPONENT bundle EXCLUDE_FROM_ALL NAMELINK_SKIP)
install(TARGETS trilume_assimp RUNTIME_DEPENDENCY_SET libraries
        RUNTIME DESTINATION lib COMPONENT bundle EXCLUDE_FROM_ALL)
install(RUNTIME_DEPENDENCY_SET libraries
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|cuda)\\.so"
        LIBRARY DESTINATION lib COMPONENT bundle EXCLUDE_FROM_ALL)
install(DIRECTORY tests/io/cases DESTINATION share COMPONENT bundle EXCLUDE_FROM_ALL)
