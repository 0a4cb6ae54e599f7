#include "console.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/text.h"
#include "invocation.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

static gint output_fault;

void
kerf_console_bytes(int fd, const void *bytes, gsize length)
{
    if (!kerf_fd_write(fd, bytes, length) && fd == STDOUT_FILENO)
        g_atomic_int_compare_and_exchange(&output_fault, 0, errno);
}

int
kerf_console_fault(void)
{
    return g_atomic_int_get(&output_fault);
}

static void
print_text(int fd, const char *text, gboolean ends_line)
{
    g_auto(GStrv) lines = g_strsplit(text, "\r\n", -1);
    g_autofree char *joined = g_strjoinv("\n", lines);
    g_autofree char *visible = kerf_text_visible(joined, "\n\t");
    g_autofree char *line =
        g_strconcat(visible, ends_line && !g_str_has_suffix(visible, "\n") ? "\n" : "", NULL);
    kerf_console_bytes(fd, line, strlen(line));
}

static void
print_line(int fd, const char *format, va_list args)
{
    g_autofree char *text = g_strdup_vprintf(format, args);
    print_text(fd, text, TRUE);
}

void
kerf_console_say_part(const char *text)
{
    print_text(STDOUT_FILENO, text, FALSE);
}

void
kerf_console_say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_line(STDOUT_FILENO, format, args);
    va_end(args);
}

void
kerf_console_note(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_line(STDERR_FILENO, format, args);
    va_end(args);
}

void
kerf_console_json(const cJSON *value)
{
    g_autofree char *printed = kerf_json_print(value);
    gsize length = strlen(printed);
    printed[length] = '\n';
    kerf_console_bytes(STDOUT_FILENO, printed, length + 1);
}

gboolean
kerf_console_confirm(const char *question)
{
    g_autofree char *asked = g_strconcat(question, " [y/N] ", NULL);
    print_text(STDERR_FILENO, asked, FALSE);
    /* poll, unlike read, gives up at Ctrl+C. */
    char line[256];
    return poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, -1) > 0 &&
           read(STDIN_FILENO, line, sizeof line) > 0 && g_ascii_tolower(*line) == 'y';
}

int
kerf_console_misuse(const char *problem)
{
    kerf_console_note("kerf: %s%s See kerf --help.", problem,
                      g_str_has_suffix(problem, ".") ? "" : ".");
    return KERF_EXIT_USAGE;
}

int
kerf_console_outcome(const GError *error)
{
    if (error != NULL)
        kerf_console_note("kerf: %s", error->message);
    return error == NULL && kerf_console_fault() == 0 ? KERF_EXIT_DONE : KERF_EXIT_FAILED;
}

char *
kerf_console_argument(char **words, int most_mb, GError **error)
{
    if (g_strcmp0(words[0], "-") != 0 || words[1] != NULL)
        return g_strjoinv(" ", words);

    g_autoptr(GString) input = g_string_new(NULL);
    char chunk[64 * 1024];
    for (gssize count;
         (count = TEMP_FAILURE_RETRY(read(STDIN_FILENO, chunk, sizeof chunk))) != 0;) {
        if (count < 0) {
            kerf_fail_errno(error, "Cannot read standard input");
            return NULL;
        }
        if (input->len + count > (gsize)most_mb << 20) {
            kerf_fail(error, KERF_ERROR_TOO_LARGE, "Standard input is over %d MB.", most_mb);
            return NULL;
        }
        g_string_append_len(input, chunk, count);
    }
    gsize bom = kerf_text_bom_length(input->str, input->len);
    return g_utf8_make_valid(input->str + bom, input->len - bom);
}
