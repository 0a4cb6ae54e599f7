# Extensions for the tests to load, made with nothing but the ABI's header.
function(test_plugin name)
  add_library(plugin-${name} MODULE probe.c)
  target_link_libraries(plugin-${name} PRIVATE contracts)
  target_compile_definitions(plugin-${name} PRIVATE ${ARGN})
  set_target_properties(plugin-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${KERF_LIB_DIR}/test-plugins)
endfunction()

test_plugin(probe)
test_plugin(future PROBE_ABI=99)
test_plugin(nameless kerf_extension=another_symbol)
test_plugin(misnamed PROBE_PREFIX="no good ")
