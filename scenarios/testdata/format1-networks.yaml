format: 1
name: three-links
description: the keys and limits for simulated networks and traffic
seed: 7
duration: 6s
groups:
  - name: cable
    count: 3
    network: none
  - name: mobile
    count: 3
    network: 4g,loss=1%
  - name: far away
    count: 2
    network: { delay: 150ms, jitter: 30ms, loss: 2%, rate: 1mbit }
require:
  - input_ack.p90 <= 60ms in mobile
  - down_bytes_per_s <= 50kB
