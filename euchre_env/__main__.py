"""`python -m euchre_env` is the `euchre` command."""

from euchre_env.cli import main

if __name__ == "__main__":
    main()
