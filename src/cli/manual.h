/* manual.h: --help and kerf(1), from the tables of subcommands, flags and settings. */
#pragma once

void kerf_manual_print_help(void);
void kerf_manual_print_page(void);
