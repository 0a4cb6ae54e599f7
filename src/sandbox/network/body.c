#include "sandbox/network/body.h"

static KerfBodyState
expect(char byte, char wanted, KerfBodyState next)
{
    return byte == wanted ? next : KERF_BODY_BROKEN;
}

static KerfBodyState
add_digit(KerfBody *body, char byte)
{
    if (!g_ascii_isxdigit(byte) || body->left > G_MAXUINT32)
        return KERF_BODY_BROKEN;
    body->left = body->left * 16 + g_ascii_xdigit_value(byte);
    return KERF_BODY_SIZE;
}

/* Chunk extensions and bare line feeds are refused, since servers disagree about them. */
static KerfBodyState
step(KerfBody *body, char byte)
{
    KerfBodyState in_trailer = g_ascii_iscntrl(byte) ? KERF_BODY_BROKEN : KERF_BODY_TRAILER;
    switch (body->state) {
    case KERF_BODY_CHUNKED:
        return add_digit(body, byte);
    case KERF_BODY_SIZE:
        return byte == '\r' ? KERF_BODY_SIZE_LF : add_digit(body, byte);
    case KERF_BODY_SIZE_LF:
        return expect(byte, '\n', body->left > 0 ? KERF_BODY_DATA : KERF_BODY_TRAILERS);
    case KERF_BODY_DATA_CR:
        return expect(byte, '\r', KERF_BODY_DATA_LF);
    case KERF_BODY_DATA_LF:
        return expect(byte, '\n', KERF_BODY_CHUNKED);
    case KERF_BODY_TRAILERS:
        return byte == '\r' ? KERF_BODY_LAST_LF : in_trailer;
    case KERF_BODY_TRAILER:
        return byte == '\r' ? KERF_BODY_TRAILER_LF : in_trailer;
    case KERF_BODY_TRAILER_LF:
        return expect(byte, '\n', KERF_BODY_TRAILERS);
    case KERF_BODY_LAST_LF:
        return expect(byte, '\n', KERF_BODY_ENDED);
    default:
        return KERF_BODY_BROKEN;
    }
}

gssize
kerf_body_take(KerfBody *body, const char *bytes, gsize length)
{
    if (body->state == KERF_BODY_ENDLESS)
        return (gssize)length;
    gsize at = 0;
    while (at < length && body->state != KERF_BODY_ENDED && body->state != KERF_BODY_BROKEN) {
        if (body->state != KERF_BODY_COUNTED && body->state != KERF_BODY_DATA) {
            body->state = step(body, bytes[at++]);
            continue;
        }
        gsize part = MIN(body->left, length - at);
        at += part;
        body->left -= part;
        if (body->left == 0)
            body->state = body->state == KERF_BODY_DATA ? KERF_BODY_DATA_CR : KERF_BODY_ENDED;
    }
    return body->state == KERF_BODY_BROKEN ? -1 : (gssize)at;
}
