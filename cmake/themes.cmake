# Puts the themes beside the engine.
file(GLOB themes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/themes/*.json)
file(REMOVE_RECURSE ${KERF_LIB_DIR}/themes)
foreach(theme ${themes})
  get_filename_component(name ${theme} NAME)
  configure_file(${theme} ${KERF_LIB_DIR}/themes/${name} COPYONLY)
endforeach()
target_link_libraries(terminal PRIVATE m)
