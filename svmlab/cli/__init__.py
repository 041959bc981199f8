"""The `svmlab` command. Each subcommand imports what it needs only when it runs."""

import typer

app = typer.Typer(
    help="Learn convex optimization through support vector machines.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def main() -> None:
    """Learn convex optimization through support vector machines."""
