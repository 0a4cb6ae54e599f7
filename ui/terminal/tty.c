#include "terminal/tty.h"

#include "base/error.h"
#include "terminal/alarm.h"
#include "terminal/backdrop.h"
#include "terminal/terminfo.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>

/* Bracketed paste, focus reports, and both ways of telling Shift+Enter from Enter. */
#define MODES_ON "\033[?2004h\033[?1004h\033[>4;2m\033[>1u"
#define MODES_OFF "\033[<u\033[>4m\033[?1004l\033[?2004l"
#define MOUSE_ON "\033[?1000h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1000l"
/* What endwin would send: plain text, no scrolling region, a cursor, the normal screen. */
#define SCREEN_OFF "\033[m\033[r\033[?25h\033[?1049l"

static const int loop_signals[] = { SIGTERM, SIGHUP, SIGINT, SIGWINCH, SIGTSTP, SIGCONT };
static const int fatal_signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGQUIT };

/* A process has one terminal, and signal handlers must find it. */
static struct {
    KerfTtyHandlers handlers;
    KerfDecoder *decoder;
    GSource *silence;
    guint input_watch, signal_watch;
    int signal_pipe[2];
    pid_t owner; /* a child has the handlers too, until it calls exec */
    struct termios found;
    struct sigaction replaced[NSIG];
    volatile sig_atomic_t active;
    gboolean mouse;
} tty;

static void
send_codes(const char *codes)
{
    /* It fails only when the terminal is gone, which reading notices. */
    G_GNUC_UNUSED ssize_t sent = write(STDOUT_FILENO, codes, strlen(codes));
}

/* Safe in a signal handler. */
static void
restore_abruptly(void)
{
    if (!tty.active || getpid() != tty.owner)
        return;
    tty.active = FALSE;
    send_codes(MOUSE_OFF MODES_OFF SCREEN_OFF);
    tcsetattr(STDIN_FILENO, TCSANOW, &tty.found);
}

static void
catch_fatal(int number, siginfo_t *info, G_GNUC_UNUSED void *context)
{
    restore_abruptly();
    sigaction(number, &tty.replaced[number], NULL);
    /* A faulting instruction runs again, and so keeps its address for the core or the report. */
    if (info->si_code <= 0 || number == SIGTRAP || number == SIGQUIT)
        (void)raise(number);
}

static void
catch_for_loop(int number)
{
    int saved = errno;
    if (getpid() == tty.owner) {
        G_GNUC_UNUSED ssize_t sent = write(tty.signal_pipe[1], &(guchar){ number }, 1);
    }
    errno = saved;
}

static void
catch_signals(void)
{
    static char spare_stack[64 * 1024];
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){ .ss_sp = spare_stack, .ss_size = sizeof spare_stack }, NULL);

    struct sigaction fatal = { .sa_sigaction = catch_fatal, .sa_flags = SA_SIGINFO | SA_ONSTACK };
    for (gsize i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &fatal, &tty.replaced[fatal_signals[i]]);
    struct sigaction deferred = { .sa_handler = catch_for_loop, .sa_flags = SA_RESTART };
    for (gsize i = 0; i < G_N_ELEMENTS(loop_signals); i++)
        sigaction(loop_signals[i], &deferred, &tty.replaced[loop_signals[i]]);
}

/* Stops `target`, in the sense of kill(2), with the terminal given back meanwhile. */
static void
stop(pid_t target)
{
    gboolean was_active = tty.active;
    kerf_tty_suspend();
    struct sigaction ours;
    sigaction(SIGTSTP, &(struct sigaction){ .sa_handler = SIG_DFL }, &ours);
    kill(target, SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
    if (was_active)
        kerf_tty_resume();
}

static gboolean
on_signal(int fd, G_GNUC_UNUSED GIOCondition condition, G_GNUC_UNUSED gpointer data)
{
    guchar number = 0;
    if (read(fd, &number, 1) != 1)
        return G_SOURCE_CONTINUE;
    if (number == SIGTSTP) {
        stop(tty.owner);
    } else if (number == SIGWINCH || number == SIGCONT) {
        if (tty.active && number == SIGCONT)
            reset_prog_mode(); /* SIGSTOP gives no warning, and the shell has had the terminal. */
        kerf_tty_refresh();
    } else if (number != SIGINT || tty.active) { /* Otherwise that Ctrl+C was for the borrower. */
        tty.handlers.ended(number, tty.handlers.user_data);
    }
    return G_SOURCE_CONTINUE;
}

static void
on_input(const KerfInput *input, G_GNUC_UNUSED gpointer data)
{
    /* The desktop may have gone from light to dark meanwhile. */
    if (input->type == KERF_INPUT_FOCUS)
        kerf_tty_ask_backdrop();
    tty.handlers.input(input, tty.handlers.user_data);
}

static void
on_silence(G_GNUC_UNUSED gpointer data)
{
    kerf_decoder_flush(tty.decoder);
    tty.handlers.stale(tty.handlers.user_data);
}

static gboolean
on_readable(int fd, G_GNUC_UNUSED GIOCondition condition, G_GNUC_UNUSED gpointer data)
{
    char bytes[16 * 1024];
    ssize_t length = read(fd, bytes, sizeof bytes);
    if (length < 0 && (errno == EINTR || errno == EAGAIN))
        return G_SOURCE_CONTINUE;
    if (length <= 0) {
        tty.input_watch = 0;
        tty.handlers.ended(SIGHUP, tty.handlers.user_data);
        return G_SOURCE_REMOVE;
    }
    kerf_decoder_feed(tty.decoder, bytes, length);
    int patience = kerf_decoder_patience(tty.decoder);
    kerf_alarm_cancel(tty.silence);
    if (patience >= 0) /* A slow line may cut an answer anywhere, even after its Esc. */
        kerf_alarm_set(tty.silence,
                       g_get_monotonic_time() + MAX(patience, kerf_backdrop_patience()) * KERF_MS);
    else
        tty.handlers.stale(tty.handlers.user_data);
    return G_SOURCE_CONTINUE;
}

static void
take_over(void)
{
    tty.active = TRUE;
    refresh(); /* Enters the alternate screen, which has keyboard modes of its own. */
    send_codes(tty.mouse ? MODES_ON MOUSE_ON : MODES_ON);
    tty.input_watch = g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP | G_IO_ERR, on_readable, NULL);
}

static gboolean
start_curses(GError **error)
{
    use_env(FALSE); /* An exported COLUMNS is stale after the first resize. */
    use_tioctl(TRUE);
    if (!kerf_terminfo_start(error))
        return FALSE;
    /* Until it has been ended once, ncurses writes at every cursor move, and frames tear. */
    endwin();
    raw();
    noecho();
    nonl();
    typeahead(-1);
    idlok(stdscr, TRUE);
    return TRUE;
}

gboolean
kerf_tty_open(const KerfTtyHandlers *handlers, GError **error)
{
    if (tcgetattr(STDIN_FILENO, &tty.found) != 0 || !isatty(STDOUT_FILENO))
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "The screen needs a terminal. For pipes and scripts, use `kerf exec`.");
    if (pipe2(tty.signal_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return kerf_fail_errno(error, "Cannot make a pipe");
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    tty.handlers = *handlers;
    tty.owner = getpid();
    tty.mouse = TRUE;
    catch_signals(); /* First, so that ncurses installs no handlers of its own. */
    if (!start_curses(error))
        return FALSE;
    (void)atexit(restore_abruptly);
    tty.decoder = kerf_decoder_new(on_input, NULL);
    kerf_decoder_set_reply_func(tty.decoder, kerf_backdrop_take_reply);
    tty.silence = kerf_alarm_new(on_silence, NULL);
    tty.signal_watch = g_unix_fd_add(tty.signal_pipe[0], G_IO_IN, on_signal, NULL);
    take_over();
    return TRUE;
}

void
kerf_tty_close(void)
{
    kerf_tty_suspend();
    for (gsize i = 0; i < G_N_ELEMENTS(loop_signals); i++)
        sigaction(loop_signals[i], &tty.replaced[loop_signals[i]], NULL);
    g_clear_handle_id(&tty.signal_watch, g_source_remove);
    g_clear_pointer(&tty.silence, kerf_alarm_free);
    g_clear_pointer(&tty.decoder, kerf_decoder_free);
    close(tty.signal_pipe[0]);
    close(tty.signal_pipe[1]);
}

void
kerf_tty_suspend(void)
{
    if (!tty.active)
        return;
    g_clear_handle_id(&tty.input_watch, g_source_remove);
    send_codes(MOUSE_OFF MODES_OFF);
    kerf_backdrop_settle(STDIN_FILENO);
    endwin();
    tty.active = FALSE;
}

void
kerf_tty_resume(void)
{
    if (tty.active)
        return;
    take_over();
    kerf_tty_refresh();
}

gboolean
kerf_tty_is_active(void)
{
    return tty.active;
}

void
kerf_tty_stop(void)
{
    stop(0); /* The whole group, or a script that started kerf would keep the shell waiting. */
}

void
kerf_tty_refresh(void)
{
    if (!tty.active)
        return;
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, TRUE);
    tty.handlers.stale(tty.handlers.user_data);
}

void
kerf_tty_set_mouse(gboolean captured)
{
    tty.mouse = captured;
    if (tty.active)
        send_codes(captured ? MOUSE_ON : MOUSE_OFF);
}

void
kerf_tty_send(const char *codes)
{
    if (tty.active)
        send_codes(codes);
}

void
kerf_tty_ask_backdrop(void)
{
    const char *question = tty.active ? kerf_backdrop_ask() : NULL;
    if (question != NULL)
        send_codes(question);
}
