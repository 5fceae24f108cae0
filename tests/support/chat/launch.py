"""The `sourcebook` command, with its bots pointed at the stand-ins. Arguments: their two ports, then the command's."""

import socket
import sys

import discord
import yarl

from app.chat import running, telegram_bot


def point_at_loopback(discord_port, telegram_port, assign=setattr):
    """No setting can do this, so that nothing in a vault can send a token elsewhere. No other host can be looked up."""
    look_up = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            raise socket.gaierror(f"a test must not reach {host}")
        return look_up(host, *arguments, **options)

    assign(socket, "getaddrinfo", only_loopback)
    assign(discord.http.Route, "BASE", f"http://127.0.0.1:{discord_port}/api/v10")
    assign(discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", yarl.URL(f"ws://127.0.0.1:{discord_port}/gateway"))
    assign(telegram_bot, "API", f"http://127.0.0.1:{telegram_port}/bot")
    assign(telegram_bot, "DIRECT_GAP", 0)
    assign(telegram_bot, "GROUP_GAP", 0)
    assign(running, "TICK_SECONDS", 0.1)


if __name__ == "__main__":
    from app.cli import main

    point_at_loopback(sys.argv.pop(1), sys.argv.pop(1))
    main()
