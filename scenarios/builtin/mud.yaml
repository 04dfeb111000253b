format: 1
name: mud
description: 100 players wander the MUD, and each move must be broadcast promptly
duration: 30s
groups:
  - count: 100
    behavior: wanderer
    room: mud/
    input_rate: 2
require:
  - custom.move_to_broadcast.p99 <= 150ms
  - custom.move_to_broadcast.max <= 500ms
  - custom.missed == 0
  # The MUD sends events, and no steady states.
  - tick_rate off
  - state_rate off
  - arrival off
  - tick off
  - input_ack off
