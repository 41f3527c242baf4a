# Answers a mention in its thread, with one session for each thread.
# Put MODEL, ANTHROPIC_KEY, SLACK_BOT_TOKEN and SLACK_SIGNING_SECRET in .env, beside this file.
agents:
  atlas:
    name: Atlas
    owner: ann@example.com
    instructions: You answer the team's questions, briefly.
    model: { provider: anthropic, id: "${MODEL}", apiKey: "${ANTHROPIC_KEY}" }
    channel: false
workflows:
  answer:
    owner: ann@example.com
    trigger:
      message: { mention: true }
    steps:
      - id: think
        agent:
          agent: atlas
          message: '{{ ["trigger"].output.sender_name }} asks: {{ ["trigger"].output.text }}'
          conversationKey: '{{ ["trigger"].output.channel }}/{{ ["trigger"].output.thread }}'
          timeout: 5m
      - id: reply
        post:
          to: origin
          text: '{{ ["think"].output.response }}'
slack:
  botToken: ${SLACK_BOT_TOKEN}
  signingSecret: ${SLACK_SIGNING_SECRET}
