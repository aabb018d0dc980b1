# The wheel holds the module and its stub, with the library and the command beside it.

set(TRILUME_NOTICES "" CACHE PATH "A folder of the licences of the libraries that a wheel will carry")

find_package(nanobind 3 CONFIG REQUIRED)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS)
trilume_sources(_core src)
target_include_directories(_core PRIVATE src)
target_link_libraries(_core PRIVATE trilume trilume_internal fmt::fmt)

# The stub generator imports the module alone, with no NumPy or GPU. It also looks for the package
# that the module's types name, and the empty file keeps it from importing an installed release.
file(TOUCH ${CMAKE_CURRENT_BINARY_DIR}/trilume.py)
nanobind_add_stub(_core_stub MODULE _core OUTPUT _core.pyi DEPENDS _core
                  PYTHON_PATH $<TARGET_FILE_DIR:_core> ${CMAKE_CURRENT_BINARY_DIR})

set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
set_target_properties(trilume_cli PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
set_target_properties(_core trilume trilume_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core LIBRARY DESTINATION trilume)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi DESTINATION trilume)
install(TARGETS trilume trilume_cli LIBRARY DESTINATION trilume/lib RUNTIME DESTINATION trilume/bin)
install(TARGETS trilume_assimp DESTINATION trilume/lib)
install(FILES _trilume_command.py DESTINATION .)
if(TRILUME_NOTICES)
  install(DIRECTORY ${TRILUME_NOTICES}/ DESTINATION trilume/notices)
endif()
