"""Starts the `trilume` command. It stands outside the package so that NumPy is not imported."""

import importlib.util
import os
import sys


def main() -> None:
    """Replaces this process by the program that the package carries."""
    package = importlib.util.find_spec("trilume")
    for folder in (package and package.submodule_search_locations) or ():
        program = os.path.join(folder, "bin", "trilume")
        if os.path.exists(program):
            os.execv(program, ["trilume", *sys.argv[1:]])
    sys.exit("trilume: the package has lost its program; install it again")
