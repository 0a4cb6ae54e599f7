#include "sandbox/environment.h"

#include <string.h>

/* Tools' prefixes are not listed whole, since they hold the likes of CARGO_REGISTRY_TOKEN. */
static const char allowed[] =
    "PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_* LOCALE_ARCHIVE TZ CI "
    "XDG_CONFIG_HOME XDG_CONFIG_DIRS XDG_DATA_HOME XDG_DATA_DIRS "
    "GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL EMAIL "
    "GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GIT_CEILING_DIRECTORIES "
    "CC CXX AR LD CFLAGS CXXFLAGS CPPFLAGS LDFLAGS MAKEFLAGS CPATH C_INCLUDE_PATH "
    "CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH "
    "CMAKE_GENERATOR CMAKE_TOOLCHAIN_FILE VCPKG_ROOT CUDA_HOME NIX_CFLAGS_COMPILE NIX_LDFLAGS "
    "CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS RUST_BACKTRACE "
    "GOROOT GOPATH GOMODCACHE GOFLAGS GOTOOLCHAIN GOPRIVATE CGO_ENABLED "
    "VIRTUAL_ENV PYTHONPATH PYTHONHOME PYTHONDONTWRITEBYTECODE PYENV_ROOT PYENV_VERSION "
    "CONDA_PREFIX CONDA_DEFAULT_ENV "
    "NODE_PATH NODE_ENV NODE_OPTIONS NVM_DIR VOLTA_HOME PNPM_HOME BUN_INSTALL "
    "JAVA_HOME MAVEN_HOME GRADLE_HOME ANDROID_HOME DOTNET_ROOT "
    "GEM_HOME GEM_PATH RBENV_ROOT PERL5LIB ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR";

/* Mirrors of package registries. A URL with a password in it is kept back. */
static const char allowed_unless_secret[] =
    "PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST UV_INDEX_URL UV_DEFAULT_INDEX "
    "npm_config_registry NPM_CONFIG_REGISTRY GOPROXY GOSUMDB GONOSUMDB GONOPROXY";

/* These name things that the sandbox puts out of reach. */
static const char allowed_when_bare[] =
    "TMPDIR XDG_CACHE_HOME XDG_RUNTIME_DIR SSH_AUTH_SOCK CARGO_TARGET_DIR "
    "DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG KUBECONFIG GNUPGHOME GIT_SSH GIT_SSH_COMMAND "
    "DBUS_SESSION_BUS_ADDRESS PGHOST PGPORT PGUSER PGDATABASE "
    "http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY";

/* Nobody is there to page, edit or answer. git's editor accepts the message that git offers. */
static const char *const unattended[][2] = {
    { "TERM", "dumb" },
    { "PAGER", "cat" },
    { "GIT_PAGER", "cat" },
    { "EDITOR", "false" },
    { "VISUAL", "false" },
    { "GIT_EDITOR", "true" },
    { "GIT_SEQUENCE_EDITOR", "true" },
    { "GIT_TERMINAL_PROMPT", "0" },
    { "DEBIAN_FRONTEND", "noninteractive" },
    { "PYTHONUNBUFFERED", "1" },
};

static const char *const caches[][2] = {
    { "XDG_CACHE_HOME", "" },
    { "GOCACHE", "go-build" },
    { "CCACHE_DIR", "ccache" },
    { "npm_config_cache", "npm" },
};

static GStrv
inherit(GStrv environment, const char *names, const char *unless_it_has)
{
    g_auto(GStrv) patterns = g_strsplit(names, " ", -1);
    g_auto(GStrv) present = g_listenv();
    for (char **pattern = patterns; *pattern != NULL; pattern++) {
        g_autoptr(GPatternSpec) wanted = g_pattern_spec_new(*pattern);
        for (char **name = present; *name != NULL; name++) {
            if (g_pattern_spec_match_string(wanted, *name) &&
                strpbrk(g_getenv(*name), unless_it_has) == NULL)
                environment = g_environ_setenv(environment, *name, g_getenv(*name), TRUE);
        }
    }
    return environment;
}

static GStrv
common_environment(char *const *more)
{
    GStrv environment = inherit(inherit(NULL, allowed, ""), allowed_unless_secret, "@?");
    for (gsize i = 0; i < G_N_ELEMENTS(unattended); i++)
        environment = g_environ_setenv(environment, unattended[i][0], unattended[i][1], TRUE);
    for (; *more != NULL; more++) {
        if (g_getenv(*more) != NULL)
            environment = g_environ_setenv(environment, *more, g_getenv(*more), TRUE);
    }
    return environment;
}

GStrv
kerf_environment_bare(char *const *more)
{
    return inherit(common_environment(more), allowed_when_bare, "");
}

GStrv
kerf_environment_confined(char *const *more, const char *tmp, const char *cache)
{
    GStrv environment = g_environ_setenv(common_environment(more), "TMPDIR", tmp, TRUE);
    /* To git, a workspace below the top of its repository is on another file system. */
    environment = g_environ_setenv(environment, "GIT_DISCOVERY_ACROSS_FILESYSTEM", "1", TRUE);
    g_autofree char *base = cache != NULL ? g_strdup(cache) : g_build_filename(tmp, ".cache", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(caches); i++) {
        g_autofree char *folder = g_build_filename(base, caches[i][1], NULL);
        environment = g_environ_setenv(environment, caches[i][0], folder, TRUE);
    }
    return environment;
}
