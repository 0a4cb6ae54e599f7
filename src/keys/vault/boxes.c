/* boxes.c: keys sealed under a passphrase. docs/login.md has the format. */
#include "base/error.h"
#include "vault.h"

#include <sodium.h>

enum {
    NONCE = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES,
    TAG = crypto_aead_xchacha20poly1305_ietf_ABYTES,
    PASSES = 3,
    MEMORY_MB = 64,
    MOST_PASSES = 16,
    MOST_MEMORY_MB = 1024,
};

typedef struct {
    guchar bytes[crypto_aead_xchacha20poly1305_ietf_KEYBYTES];
} Secret;

static guchar *
decode(const cJSON *object, const char *name, gsize *length)
{
    return g_base64_decode(kerf_json_get_string(object, name, ""), length);
}

static cJSON *
encode(const guchar *bytes, gsize length)
{
    g_autofree char *text = g_base64_encode(bytes, length);
    return kerf_json_string(text);
}

static cJSON *
seal(const Secret *secret, const char *text, const char *origin)
{
    gsize length = strlen(text);
    g_autofree guchar *box = g_malloc(NONCE + length + TAG);
    randombytes_buf(box, NONCE);
    crypto_aead_xchacha20poly1305_ietf_encrypt(box + NONCE, NULL, (const guchar *)text, length,
                                               (const guchar *)origin, strlen(origin), NULL, box,
                                               secret->bytes);
    return encode(box, NONCE + length + TAG);
}

static char *
unseal(const Secret *secret, const cJSON *holder, const char *origin)
{
    gsize length;
    g_autofree guchar *box = decode(holder, "box", &length);
    if (length < NONCE + TAG)
        return NULL;
    g_autofree char *text = g_malloc0(length);
    return crypto_aead_xchacha20poly1305_ietf_decrypt((guchar *)text, NULL, NULL, box + NONCE,
                                                      length - NONCE, (const guchar *)origin,
                                                      strlen(origin), box, secret->bytes) == 0
               ? g_steal_pointer(&text)
               : NULL;
}

static gboolean
damaged(GError **error)
{
    return kerf_fail(error, KERF_ERROR_INVALID,
                     "keys.json is damaged. Run kerf logout, then kerf login.");
}

static gboolean
derive(Secret *secret, const cJSON *request, const cJSON *lock, GError **error)
{
    gsize length, salt_length;
    g_autofree guchar *passphrase = decode(request, "passphrase", &length);
    g_autofree guchar *salt = decode(lock, "salt", &salt_length);
    gint64 passes = kerf_json_get_int(lock, "passes", 0);
    gint64 memory = kerf_json_get_int(lock, "memory_mb", 0);
    if (salt_length != crypto_pwhash_SALTBYTES || passes < 1 || passes > MOST_PASSES ||
        memory < 1 || memory > MOST_MEMORY_MB)
        return damaged(error);
    if (sodium_init() < 0 ||
        crypto_pwhash(secret->bytes, sizeof secret->bytes, (const char *)passphrase, length, salt,
                      passes, memory << 20, crypto_pwhash_ALG_ARGON2ID13) != 0)
        return kerf_fail_errno(error, "Cannot hash the passphrase");
    return TRUE;
}

/* The lock has an empty box, which tells a wrong passphrase from a damaged key. */
static gboolean
unlock(Secret *secret, const cJSON *request, GError **error)
{
    const cJSON *lock = kerf_json_get(request, "lock");
    if (!derive(secret, request, lock, error))
        return FALSE;
    g_autofree char *proof = unseal(secret, lock, "");
    return proof != NULL || kerf_fail(error, KERF_ERROR_DENIED, "The passphrase is wrong.");
}

static cJSON *
make_lock(Secret *secret, const cJSON *request, GError **error)
{
    guchar salt[crypto_pwhash_SALTBYTES];
    randombytes_buf(salt, sizeof salt);
    g_autoptr(cJSON) lock =
        kerf_json_object("salt", encode(salt, sizeof salt), "passes", kerf_json_int(PASSES),
                         "memory_mb", kerf_json_int(MEMORY_MB), NULL);
    if (!derive(secret, request, lock, error))
        return NULL;
    kerf_json_set(lock, "box", seal(secret, "", ""));
    return g_steal_pointer(&lock);
}

cJSON *
kerf_vault_seal(const cJSON *request, GError **error)
{
    Secret secret;
    const cJSON *given = kerf_json_get(request, "lock");
    cJSON *lock = given == NULL                     ? make_lock(&secret, request, error)
                  : unlock(&secret, request, error) ? kerf_json_copy(given)
                                                    : NULL;
    if (lock == NULL)
        return NULL;
    return kerf_json_object("lock", lock, "box",
                            seal(&secret, kerf_json_get_string(request, "key", ""),
                                 kerf_json_get_string(request, "origin", "")),
                            NULL);
}

cJSON *
kerf_vault_open(const cJSON *request, GError **error)
{
    Secret secret;
    if (!unlock(&secret, request, error))
        return NULL;
    g_autofree char *key = unseal(&secret, request, kerf_json_get_string(request, "origin", ""));
    if (key != NULL)
        return kerf_json_object("key", kerf_json_string(key), NULL);
    damaged(error);
    return NULL;
}

cJSON *
kerf_vault_check(const cJSON *request, GError **error)
{
    Secret secret;
    return unlock(&secret, request, error) ? cJSON_CreateObject() : NULL;
}
