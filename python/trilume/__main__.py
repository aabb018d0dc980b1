"""`python -m trilume` is the `trilume` command."""

from _trilume_command import main

if __name__ == "__main__":
    main()
