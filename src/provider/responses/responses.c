#include "provider/responses/responses.h"

#include "provider/responses/reader.h"
#include "provider/responses/request.h"

const KerfWire kerf_wire_responses = {
    .style = "responses",
    .default_base_url = "https://api.openai.com/v1",
    .path = "responses",
    .key_header = "Authorization: Bearer ",
    .results_hold_images = TRUE,
    .hides_cuts = TRUE, /* llama.cpp */
    .write_request = kerf_responses_write_request,
    .open_reader = kerf_responses_open_reader,
    .read_event = kerf_responses_read_event,
    .read_unstreamed = kerf_responses_read_unstreamed,
    .close_reader = kerf_responses_close_reader,
};
