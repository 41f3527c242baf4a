# A support co-worker. Put MODEL, ANTHROPIC_KEY, SLACK_BOT_TOKEN and SLACK_SIGNING_SECRET in .env, beside this file.
agents:
  atlas:
    name: Atlas
    owner: ann@example.com
    instructions: >
      You help the support team of a bicycle shop. Answer from the handbook, and say so when it is silent.
    model:
      provider: anthropic
      id: ${MODEL}
      apiKey: ${ANTHROPIC_KEY}
    mcp:
      # Its tools that only read run freely. Those that write wait for the owner's approval.
      handbook:
        command: mcp-server-filesystem
        args: [./handbook]
    tools: [./tools/refund.ts]
    skills: [./skills]
    approvals:
      refund: { approvers: [lead@example.com], expires: 8h }
slack:
  botToken: ${SLACK_BOT_TOKEN}
  signingSecret: ${SLACK_SIGNING_SECRET}
