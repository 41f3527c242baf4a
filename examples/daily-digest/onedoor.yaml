# A digest of #support, each weekday morning. "onedoor automations run digest" tries it now.
# Put MODEL, ANTHROPIC_KEY, SLACK_BOT_TOKEN and SLACK_SIGNING_SECRET in .env, beside this file.
agents:
  atlas:
    name: Atlas
    owner: ann@example.com
    model:
      provider: anthropic
      id: ${MODEL}
      apiKey: ${ANTHROPIC_KEY}
    reads: ["#support"]
automations:
  digest:
    agent: atlas
    cron: "0 9 * * 1-5"
    timezone: Europe/Berlin
    task: >
      Read #support, and sum up the last working day in a few lines. Quote the message that matters most.
      If nothing was said, answer NO_REPLY.
    to:
      - slack: "#general"
      - owner
    enabled: true
slack:
  botToken: ${SLACK_BOT_TOKEN}
  signingSecret: ${SLACK_SIGNING_SECRET}
