# The server, and the planes that call one.

pkg_check_modules(SOUP REQUIRED IMPORTED_TARGET libsoup-3.0>=3.2)

kerf_folder(peer src/remote/peer STATIC PUBLIC base PkgConfig::GIO PRIVATE provider)

kerf_folder(relay src/remote/provider STATIC PUBLIC provider PRIVATE peer)
target_link_libraries(agent PUBLIC relay)

kerf_folder(env src/remote/env STATIC PUBLIC workspace peer)
target_link_libraries(session PRIVATE env)

# Stands in for the engine under --remote-session.
kerf_folder(remote_session src/remote/session MODULE PRIVATE peer contracts)
set_target_properties(remote_session PROPERTIES OUTPUT_NAME kerf-remote)
target_include_directories(kerf PRIVATE ${CMAKE_BINARY_DIR}/include/remote_session)

# It has the engine in it, so that a server has one copy of that.
kerf_folder(serve src/remote/serve MODULE PRIVATE session agent env peer PkgConfig::SOUP)
set_target_properties(serve PROPERTIES OUTPUT_NAME kerf-serve)
target_include_directories(kerf PRIVATE ${CMAKE_BINARY_DIR}/include/serve)

file(GLOB descriptions CONFIGURE_DEPENDS data/api/*.json)
foreach(description ${descriptions})
  get_filename_component(name ${description} NAME)
  configure_file(${description} ${KERF_LIB_DIR}/api/${name} COPYONLY)
endforeach()
