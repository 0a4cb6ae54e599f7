# Highlighting: the library, and the grammars that it loads.

# Debian's pkg-config file gives a wrong version, so none is asked for.
pkg_check_modules(TREE_SITTER REQUIRED IMPORTED_TARGET tree-sitter)

# Shared, so that the terminal, the engine and extensions load each grammar once between them.
kerf_folder(syntax src/syntax SHARED PUBLIC base PkgConfig::TREE_SITTER)
set_target_properties(syntax PROPERTIES OUTPUT_NAME kerf-syntax)
target_link_libraries(session PRIVATE syntax)

# The terminal loads it on first use, so that start-up does not pay for it.
target_include_directories(terminal PRIVATE ${CMAKE_BINARY_DIR}/include/syntax)

file(GLOB_RECURSE grammar_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/grammars/*)
add_custom_command(OUTPUT ${KERF_LIB_DIR}/grammars/.complete
  COMMAND ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER}
    ${PROJECT_SOURCE_DIR}/grammars/build ${KERF_LIB_DIR}/grammars
  DEPENDS ${grammar_files} COMMENT "Providing the grammars" VERBATIM)
add_custom_target(grammars ALL DEPENDS ${KERF_LIB_DIR}/grammars/.complete)

