# Runs at the end of `cmake --install`, when the prefix is known.

get_filename_component(KERF_LIB_DIR "${CMAKE_INSTALL_PREFIX}/lib/kerf" ABSOLUTE)
set(staged "$ENV{DESTDIR}${KERF_LIB_DIR}")
list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${KERF_LIB_DIR}/kerf-sandbox.apparmor")

# The profile names the launcher by its full path, which AppArmor reads as a pattern.
string(REGEX REPLACE "[][{}*?^\"]" "\\\\\\0" KERF_LIB_DIR "${KERF_LIB_DIR}")
configure_file("${CMAKE_CURRENT_LIST_DIR}/../src/sandbox/kerf-sandbox.apparmor.in"
  "${staged}/kerf-sandbox.apparmor" @ONLY NO_SOURCE_PERMISSIONS)

if(CMAKE_INSTALL_DO_STRIP)
  execute_process(WORKING_DIRECTORY "${staged}" COMMAND_ERROR_IS_FATAL ANY
    COMMAND find ../../bin/kerf . -type f ( -name *.so -o -perm -u+x )
      -exec "${CMAKE_STRIP}" --strip-unneeded --remove-section=.comment {} +)
endif()

# With a manifest older than itself, an extension would be loaded at every start.
execute_process(WORKING_DIRECTORY "${staged}" COMMAND_ERROR_IS_FATAL ANY
  COMMAND find extensions -name *.json -exec touch {} +)
