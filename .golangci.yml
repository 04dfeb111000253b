version: "2"

run:
  tests: true
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - funlen
    - gocritic
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    funlen:
      lines: 70 # a function fits on a screen
      statements: 50
    lll:
      line-length: 140
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        proto-is-pure:
          files: ["**/proto/**", "!$test"]
          deny:
            - { pkg: net, desc: proto has no sockets }
            - { pkg: time, desc: proto has no clock }
            - { pkg: github.com/arena/arena, desc: proto is the bottom of the import order }
        games-are-pure:
          files: ["**/server/game/**", "!$test"]
          deny:
            - { pkg: net, desc: a game has no sockets }
            - { pkg: time, desc: a game has no clock }
            - { pkg: github.com/arena/arena/server/internal, desc: a game uses exported names only }
        server-is-judged:
          files: ["**/server/**", "!$test"]
          deny:
            - { pkg: github.com/arena/arena/botclient, desc: the judged does not know the judge }
            - { pkg: github.com/arena/arena/scenarios, desc: the judged does not know the judge }
            - { pkg: github.com/arena/arena/reports, desc: the judged does not know the judge }
        gateway-knows-no-room:
          files: ["**/server/internal/gateway/**", "!$test"]
          deny:
            - { pkg: github.com/arena/arena/server/game, desc: the socket code knows no game }
            - { pkg: github.com/arena/arena/server/internal/backend, desc: the socket code knows no game }
        rooms-know-no-game-or-socket:
          files: ["**/server/internal/room/**", "**/server/internal/matchmaker/**", "!$test"]
          deny:
            - { pkg: net, desc: sockets belong to the gateway }
            - { pkg: github.com/arena/arena/internal/net, desc: sockets belong to the gateway }
            - { pkg: github.com/arena/arena/server/game/, desc: a room knows no particular game }
            - { pkg: github.com/arena/arena/server/internal/sim, desc: a room reaches its game only through package backend }
            - { pkg: github.com/arena/arena/server/internal/node, desc: a room reaches its game only through package backend }
        sim-knows-no-socket:
          files: ["**/server/internal/sim/**", "**/server/internal/backend/**", "!$test"]
          deny:
            - { pkg: net, desc: a game's step has no sockets }
            - { pkg: github.com/arena/arena/internal/net, desc: a game's step has no sockets }
            - { pkg: github.com/arena/arena/server/internal/gateway, desc: a game's step has no sockets }
        judge-is-independent:
          files: ["**/botclient/**", "**/scenarios/**", "**/reports/**", "**/internal/judge/**", "!$test"]
          deny:
            - { pkg: github.com/arena/arena/server, desc: the judge is independent of the judged }
        tracking-knows-no-transport-or-report:
          files: ["**/internal/judge/{cell,counter,measure,track,tally}/**", "!$test"]
          deny:
            - { pkg: net, desc: the judge sees only events }
            - { pkg: github.com/arena/arena/internal/net, desc: the judge sees only events }
            - { pkg: github.com/arena/arena/reports, desc: "figures run track → tally → checks → reports" }
        scenarios-precede-bots:
          files: ["**/scenarios/**", "**/reports/**", "**/internal/judge/**", "!$test"]
          deny:
            - { pkg: github.com/arena/arena/botclient, desc: "imports run botclient → scenarios → reports" }
        shared-code-imports-neither-half:
          files: ["${config-path}/internal/**", "!$test"]
          deny:
            - { pkg: github.com/arena/arena/botclient, desc: both halves import this folder }
            - { pkg: github.com/arena/arena/server, desc: both halves import this folder }
            - { pkg: github.com/arena/arena/scenarios, desc: scenarios imports this folder }
        reports-come-last:
          files: ["**/reports/**", "!$test"]
          deny:
            - { pkg: github.com/arena/arena/scenarios, desc: "imports run botclient → scenarios → reports" }
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: _test\.go, linters: [funlen, lll] } # a table of cases reads best with one on a line

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
