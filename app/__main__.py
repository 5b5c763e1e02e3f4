"""`python -m coattend.app` is the `coattend` command."""

from coattend.app.cli import main

main()
