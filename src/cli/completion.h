/* completion.h: answers the shells' scripts in data/completions. docs/cli.md has the format. */
#pragma once

/* `words` follow "kerf", without their quotes; the last is the one being typed. Returns the exit
 * status. */
int kerf_completion_print(char **words);
