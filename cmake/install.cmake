# `cmake --install`: the library, its headers, the command and a package for `find_package(trilume)`.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Source stays compatible from release to release, but the layout of option structs does not.
set_target_properties(trilume PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(trilume_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${lib_from_bin}")
set_target_properties(trilume trilume_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/trilume)
install(TARGETS trilume EXPORT trilume INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS trilume_cli)
install(TARGETS trilume_assimp DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/trilume TYPE INCLUDE)
install(EXPORT trilume NAMESPACE trilume:: FILE trilumeConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(trilumeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/trilumeConfigVersion.cmake DESTINATION ${package_folder})
