# Mention the bot with "tell me when the deploy is green". Then write "green" in deploy.txt, beside this file.
# Put MODEL, ANTHROPIC_KEY, SLACK_BOT_TOKEN and SLACK_SIGNING_SECRET in .env.
agents:
  lookout:
    name: Lookout
    owner: ann@example.com
    instructions: You keep an eye on deploys. When someone wants to hear of a change, set a watch, checked every 10s.
    model:
      provider: anthropic
      id: ${MODEL}
      apiKey: ${ANTHROPIC_KEY}
    tools: [./deploy-status.ts]
watches:
  # Each check is a run that calls the model, so the default is 1m.
  minInterval: 1s
slack:
  botToken: ${SLACK_BOT_TOKEN}
  signingSecret: ${SLACK_SIGNING_SECRET}
