"""The command line. Modules here import anything heavy inside their commands, so that `--help` stays quick."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from app.cli import (
    doctor,
    experiments,
    exports,
    factchecks,
    inquiries,
    proposals,
    reshaping,
    runs,
    search,
    serving,
    settings,
    setup,
    sources,
    upkeep,
    wiki,
)
from app.cli.help import ByTask
from app.cli.options import flags, outages
from app.cli.terminal import complain
from domain.errors import InputError, SourcebookError, StaleError

cli = typer.Typer(
    name="sourcebook",
    cls=ByTask,
    help="Turn an idea note into an approved research plan, then a cited page in your wiki.",
    epilog="Exit status: 0 done, 1 failed or aborted, 2 bad usage or input, 3 waiting for an answer, 4 no evidence.",
    no_args_is_help=True,
    rich_markup_mode=None,  # Rich's help costs more to import than all the rest
    pretty_exceptions_enable=False,  # its tracebacks can show keys
    context_settings={"help_option_names": ["-h", "--help"]},
)
_RESEARCH = (runs, factchecks, sources, experiments, search, wiki, exports, upkeep, reshaping, inquiries, proposals)
for module in (*_RESEARCH, serving, setup, settings, doctor):
    cli.add_typer(module.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"sourcebook {version('sourcebook')}")
        raise typer.Exit


@cli.callback()
def _store_flags(
    vault: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="The vault, in place of SOURCEBOOK_VAULT.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The model, in place of SOURCEBOOK_MODEL.")] = None,
    settings_file: Annotated[
        str | None, typer.Option(metavar="FILE", help="A file of NAME=value lines, in place of your settings file.")
    ] = None,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    flags.update(vault=vault, model=model, settings_file=settings_file)


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":  # in which a page called "Café" could be neither written nor opened
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # At Python's default of 700, reading a long document or importing LangGraph keeps setting off full collections.
    gc.set_threshold(50_000, 20)
    # Our matrices are small, and after each product NumPy's idle threads would spin on the encoders' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # collecting the libraries' objects on the way out would take a second
    try:
        cli()
    except SourcebookError as error:
        complain(str(error))
        sys.exit(2 if isinstance(error, InputError | StaleError) else 1)
    except tuple(outages) as error:
        from service.store.database import cause_of

        complain(f"The run store failed: {cause_of(error)}. Mend that; any run that was under way can be resumed.")
        sys.exit(1)
