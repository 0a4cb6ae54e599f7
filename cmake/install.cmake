# What `cmake --install` puts under a prefix. All of it finds the rest by relative paths.

set_target_properties(kerf PROPERTIES INSTALL_RPATH $ORIGIN/../lib/kerf)
install(TARGETS kerf DESTINATION bin)
install(DIRECTORY ${KERF_LIB_DIR} DESTINATION lib USE_SOURCE_PERMISSIONS
  REGEX "/lib/kerf/(llama|unit|test-plugins|session-driver|grammar-builds|[^/]*\\.apparmor)$" EXCLUDE)
install(FILES src/include/kerf/extension.h DESTINATION include/kerf)

configure_file(cmake/kerf.pc.in kerf.pc @ONLY)
install(FILES ${CMAKE_BINARY_DIR}/kerf.pc DESTINATION lib/pkgconfig)

# The profile names the launcher by its full path.
install(CODE "
  set(KERF_LIB_DIR \${CMAKE_INSTALL_PREFIX}/lib/kerf)
  configure_file(${PROJECT_SOURCE_DIR}/src/sandbox/kerf-sandbox.apparmor.in
    \$ENV{DESTDIR}\${KERF_LIB_DIR}/kerf-sandbox.apparmor @ONLY)")
