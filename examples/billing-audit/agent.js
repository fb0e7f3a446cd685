// What an agent does, through the official TypeScript client of MCP. Usage: AGENT_TOKEN=… node agent.js URL
// It runs the audit, prints each difference, and asks for the missing invoices and the wrong amounts to be repaired.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const JOB = "audit";

const client = new Client({ name: "billing-audit", version: "1.0.0" });
await client.connect(
  new StreamableHTTPClientTransport(new URL(process.argv[2]), {
    requestInit: { headers: { Authorization: `Bearer ${process.env.AGENT_TOKEN}` } },
  }),
);

async function call(name, more = {}) {
  const result = await client.callTool(
    { name, arguments: { job: JOB, ...more } },
    { onprogress: ({ message }) => console.error(message) },
  );
  if (result.isError) {
    throw new Error(result.content[0].text);
  }
  return result.structuredContent;
}

async function compare() {
  let status = await call("start_job", { wait_seconds: 50 });
  while (status.state === "running" || status.state === "waiting") {
    status = await call("job_status", { wait_seconds: 50 });
  }
  if (status.state !== "completed") {
    throw new Error(`the audit is ${status.state}: ${status.error?.message}`);
  }
  return status;
}

async function readReport() {
  let page = await call("read_job_report");
  const lines = [...page.items];
  while (page.has_more) {
    page = await call("read_job_report", { cursor: page.next_cursor });
    lines.push(...page.items);
  }
  return lines;
}

const { pass, rows, cursor_expiries } = await compare();
console.log(`compared ${rows} invoices, through ${cursor_expiries} expired cursor`);

const lines = await readReport();
for (const { kind, key, columns } of lines) {
  console.log([kind, ...key, ...columns].join(" "));
}

const chosen = lines.filter(({ kind, columns }) => kind === "missing" || columns.includes("amount"));
if (chosen.length > 0) {
  const { repair } = await call("request_repair", { pass, keys: chosen.map(({ key }) => key) });
  console.log(`${repair.lines} lines wait for ${repair.waits_for}`);
}
await client.close();
