#include "provider/anthropic/anthropic.h"

#include "provider/anthropic/reader.h"
#include "provider/anthropic/request.h"

const KerfWire kerf_wire_anthropic = {
    .style = "anthropic",
    .default_base_url = "https://api.anthropic.com/v1",
    .path = "messages",
    .key_header = "x-api-key: ",
    .version_header = "anthropic-version: 2026-10-21",
    .results_hold_images = TRUE,
    .write_request = kerf_anthropic_write_request,
    .open_reader = kerf_anthropic_open_reader,
    .read_event = kerf_anthropic_read_event,
    .read_unstreamed = kerf_anthropic_read_unstreamed,
    .close_reader = kerf_anthropic_close_reader,
};
