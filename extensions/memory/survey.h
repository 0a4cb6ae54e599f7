/* survey.h: which sessions there are, and what state each is in. */
#pragma once

#include "index.h"

/* An IndexItem for each in the open folder but `own_id`. Newer ones have greater stamps. */
GArray *survey(int sessions, const char *own_id);
