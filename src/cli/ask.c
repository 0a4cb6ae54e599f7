#include "ask.h"

#include "base/fd.h"
#include "base/text.h"
#include "console.h"

#include <fcntl.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

static int terminal;
static struct termios found;

static void
restore_and_exit(int number G_GNUC_UNUSED)
{
    tcsetattr(terminal, TCSAFLUSH, &found);
    _exit(KERF_EXIT_INTERRUPTED);
}

static void
on_ending_signals(void (*handler)(int))
{
    const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        signal(numbers[i], handler);
}

static char *
ask(const char *prompt, gboolean secret)
{
    g_auto(KerfFd) fd = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (fd < 0 || tcgetattr(fd, &found) != 0)
        return NULL;
    terminal = fd;
    on_ending_signals(restore_and_exit);
    struct termios modes = found;
    if (secret)
        modes.c_lflag = (modes.c_lflag & ~ECHO) | ECHONL;
    /* A shell that takes over at Ctrl+Z gives the terminal back with its echo on. */
    modes.c_cc[VSUSP] = _POSIX_VDISABLE;
    tcsetattr(fd, TCSANOW, &modes);

    g_autofree char *shown = kerf_text_visible(prompt, "");
    kerf_fd_write(fd, shown, strlen(shown));
    char line[4096];
    gssize length = TEMP_FAILURE_RETRY(read(fd, line, sizeof line));
    /* The rest of a pasted secret must not reach the shell. */
    tcsetattr(fd, secret ? TCSAFLUSH : TCSANOW, &found);
    on_ending_signals(SIG_DFL);
    if (length > 0 && line[length - 1] == '\n')
        return g_strndup(line, length - 1);
    kerf_fd_write(fd, "\n", 1);
    return NULL;
}

char *
kerf_ask_line(const char *prompt)
{
    return ask(prompt, FALSE);
}

char *
kerf_ask_secret(const char *prompt)
{
    return ask(prompt, TRUE);
}

gboolean
kerf_ask_consent(const KerfInvocation *invocation, const char *question)
{
    if (invocation->yes)
        return TRUE;
    if (!isatty(STDIN_FILENO)) {
        kerf_console_note("kerf: There is no terminal to ask on. To go ahead, add --yes.");
        return FALSE;
    }
    g_autofree char *prompt = g_strconcat(question, " [y/N] ", NULL);
    g_autofree char *answer = kerf_ask_line(prompt);
    if (answer != NULL && g_ascii_tolower(*answer) == 'y')
        return TRUE;
    kerf_console_note("Nothing was changed.");
    return FALSE;
}
