"""Runs the bots whose tokens are set, sends their posts, and does the chat's share of upkeep."""

import asyncio
import logging
import threading
from collections.abc import Callable
from contextlib import AsyncExitStack
from importlib.util import find_spec

from app.chat.adapter import Adapter, Core
from domain.errors import InputError
from domain.extras import describe_missing
from domain.settings import Settings
from features.chat import intake, reporting
from features.chat.conversation import explain_error
from features.chat.posts import Posts
from features.chat.sweeps import Sweep, Sweeps
from features.upkeep.chores import Chore, do_alone
from service.services import Services

log = logging.getLogger(__name__)
TICK_SECONDS, UPKEEP_SECONDS = 0.5, 60.0
_CHORES: list[Chore] = [reporting.send_signals_to_chat, reporting.announce_in_chat, intake.review_the_chat]


def require_tokens(settings: Settings) -> dict[str, str]:
    """Return each bot's token by service. Raise `InputError` if the settings would keep a bot from starting."""
    given = {"discord": settings.discord_token, "telegram": settings.telegram_token}
    if not (found := {name: token.get_secret_value() for name, token in given.items() if token}):
        raise InputError("No bot is set up. Set SOURCEBOOK_DISCORD_TOKEN or SOURCEBOOK_TELEGRAM_TOKEN.")
    for name in found:
        if not find_spec(name):
            raise InputError(f"{name.capitalize()} needs {describe_missing(name)}.")
    for listed in (*settings.chat_owners, *settings.chat_channels):
        if (name := listed.partition(":")[0]) not in found:
            raise InputError(f"{listed} is listed, but SOURCEBOOK_{name.upper()}_TOKEN is not set. Set it.")
    return found


def serve(services: Services, stopped: threading.Event) -> None:
    with services.database.try_lock("chat") as held:
        if not held:
            raise InputError("`sourcebook chat` is running for this vault already. Stop that one first.")
        asyncio.run(_serve(services, stopped))


async def _serve(services: Services, stopped: threading.Event) -> None:
    core = Core(services)
    bots = [_import_bot(name)(core, token) for name, token in require_tokens(services.settings).items()]
    async with AsyncExitStack() as stack:
        for bot in bots:
            await stack.enter_async_context(bot.connected())
        jobs = [job for bot in bots for job in (bot.listen(), _deliver(core, bot), _run_sweeps(core, bot))]
        tasks = [asyncio.create_task(job) for job in (*jobs, _keep_up(core), _report(core, stopped))]
        ended, others = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in others:
            task.cancel()
        await asyncio.wait(others)
    for task in ended:
        task.result()


def _import_bot(name: str) -> Callable[[Core, str], Adapter]:
    if name == "discord":
        from app.chat.discord_bot import DiscordBot

        return DiscordBot
    from app.chat.telegram_bot import TelegramBot

    return TelegramBot


async def _deliver(core: Core, bot: Adapter) -> None:
    posts = Posts(core.services)
    while True:
        for post in await core.call(posts.due, bot.name):
            await core.call(posts.trying, post)
            try:
                message_id = await bot.send(post)
            except InputError:
                raise
            except Exception as error:  # noqa: BLE001
                await core.call(posts.failed, post, explain_error(error))
            else:
                await core.call(posts.sent, post, message_id)
        await asyncio.sleep(TICK_SECONDS)


async def _run_sweeps(core: Core, bot: Adapter) -> None:
    """Carry out owners' /sweep requests, forever. Each message is filed alone, so mentions are answered meanwhile."""
    sweeps = Sweeps(core.services)

    async def finish(sweep: Sweep) -> None:
        past = {each.key: each for each in await core.call(sweeps.remembered, sweep)}
        past |= {each.key: each async for each in bot.history(sweep.request.place, sweep.since)}
        filed = [await core.call(sweeps.file, each) for each in past.values()]
        await core.call(sweeps.finish, sweep, len(filed), sum(filed))

    while True:
        for sweep in await core.call(sweeps.waiting, bot.name):
            try:
                await finish(sweep)
            except Exception as error:  # noqa: BLE001
                await core.call(sweeps.fail, sweep, explain_error(error))
        await asyncio.sleep(4 * TICK_SECONDS)


async def _report(core: Core, stopped: threading.Event) -> None:
    while not stopped.is_set():
        await core.call(do_alone, core.services, "chat runs", [reporting.report_runs])
        await asyncio.sleep(2 * TICK_SECONDS)


async def _keep_up(core: Core) -> None:
    while True:
        for line in await core.call(do_alone, core.services, "chat chores", _CHORES):
            log.info("%s", line)
        await asyncio.sleep(UPKEEP_SECONDS)
