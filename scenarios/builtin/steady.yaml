format: 1
name: steady
description: 100 players join at once and play for a minute
duration: 1m
groups:
  - count: 80
    behavior: random
  - count: 20
    behavior: chaser
