# The stand-ins for GLib's functions. Other test builds only name the targets, for clang-tidy.
file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_library(races SHARED EXCLUDE_FROM_ALL ${sources})
# It finds the real functions by name, so the linker cannot tell that it needs the libraries.
target_link_libraries(races PRIVATE -Wl,--no-as-needed PkgConfig::GIO PkgConfig::CJSON)

if(KERF_SANITIZE STREQUAL thread)
  # Every later target loads it ahead of GLib.
  link_libraries(-Wl,--push-state,--no-as-needed races -Wl,--pop-state)
endif()

kerf_program(race-probe ${CMAKE_CURRENT_LIST_DIR}/probe PkgConfig::GIO)
if(NOT KERF_SANITIZE STREQUAL thread)
  set_target_properties(race-probe PROPERTIES EXCLUDE_FROM_ALL TRUE)
endif()
