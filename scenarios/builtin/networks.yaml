format: 1
name: networks
description: 100 players share rooms over good and bad links, from a cable to 3G
duration: 1m
groups:
  - name: cable
    count: 30
  - name: wifi
    count: 30
    network: wifi
  - name: mobile
    count: 30
    network: 4g
  - name: far away
    count: 10
    network: { delay: 150ms, jitter: 30ms, loss: 2%, rate: 1mbit }
require:
  - input_ack.p90 <= 200ms in mobile
