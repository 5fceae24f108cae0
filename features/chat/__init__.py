"""Sourcebook in a group's chat, whatever the service: messages and presses come in, and posts go to an outbox.

One rule keeps the vault private. A shared channel gets fixed words, its members' own words, and public statements.
Everything else, such as a plan, a signal or an error, goes to an owner directly, even when an owner asked in public.
The service can read those too, so what `vault.privacy` calls private goes to neither.
"""
