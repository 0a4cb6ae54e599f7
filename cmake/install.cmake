# What `cmake --install` puts under a prefix. All of it finds the rest by relative paths, and its
# modes depend on no umask.

# CMake would make these under the user's umask, which sudo passes on.
install(CODE [[
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND sh -c "umask 022 && mkdir -p \"$0\" && cd \"$0\" && mkdir -p $*"
      "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/" bin include/kerf lib/pkgconfig share/man/man1 share/doc/kerf
      share/bash-completion/completions share/zsh/site-functions share/fish/vendor_completions.d)]])

# The program is linked a second time. To make room for another RPATH, CMake would pad that of
# build/kerf with empty entries, which the loader takes for the current folder: the workspace.
add_executable(kerf-to-install $<TARGET_OBJECTS:kerf>)
target_link_libraries(kerf-to-install PRIVATE $<TARGET_PROPERTY:kerf,LINK_LIBRARIES>)
add_dependencies(kerf-to-install kerf)
set_target_properties(kerf-to-install PROPERTIES OUTPUT_NAME kerf
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/to-install
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../lib/kerf)
install(TARGETS kerf-to-install DESTINATION bin)

install(DIRECTORY ${KERF_LIB_DIR} DESTINATION lib
  REGEX "/lib/kerf/(llama|unit|test-plugins|session-driver|grammar-builds|[^/]*\\.apparmor)$" EXCLUDE
  PATTERN .complete EXCLUDE
  REGEX "/lib/kerf/kerf-[a-z-]+$"
    PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(FILES src/include/kerf/extension.h DESTINATION include/kerf)

configure_file(cmake/kerf.pc.in kerf.pc @ONLY)
install(FILES ${CMAKE_BINARY_DIR}/kerf.pc DESTINATION lib/pkgconfig)

add_custom_command(OUTPUT kerf.1 COMMAND kerf --manual > kerf.1.new
  COMMAND ${CMAKE_COMMAND} -E rename kerf.1.new kerf.1 DEPENDS kerf VERBATIM)
add_custom_target(manual ALL DEPENDS kerf.1)
install(FILES ${CMAKE_BINARY_DIR}/kerf.1 DESTINATION share/man/man1)
install(FILES README.md LICENSE DESTINATION share/doc/kerf)
install(DIRECTORY docs examples DESTINATION share/doc/kerf)

install(FILES data/completions/kerf.bash DESTINATION share/bash-completion/completions RENAME kerf)
install(FILES data/completions/kerf.zsh DESTINATION share/zsh/site-functions RENAME _kerf)
install(FILES data/completions/kerf.fish DESTINATION share/fish/vendor_completions.d)

install(CODE "set(CMAKE_STRIP \"${CMAKE_STRIP}\")")
install(SCRIPT cmake/installed.cmake)
