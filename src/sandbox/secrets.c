#include "sandbox/secrets.h"

#include "base/paths.h"

#include <unistd.h>

static const char in_home[] =
    ".ssh .gnupg .pki .password-store .netrc .authinfo .authinfo.gpg .git-credentials .env "
    ".aws .azure .oci .kube .docker .s3cfg .boto .vault-token .terraform.d/credentials.tfrc.json "
    ".npmrc .yarnrc.yml .pypirc .gem/credentials .m2/settings.xml .gradle/gradle.properties "
    ".cargo/credentials .cargo/credentials.toml .pgpass .my.cnf "
    ".bash_history .zsh_history .zhistory .history .python_history .node_repl_history "
    ".psql_history .mysql_history .sqlite_history "
    ".mozilla .thunderbird .var/app snap/firefox snap/chromium "
    ".claude .claude.json .codex .gemini .pi";

static const char in_config[] =
    "gcloud gh glab-cli hub git/credentials op rclone sops doctl containers/auth.json "
    "github-copilot mozilla google-chrome chromium BraveSoftware microsoft-edge vivaldi opera";

static const char in_data[] = "keyrings kwalletd fish/fish_history atuin opencode";
static const char in_cache[] = "huggingface/token huggingface/stored_tokens";

/* Only root can read these in the first place. */
static const char in_etc[] = "shadow shadow- gshadow gshadow- ssl/private ssh/ssh_host_rsa_key "
                             "ssh/ssh_host_ecdsa_key ssh/ssh_host_ed25519_key";

/* Variables that move a secret from its usual place, and what to add to their value. */
static const char *const moved[][2] = {
    { "GNUPGHOME", "" },
    { "HISTFILE", "" },
    { "KUBECONFIG", "" },
    { "NETRC", "" },
    { "AWS_SHARED_CREDENTIALS_FILE", "" },
    { "GOOGLE_APPLICATION_CREDENTIALS", "" },
    { "DOCKER_CONFIG", "config.json" },
    { "CARGO_HOME", "credentials.toml" },
};

static void
add_names(GPtrArray *paths, const char *folder, const char *names)
{
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    for (char **name = each; *name != NULL; name++)
        g_ptr_array_add(paths, g_build_filename(folder, *name, NULL));
}

GStrv
kerf_secret_paths(void)
{
    GPtrArray *paths = g_ptr_array_new();
    g_ptr_array_add(paths, kerf_path_config_root());
    g_ptr_array_add(paths, kerf_path_state_root());
    g_ptr_array_add(paths, kerf_path_cache(NULL));
    add_names(paths, g_get_home_dir(), in_home);
    add_names(paths, g_get_user_config_dir(), in_config);
    add_names(paths, g_get_user_data_dir(), in_data);
    add_names(paths, g_get_user_cache_dir(), in_cache);
    if (geteuid() == 0)
        add_names(paths, "/etc", in_etc);
    for (gsize i = 0; i < G_N_ELEMENTS(moved); i++) {
        const char *value = g_getenv(moved[i][0]);
        if (value != NULL && g_path_is_absolute(value) && !g_str_has_prefix(value, "/dev/"))
            g_ptr_array_add(paths, g_build_filename(value, moved[i][1], NULL));
    }
    g_ptr_array_add(paths, NULL);
    return (GStrv)g_ptr_array_free(paths, FALSE);
}
