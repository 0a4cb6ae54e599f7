#include <stdio.h>

int
main(void)
{
    puts("kerf " KERF_VERSION);
    return 0;
}
