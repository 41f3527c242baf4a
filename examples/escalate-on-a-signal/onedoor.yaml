# When someone in #support reports an outage, an agent drafts a note. Once the lead has approved or edited it, it goes
# to the thread and to #incidents. Invite the bot to both rooms.
# Put MODEL, ANTHROPIC_KEY, SLACK_BOT_TOKEN and SLACK_SIGNING_SECRET in .env, beside this file.
agents:
  triage:
    name: Triage
    owner: ann@example.com
    instructions: >
      You judge reports from the support team. If customers cannot work, answer with "URGENT:" and a note of two
      sentences for the engineers on call. Otherwise answer with "MINOR".
    model: { provider: anthropic, id: "${MODEL}", apiKey: "${ANTHROPIC_KEY}" }
    channel: false
workflows:
  escalate:
    owner: ann@example.com
    trigger:
      message: { room: "#support", keywords: [outage, down] }
    steps:
      - id: judge
        agent: { agent: triage, message: '{{ ["trigger"].output.text }}', retry: true }
      - id: urgent
        filter: '["judge"].output.response contains "URGENT"'
      - id: review
        approval:
          approvers: [lead@example.com]
          expires: 2h
          text: '{{ ["judge"].output.response }}'
      - id: tell
        post:
          to: [origin, { slack: "#incidents" }]
          text: '{{ ["review"].output.text }} (reported by {{ ["trigger"].output.sender_name }})'
slack:
  botToken: ${SLACK_BOT_TOKEN}
  signingSecret: ${SLACK_SIGNING_SECRET}
