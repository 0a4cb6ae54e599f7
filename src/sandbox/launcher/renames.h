/* renames.h: lets a staged command rename folders.
 *
 * An unprivileged overlay refuses to rename a folder that exists below it, with EXDEV. So init is
 * told of each rename first, rebuilds such a folder in the upper layer, and lets the call go on. */
#pragma once

/* Holds up the renames of processes forked from now on. Returns what `serve_renames` takes. */
int intercept_renames(void);

/* Starts the thread that sees to them. */
void serve_renames(int listener);
