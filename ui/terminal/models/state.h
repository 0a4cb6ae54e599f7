/* state.h: what the files of the model picker share. */
#pragma once

#include "terminal/app.h"
#include "terminal/widgets/list.h"

typedef enum { VENDORS, ADDRESS, KEY, PASSPHRASE, MODELS } Stage;

typedef struct {
    KerfView view;
    KerfChat *chat;
    gboolean first_run;    /* the session has no usable model */
    gboolean always_saves; /* nor is there a default to lose */

    Stage stage;
    KerfEditor *field; /* a filter, or what the stage asks for */
    char *problem;     /* to show, or NULL */
    const char *busy;  /* what is being waited for, or NULL */

    cJSON *offer;  /* the answer to list_vendors, with `running` on the servers that answered */
    cJSON *vendor; /* the chosen one; its id is "" for the server that the settings name */
    cJSON *models;
    char *key;       /* until it has been stored */
    char *first_try; /* of a passphrase for storing, which is typed twice */
    char *chosen;    /* the model that is being tested */
    gboolean saves;

    cJSON *rows; /* [{label, detail, stress?, and one of vendor, model, action}] */
    KerfList list;
} Picker;

/* Makes the rows afresh from the stage, the filter and what has been learnt. */
void kerf_picking_list(Picker *picker);

void kerf_picking_begin(Picker *picker);
void kerf_picking_show_vendors(Picker *picker);

/* Acts on the selected row, or on the field. */
void kerf_picking_proceed(Picker *picker, gboolean saves);
void kerf_picking_hide_model(Picker *picker);

/* No answer to an earlier query counts any more. */
void kerf_picking_forget(Picker *picker);
