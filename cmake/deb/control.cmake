# Runs when CPack starts: the fields that depend on who packages, and where.

if(NOT EXISTS "${CPACK_KERF_LIB_DIR}/grammars/.complete" AND NOT CPACK_KERF_WITHOUT_GRAMMARS)
  message(FATAL_ERROR "The build lacks some of its grammars, so the package would show their code "
    "as plain text. Build again to fetch them, or run scripts/package --without-grammars.")
endif()

set(name "$ENV{DEBFULLNAME}")
set(address "$ENV{DEBEMAIL}")
if(NOT name)
  set(name "The kerf contributors")
endif()
if(NOT address)
  set(address kerf@example.org)
endif()
if(address MATCHES "<")
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "${address}")
else()
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "${name} <${address}>")
endif()

if(CPACK_KERF_STATIC_LAUNCHER)
  execute_process(OUTPUT_VARIABLE sources COMMAND_ERROR_IS_FATAL ANY
    COMMAND dpkg-query --show "--showformat=\${source:Package} (= \${source:Version}), "
      libc6-dev libseccomp-dev)
  string(REGEX REPLACE ", $" "" sources "${sources}")
  # CPack has no variable for this field, so it follows another.
  set(CPACK_DEBIAN_PACKAGE_SECTION "devel\nBuilt-Using: ${sources}")
endif()
