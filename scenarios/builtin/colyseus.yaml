format: 1
name: colyseus
description: 100 scripted players in the "arena" rooms of a Colyseus server, 0.16 or later
addr: 127.0.0.1:2567
duration: 1m
groups:
  - count: 100
    room: arena
    script: colyseus.js
