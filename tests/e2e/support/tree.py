import os
import stat


def picture(root, skipped=(".agents", ".git")):
    """Every path's mode, and its content or target. Folders named in `skipped` are left out."""
    found = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name not in skipped]
        for name in folders + files:
            path = os.path.join(folder, name)
            mode, content = os.lstat(path).st_mode, None
            if stat.S_ISLNK(mode):
                content = os.readlink(path)
            elif stat.S_ISREG(mode) and mode & stat.S_IRUSR:
                with open(path, "rb") as file:
                    content = file.read()
            found[os.path.relpath(path, root)] = (mode, content)
    return found
