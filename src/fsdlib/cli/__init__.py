"""The `fsd` command. Each command imports what it needs, so that `--help` answers at once."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import fsdlib
from fsdlib.cli.data import analyze, apply, predict
from fsdlib.errors import FsdError, InputError, error_text


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except FsdError as error:
            sys.exit(error_text(error))


app = typer.Typer(
    cls=_Commands,
    help="Feature Space Decomposition: reproduce its figures, or ask about your own data.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"fsdlib {fsdlib.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run the workflow in this folder: all of it, or the experiments that are named first.

    All other arguments go to Snakemake. Example: fsd run spectral_rate --config seed=7
    """
    from fsdlib.cli.running import run_snakemake

    run_snakemake(context.args)


@app.command()
def check(
    experiments: Annotated[list[str] | None, typer.Argument(help="By default, all.")] = None,
) -> None:
    """Show the checks behind the published figures, and exit with 1 if any failed.

    Example: fsd check spectral_rate
    """
    from fsdlib.cli.status import print_checks

    raise typer.Exit(0 if print_checks(experiments) else 1)


@app.command("list")
def list_(
    name: Annotated[
        str | None, typer.Argument(help="With --components: one component, or one kind of them.")
    ] = None,
    components: Annotated[
        bool, typer.Option("--components", help="List what `use:` can name instead.")
    ] = False,
) -> None:
    """List the experiments, and whether each figure is up to date.

    Example: fsd list --components spectral_rate
    """
    if components:
        from fsdlib.cli.components import print_components

        return print_components(name)
    if name is not None:
        raise InputError(f"to describe a component, type: fsd list --components {name}")
    from fsdlib.cli.status import print_experiments

    print_experiments()


@app.command()
def init(folder: Annotated[Path, typer.Argument(help="Where the study goes.")]) -> None:
    """Start a study: an example experiment, a Snakefile and the schema for editors.

    Example: fsd init my-study
    """
    from fsdlib.cli.study import start_study

    start_study(folder)
    typer.echo(f"Started a study in {folder}. Go there and type: fsd run --cores 2")


@app.command()
def prune(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Remove without asking.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Only list them.")] = False,
    configfile: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, help="Also keep what this config would use."),
    ] = None,
) -> None:
    """Remove the artifacts that neither the config nor a published figure uses.

    Example: fsd prune --dry-run
    """
    from fsdlib.cli.pruning import prune_artifacts

    prune_artifacts(configfile or [], None if dry_run else lambda ask: yes or typer.confirm(ask))


app.command()(analyze)
app.command()(apply)
app.command()(predict)
