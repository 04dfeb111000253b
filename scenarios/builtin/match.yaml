format: 1
name: match
description: 80 players play match after match in rooms of 8, on deltas, and some lose their connection and resume
duration: 1m
groups:
  - name: steady
    count: 60
    behavior: chaser
    room: match/cup
    per_room: 6
    match_length: 15s
    deltas: true
  - name: flaky
    count: 20
    behavior: random
    room: match/cup
    per_room: 2
    match_length: 15s
    churn: { stay: 10s, away: 2s, resume: true }
