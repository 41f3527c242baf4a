# An application with an agent for each market and each seller, and a staff desk behind every one.
# Put MODEL, ANTHROPIC_KEY, SLACK_BOT_TOKEN and SLACK_SIGNING_SECRET in .env, beside this file. Then:
#   onedoor agents create north-fork-valley --type market --owner you@example.com --with '{"listingDays":14}'
types:
  market:
    module: ./market.ts
    channel: { name: "market-{{ id }}", visibility: public }
    desk:
      model: &model
        provider: anthropic
        id: ${MODEL}
        apiKey: ${ANTHROPIC_KEY}
      instructions: You operate this local market. Look before you act, and report the numbers that the tools give.
      tools: [./market-desk.ts]
      operators: room
  advisor:
    module: ./advisor.ts
    channel: { name: "advisor-{{ id }}" }
    desk:
      model: *model
      instructions: You operate this seller's advisor. Its board holds what the seller wants to buy.
      tools: [./advisor-desk.ts]
slack:
  botToken: ${SLACK_BOT_TOKEN}
  signingSecret: ${SLACK_SIGNING_SECRET}
