# Every program and library loads this ahead of GLib, so that its functions stand in for GLib's.
file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_library(races SHARED ${sources})
target_link_libraries(races PRIVATE PkgConfig::GIO)
link_libraries(-Wl,--push-state,--no-as-needed races -Wl,--pop-state)
