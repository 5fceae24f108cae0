"""Commands that build on the wiki's pages: a topic page, and merging, splitting and renaming."""

from typing import Annotated

import typer

from app.cli.options import AsJson, name_actor, open_services
from app.cli.terminal import print_json, say

commands = typer.Typer()
Page = Annotated[str, typer.Argument(metavar="PAGE", help="The page's title, path or id.")]
Note = Annotated[str, typer.Argument(metavar="NOTE", help="Anything that its writer should heed.")]
Assistant = Annotated[bool, typer.Option("--assistant", help="An assistant gave this command, and writes.")]


@commands.command()
def topic(
    tag: Annotated[str, typer.Argument(metavar="TAG")],
    note: Note = "",
    assistant: Assistant = False,
    as_json: AsJson = False,
) -> None:
    """Have a topic page written from the pages under a tag."""
    from app.cli.driving import follow_new_run
    from features.reshaping import start_topic

    services = open_services()
    follow_new_run(services, start_topic(services, tag, note, name_actor(assistant)).id, as_json)


@commands.command()
def merge(
    page: Page,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The page that takes it in, and keeps its name.")],
    note: Note = "",
    assistant: Assistant = False,
    as_json: AsJson = False,
) -> None:
    """Have a page merged into another."""
    from app.cli.driving import follow_new_run
    from features.reshaping import start_merge

    services = open_services()
    follow_new_run(services, start_merge(services, page, into, note, name_actor(assistant)).id, as_json)


@commands.command()
def split(
    page: Page,
    title: Annotated[str, typer.Argument(metavar="TITLE", help="Of the new page.")],
    note: Note = "",
    assistant: Assistant = False,
    as_json: AsJson = False,
) -> None:
    """Have part of a page moved to a new one."""
    from app.cli.driving import follow_new_run
    from features.reshaping import start_split

    services = open_services()
    follow_new_run(services, start_split(services, page, title, note, name_actor(assistant)).id, as_json)


@commands.command()
def rename(
    page: Page,
    title: Annotated[str, typer.Argument(metavar="TITLE")],
    assistant: Annotated[bool, typer.Option("--assistant", help="An assistant gave this command.")] = False,
    as_json: AsJson = False,
) -> None:
    """Give a page a new title and file name. Links to it still work."""
    from features import reshaping

    renamed = reshaping.rename(open_services(), page, title, name_actor(assistant))
    if as_json:
        print_json({"id": renamed.id, "title": renamed.title, "page": renamed.path})
    else:
        say(f"It is now {renamed.path}")
