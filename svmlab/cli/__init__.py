"""The `svmlab` command. Each subcommand imports what it needs only when it runs."""

import typer

from svmlab.cli import check, demo, figures, homework, lab

app = typer.Typer(
    help="Learn convex optimization through support vector machines.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (demo.demo, lab.lab, figures.figures, check.check, homework.homework):
    app.command()(command)
