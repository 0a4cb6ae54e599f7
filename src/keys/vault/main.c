/* kerf-vault: answers one JSON request on standard input. It is a program, so that libsecret's
 * threads and the memory that a passphrase takes to hash are never kerf's. */
#include "base/error.h"
#include "base/fd.h"
#include "vault.h"

#include <unistd.h>

static const struct {
    const char *type;
    cJSON *(*answer)(const cJSON *request, GError **error);
} kinds[] = {
    { "store", kerf_vault_store }, { "lookup", kerf_vault_lookup }, { "clear", kerf_vault_clear },
    { "seal", kerf_vault_seal },   { "open", kerf_vault_open },     { "check", kerf_vault_check },
};

static cJSON *
answer_input(GError **error)
{
    g_autoptr(GMappedFile) input = g_mapped_file_new_from_fd(STDIN_FILENO, FALSE, error);
    if (input == NULL)
        return NULL;
    g_autoptr(cJSON) request =
        kerf_json_parse(g_mapped_file_get_contents(input), g_mapped_file_get_length(input), NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (kerf_json_has_type(request, kinds[i].type))
            return kinds[i].answer(request, error);
    }
    kerf_fail(error, KERF_ERROR_INVALID, "kerf-vault is for kerf to run.");
    return NULL;
}

int
main(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) answer = answer_input(&error);
    if (answer == NULL)
        answer = kerf_json_object("error", kerf_json_error(error), NULL);
    g_autofree char *printed = kerf_json_print(answer);
    /* libsecret leaks the replies that it gets, which a leak check at exit would blame on us. */
    _exit(!kerf_fd_write(STDOUT_FILENO, printed, strlen(printed)));
}
