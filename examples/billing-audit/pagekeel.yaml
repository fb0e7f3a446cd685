# An agent compares a billing API with a table, a person approves the repair, and a CRM hears of each difference.
# docs/guides/audit.md has the commands.

databases:
  warehouse: ${WAREHOUSE_URL}

endpoint:
  job_tools: true

clients:
  agent: {token: "${AGENT_TOKEN}"}

jobs:
  audit:
    description: Compares the billing system's invoices with the warehouse
    from:
      http: ${SERVICES_URL}/billing/invoices?limit=200
      items: /data
      id: /id
      next: {cursor: /next_cursor, param: cursor}
      after: starting_after
      expired: [{status: 400, contains: expired_cursor}]
      one: "${SERVICES_URL}/billing/invoices/{id}"
    to:
      database: warehouse
      table: invoices
      columns:
        billing_id: /id
        amount: {at: /amount, type: numeric}
        status: /status
      match: [billing_id]
    mode: reconcile
    repair: approve
    clients: [agent]

  push:
    from: {report: audit, kinds: [missing, changed]}
    after: audit
    to:
      webhook: "${SERVICES_URL}/crm/invoices/{billing_id}"
      method: PUT
      body: {properties: {amount: "{amount}", status: "{status}", note: "Invoice {billing_id} was {_kind}"}}
      rejected: [409, 422]
    max_rows_per_second: 5
