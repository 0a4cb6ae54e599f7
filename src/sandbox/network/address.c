#include "sandbox/network/address.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <string.h>

#define LOOPBACK "this machine"
#define PRIVATE "a private address"
#define LINK_LOCAL "a link-local address"
#define RESERVED "a reserved address"

enum { MAX_NAME = 253, MAX_LABEL = 63, MAX_PREFIX = 128, MAPPED_AT = 12 };

/* The first that matches decides. */
static const struct {
    const char *range, *kind;
} ranges[] = {
    { "0.0.0.0/8", LOOPBACK },
    { "127.0.0.0/8", LOOPBACK },
    { "10.0.0.0/8", PRIVATE },
    { "100.64.0.0/10", PRIVATE },
    { "172.16.0.0/12", PRIVATE },
    { "192.168.0.0/16", PRIVATE },
    { "169.254.0.0/16", LINK_LOCAL },
    { "168.63.129.16/32", PRIVATE }, /* Azure's host agent */
    { "192.0.0.0/24", RESERVED },
    { "198.18.0.0/15", RESERVED },
    { "224.0.0.0/3", RESERVED },
    { "0.0.0.0/0", NULL },
    { "::/127", LOOPBACK },
    { "fc00::/7", PRIVATE },
    { "fe80::/10", LINK_LOCAL },
    { "2001::/32", RESERVED },
    { "2000::/3", NULL },
};

/* IPv6 ranges that lead to the IPv4 address at this byte: mapped, NAT64 and 6to4. */
static const struct {
    const char *range;
    int at;
} wrappers[] = { { "::ffff:0:0/96", MAPPED_AT },
                 { "64:ff9b::/96", MAPPED_AT },
                 { "2002::/16", 2 } };

static gboolean
is_name(const char *name)
{
    for (const char *label = name;; label++) {
        gsize length = strspn(label, G_CSET_a_2_z G_CSET_DIGITS "-_");
        if (length == 0 || length > MAX_LABEL)
            return FALSE;
        label += length;
        if (*label != '.')
            return *label == '\0' && label - name <= MAX_NAME;
    }
}

static char *
spell_name(const char *written)
{
    g_autofree char *name = g_ascii_strdown(written, -1);
    if (g_str_has_suffix(name, "."))
        name[strlen(name) - 1] = '\0';
    if (!is_name(name))
        return NULL;
    struct in_addr address;
    char text[INET_ADDRSTRLEN];
    if (inet_aton(name, &address) != 0)
        return g_strdup(inet_ntop(AF_INET, &address, text, sizeof text));
    /* Another resolver might still read it as an address. */
    const char *dot = strrchr(name, '.'), *last = dot != NULL ? dot + 1 : name;
    gboolean numeric = last[strspn(last, G_CSET_DIGITS)] == '\0' || g_str_has_prefix(last, "0x");
    return numeric ? NULL : g_steal_pointer(&name);
}

static char *
spell_ipv6(const char *written)
{
    struct in6_addr address;
    char text[INET6_ADDRSTRLEN];
    if (inet_pton(AF_INET6, written, &address) != 1)
        return NULL;
    if (IN6_IS_ADDR_V4MAPPED(&address))
        return g_strdup(inet_ntop(AF_INET, address.s6_addr + MAPPED_AT, text, sizeof text));
    return g_strdup(inet_ntop(AF_INET6, &address, text, sizeof text));
}

char *
kerf_authority_parse(const char *authority, guint *port)
{
    gboolean bracketed = *authority == '[';
    const char *start = authority + bracketed, *end = strchrnul(start, bracketed ? ']' : ':');
    if (bracketed && *end == '\0')
        return NULL;
    const char *rest = end + bracketed;
    guint64 number = *port;
    if (*rest != '\0' &&
        (*rest != ':' || !g_ascii_string_to_unsigned(rest + 1, 10, 1, G_MAXUINT16, &number, NULL)))
        return NULL;
    *port = number;
    g_autofree char *host = g_strndup(start, end - start);
    return bracketed ? spell_ipv6(host) : spell_name(host);
}

char *
kerf_authority_format(const char *host, guint port)
{
    return g_strdup_printf(strchr(host, ':') != NULL ? "[%s]:%u" : "%s:%u", host, port);
}

gboolean
kerf_address_is_within(GInetAddress *address, const char *range)
{
    /* GIO would print a warning for a longer prefix, and then take it for 0. */
    const char *slash = strchr(range, '/');
    if (slash != NULL && !g_ascii_string_to_unsigned(slash + 1, 10, 0, MAX_PREFIX, NULL, NULL))
        return FALSE;
    g_autoptr(GInetAddressMask) mask = g_inet_address_mask_new_from_string(range, NULL);
    return mask != NULL && g_inet_address_mask_matches(mask, address);
}

/* A firewall that guards a public address does not stand between it and its own machine. */
static gboolean
is_own(GInetAddress *address)
{
    struct ifaddrs *all = NULL;
    if (getifaddrs(&all) < 0)
        return FALSE;
    gboolean own = FALSE;
    int family = (int)g_inet_address_get_family(address);
    for (const struct ifaddrs *one = all; one != NULL && !own; one = one->ifa_next) {
        if (one->ifa_addr == NULL || one->ifa_addr->sa_family != family)
            continue;
        const void *bytes = family == AF_INET
                                ? (void *)&((struct sockaddr_in *)one->ifa_addr)->sin_addr
                                : (void *)&((struct sockaddr_in6 *)one->ifa_addr)->sin6_addr;
        own = memcmp(bytes, g_inet_address_to_bytes(address),
                     g_inet_address_get_native_size(address)) == 0;
    }
    freeifaddrs(all);
    return own;
}

const char *
kerf_address_kind(GInetAddress *address)
{
    for (gsize i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        if (!kerf_address_is_within(address, wrappers[i].range))
            continue;
        g_autoptr(GInetAddress) inner = g_inet_address_new_from_bytes(
            g_inet_address_to_bytes(address) + wrappers[i].at, G_SOCKET_FAMILY_IPV4);
        return kerf_address_kind(inner);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(ranges); i++) {
        if (kerf_address_is_within(address, ranges[i].range))
            return ranges[i].kind == NULL && is_own(address) ? LOOPBACK : ranges[i].kind;
    }
    return RESERVED;
}
