# The secret key comes from SEARXNG_SECRET.
use_default_settings: true
server:
  limiter: false # it would take Sourcebook for a bot, and only the other containers can reach this server
search:
  formats: [html, json] # without json, every search gets 403
