# Every service reads this file. Secrets come from the environment: docs/deploy.md says which service gets which.
url: http://127.0.0.1:4400 # where people reach the console, such as https://onedoor.example.com
admins: [you@example.com]
agents:
  echo: { owner: you@example.com, module: ./echo.mjs }

# slack:
#   botToken: ${SLACK_BOT_TOKEN}
#   signingSecret: ${SLACK_SIGNING_SECRET}
# storage: { replicas: 3 }
