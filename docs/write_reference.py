"""Prints docs/commands.md from the commands' own help. `make docs` runs it."""

import click

from hypertools.cli.main import COMMANDS, hypertools

root = click.Context(
    hypertools, info_name="hypertools", terminal_width=100, **hypertools.context_settings
)
print("# Commands\n\nWritten by `make docs` from each command's `--help`.\n")
print(f"```text\n{root.get_help()}\n```")
for name in COMMANDS:
    context = click.Context(hypertools.get_command(root, name), root, name)
    print(f"\n## {name}\n\n```text\n{context.get_help()}\n```")
