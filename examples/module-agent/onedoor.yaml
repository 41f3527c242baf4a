# An agent that is plain code, and needs no model. Try: onedoor ask "Ann 12.50, Bob 30"
agents:
  expenses:
    name: Expenses
    owner: ann@example.com
    module: ./expenses.ts
    approvals:
      pay: { approvers: [lead@example.com] }
