"""Steps through the workspace browser."""


def browse(screen, *arguments, **options):
    screen.start(*arguments, **options).press("C-e")
    screen.wait_for("Esc close")
    return screen


def _left_pane(screen):
    return [line.partition("│")[0] for line in screen.lines() if "│" in line][2:]


def _plain(row):
    return " ".join(row.replace("›", "").split())


def rows(screen):
    """The left pane's rows, without the selection's mark and with single spaces."""
    return [_plain(row) for row in _left_pane(screen) if row.strip()]


def wait_rows(screen, *wanted):
    """Waits until these rows follow one another."""
    block = "\n".join(["", *wanted, ""])
    screen.wait(lambda _: block in "\n".join(["", *rows(screen), ""]), wanted)


def select(screen, name):
    """Moves to the first row in view that has this name."""

    def has_name(row):
        return f" {name} " in f" {_plain(row)} "

    screen.wait(lambda _: any(map(has_name, _left_pane(screen))), name)
    screen.press("Home", *["Down"] * [*map(has_name, _left_pane(screen))].index(True))
    screen.wait(lambda _: any("›" in row and has_name(row) for row in _left_pane(screen)), name)


def find(screen, pattern):
    """Opens the best match, which is a text file, and waits for its first line."""
    screen.type("/" + pattern)
    screen.wait_for("/ " + pattern)
    screen.press("Enter")
    screen.wait_for("▌", "c comment")
