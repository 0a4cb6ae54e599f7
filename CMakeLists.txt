cmake_minimum_required(VERSION 3.22)
project(kerf VERSION 0.1.0 LANGUAGES C)

option(KERF_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KERF_TESTS "Build the C tests, and treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_compile_definitions(_GNU_SOURCE KERF_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wmissing-prototypes -fstack-protector-strong)
add_link_options(LINKER:--as-needed LINKER:--no-undefined)
if(KERF_TESTS)
  add_compile_options(-Werror)
endif()
if(KERF_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options(${sanitizers})
  add_link_options(${sanitizers})
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.74)
pkg_check_modules(GIO REQUIRED IMPORTED_TARGET gio-2.0)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(GIT2 REQUIRED IMPORTED_TARGET libgit2)
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp)
pkg_check_modules(NCURSES REQUIRED IMPORTED_TARGET ncursesw)

include(cmake/targets.cmake)

# The public contracts. Every other header is seen only by the targets that name its folder here.
add_library(contracts INTERFACE)
target_include_directories(contracts INTERFACE src/include)

kerf_folder(base src/base SHARED PUBLIC PkgConfig::GLIB PkgConfig::CJSON)
set_target_properties(base PROPERTIES OUTPUT_NAME kerf-base)

# The engine: libkerf.so, loaded after the first frame.
kerf_folder(journal src/journal STATIC PUBLIC base)
kerf_folder(sandbox src/sandbox STATIC PUBLIC base)
kerf_folder(provider src/provider STATIC PUBLIC base PkgConfig::GIO PRIVATE PkgConfig::CURL)
kerf_folder(workspace src/workspace STATIC PUBLIC base PkgConfig::GIO PRIVATE sandbox PkgConfig::GIT2)
kerf_folder(permission src/permission STATIC PUBLIC workspace)
kerf_folder(extension src/extension STATIC PUBLIC permission contracts)
kerf_folder(agent src/agent STATIC PUBLIC extension provider journal)
kerf_folder(session src/session MODULE PRIVATE agent)
set_target_properties(session PROPERTIES OUTPUT_NAME kerf)

kerf_program(kerf-sandbox src/sandbox/launcher PkgConfig::SECCOMP)
kerf_program(kerf-manifest src/extension/manifest extension)

# The executable links only light libraries.
kerf_folder(terminal ui/terminal STATIC PUBLIC base contracts PRIVATE PkgConfig::NCURSES)
kerf_program(kerf src/cli terminal)
set_target_properties(kerf PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

kerf_folder(tool src/tool STATIC PUBLIC base contracts)
file(GLOB extension_folders CONFIGURE_DEPENDS extensions/*)
foreach(folder ${extension_folders})
  kerf_extension(${folder})
endforeach()

if(KERF_TESTS)
  add_subdirectory(tests/unit)
  add_subdirectory(tests/plugins)
endif()
