name: churn
duration: 1h
groups:
  - count: 100
    script: bot.js
    churn: { stay: 250ms, away: 1ms }
