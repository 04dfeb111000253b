format: 1
name: evening-peak
description: every key of format 1
addr: ws://127.0.0.1:8080/ws
insecure: true
seed: 18446744073709551615
tick_rate: 30
state_rate: 7.5
ramp: 20s
duration: 2m
stages:
  - { duration: 1m30s, count: 400 }
  - { duration: 10s, count: 0 }
groups:
  - name: finalists
    count: 180
    behavior: chaser
    room: match/café
    per_room: 6
    input_rate: 10
    tick_rate: 60
    state_rate: 20
    deltas: true
    match_length: 15s
    churn: { stay: 30s, away: 2s, resume: true }
  - count: 19
    script: bot.js
  - count: 1
    source: |
      function onInput() {}
require:
  - arrival.p99 <= 60ms
  - tick off
