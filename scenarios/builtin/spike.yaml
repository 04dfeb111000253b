format: 1
name: spike
description: 50 players become 500 within two seconds, and 50 again
duration: 10s
stages:
  - { duration: 2s, count: 500 }
  - { duration: 15s, count: 500 }
  - { duration: 2s, count: 50 }
  - { duration: 10s, count: 50 }
groups:
  - count: 50
    behavior: random
