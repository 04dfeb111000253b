# Half an hour of honest, churning and hostile clients: arena run bench/hold.yaml --serve
format: 1
name: hold
description: 1,000 bots for 30 minutes, a fifth of them coming and going, beside nine kinds of client that misbehave
duration: 30m
groups:
  - { name: regulars, count: 778, behavior: random }
  - { name: stops reading, count: 2, behavior: stop-reading }
  - { name: visitors, count: 200, behavior: random, room: lounge, per_room: 20, churn: { stay: 20s, away: 1s } }
  - { name: neighbours, count: 4, behavior: random, room: brawl, per_room: 2 }
  - { name: goes silent, count: 2, behavior: silent, room: brawl, per_room: 1 }
  - { name: floods, count: 2, behavior: flood, room: brawl, per_room: 1 }
  - { name: sends garbage, count: 2, behavior: garbage, room: brawl, per_room: 1 }
  - { name: oversized length, count: 2, behavior: oversized, room: brawl, per_room: 1 }
  - { name: old seqs, count: 2, behavior: old-seqs, room: brawl, per_room: 1 }
  - { name: bad keys, count: 2, behavior: bad-keys, room: brawl, per_room: 1 }
  - { name: dribbles bytes, count: 2, behavior: dribble, room: brawl, per_room: 1 }
  - { name: resets, count: 2, behavior: reset, room: brawl, per_room: 1 }
