configure_file(${PROJECT_SOURCE_DIR}/extensions/codemode/runtime.js ${KERF_LIB_DIR}/codemode.js COPYONLY)
