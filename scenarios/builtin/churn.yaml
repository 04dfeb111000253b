format: 1
name: churn
description: half of 100 players leave and rejoin every few seconds
duration: 1m
groups:
  - name: regulars
    count: 50
    behavior: random
  - name: visitors
    count: 50
    behavior: random
    churn: { stay: 5s, away: 1s }
