format: 1
name: hostile
description: 60 honest players keep their tick rate beside nine kinds of client that misbehave
duration: 45s # a client that stops reading may take 30 s to be dropped
groups:
  - { name: honest, count: 60, behavior: random }
  - { name: stops reading, count: 2, behavior: stop-reading }
  - { name: goes silent, count: 2, behavior: silent }
  - { name: floods, count: 2, behavior: flood }
  - { name: sends garbage, count: 2, behavior: garbage }
  - { name: oversized length, count: 2, behavior: oversized }
  - { name: old seqs, count: 2, behavior: old-seqs }
  - { name: bad keys, count: 2, behavior: bad-keys }
  - { name: dribbles bytes, count: 2, behavior: dribble }
  - { name: resets, count: 2, behavior: reset }
