import os


def picture(root):
    """The mode and content of each path below `root`, but for git's and kerf's own."""

    def content(path):
        return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

    paths = {str(path.relative_to(root)): path for path in root.rglob("*")}
    return {
        name: (path.lstat().st_mode, content(path))
        for name, path in paths.items()
        if name.split("/")[0] not in (".git", ".agents")
    }
