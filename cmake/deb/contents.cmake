# Runs on the installed tree before it is packed: what Debian's policy wants otherwise, or besides.

set(usr "${CPACK_TEMPORARY_DIRECTORY}/usr")
set(doc "${usr}/share/doc/kerf")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${usr}/lib/kerf")

file(RENAME "${usr}/share/zsh/site-functions" "${usr}/share/zsh/vendor-completions")
configure_file("${CMAKE_CURRENT_LIST_DIR}/lintian-overrides" "${usr}/share/lintian/overrides/kerf"
  COPYONLY NO_SOURCE_PERMISSIONS)

file(RENAME "${doc}/LICENSE" "${doc}/copyright")
if(CPACK_KERF_STATIC_LAUNCHER)
  file(APPEND "${doc}/copyright" "
/usr/lib/kerf/kerf-sandbox is linked statically with the GNU C Library and
libseccomp, in the versions that the package's Built-Using field names. Both are
under the GNU LGPL 2.1: see /usr/share/common-licenses/LGPL-2.1.
")
endif()
file(GLOB grammars RELATIVE "${usr}/lib/kerf/grammars" "${usr}/lib/kerf/grammars/[a-z]*")
foreach(grammar ${grammars})
  file(READ "${usr}/lib/kerf/grammars/${grammar}/LICENSE" licence)
  file(APPEND "${doc}/copyright" "\n== The grammar in /usr/lib/kerf/grammars/${grammar} ==\n\n${licence}")
  file(REMOVE "${usr}/lib/kerf/grammars/${grammar}/LICENSE")
endforeach()

string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE "${doc}/changelog" "kerf (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * Packaged from the source tree, whose commits list the changes.

 -- ${CPACK_DEBIAN_PACKAGE_MAINTAINER}  ${now}
")
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND gzip -9 --no-name "${doc}/changelog" "${usr}/share/man/man1/kerf.1")
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND chmod -R go=u,go-w "${usr}")
