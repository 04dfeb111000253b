format: 1
name: ramp
description: 500 players arrive over a minute, play, and leave again
ramp: 1m
duration: 30s
stages:
  - { duration: 15s, count: 0 }
groups:
  - count: 500
    behavior: random
