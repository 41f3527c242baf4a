# Every service reads this file. Secrets come from the environment: docs/deploy.md says which service gets which.
admins: [you@example.com]
agents:
  echo: { owner: you@example.com, module: ./echo.mjs }

# url: https://onedoor.example.com
# slack:
#   botToken: ${SLACK_BOT_TOKEN}
#   signingSecret: ${SLACK_SIGNING_SECRET}
# storage: { replicas: 3 }
