format: 1
name: hostile
description: 60 honest players keep their tick rate beside nine kinds of client that misbehave
duration: 45s
groups:
  # A client that stops reading must be dropped within 30 s, but only in a full room.
  - { name: honest, count: 56, behavior: random }
  - { name: stops reading, count: 2, behavior: stop-reading }
  # The others come and go, so they have rooms of their own: one of each kind, and two honest players.
  - { name: neighbours, count: 4, behavior: random, room: brawl, per_room: 2 }
  - { name: goes silent, count: 2, behavior: silent, room: brawl, per_room: 1 }
  - { name: floods, count: 2, behavior: flood, room: brawl, per_room: 1 }
  - { name: sends garbage, count: 2, behavior: garbage, room: brawl, per_room: 1 }
  - { name: oversized length, count: 2, behavior: oversized, room: brawl, per_room: 1 }
  - { name: old seqs, count: 2, behavior: old-seqs, room: brawl, per_room: 1 }
  - { name: bad keys, count: 2, behavior: bad-keys, room: brawl, per_room: 1 }
  - { name: dribbles bytes, count: 2, behavior: dribble, room: brawl, per_room: 1 }
  - { name: resets, count: 2, behavior: reset, room: brawl, per_room: 1 }
