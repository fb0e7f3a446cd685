// A mock billing API and a mock CRM, on loopback. Usage: node services.js [PORT]
// With STALL_AFTER=in_20000, the first request for the page after that invoice gets no answer.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const INVOICE_COUNT = 40_000;
const CRM_REQUESTS_PER_SECOND = 5;

const invoices = Array.from({ length: INVOICE_COUNT }, (_, index) => invoice(index + 1));
const positions = new Map(invoices.map(({ id }, index) => [id, index]));

let expireAfter = "in_12000";
let stallAfter = process.env.STALL_AFTER;
const crmRequestTimes = [];
const crmKeys = new Set();

function invoice(n) {
  return {
    id: `in_${String(n).padStart(5, "0")}`,
    amount: (((n * 37) % 100_000) / 100).toFixed(2),
    status: n % 3 === 0 ? "open" : "paid",
    currency: "eur",
  };
}

/** Null if the request is to get no answer. */
function listInvoices(query) {
  const cursor = query.get("cursor");
  const after = cursor ? atob(cursor) : query.get("starting_after");
  if (cursor && after === expireAfter) {
    expireAfter = undefined;
    console.log(`billing: the cursor after ${after} has expired`);
    return [400, { code: "expired_cursor" }];
  }
  if (after && after === stallAfter) {
    stallAfter = undefined;
    console.log(`billing: stalled after ${after}`);
    return null;
  }
  const start = after ? positions.get(after) + 1 : 0;
  const data = invoices.slice(start, start + Number(query.get("limit")));
  const isLast = start + data.length === INVOICE_COUNT;
  return [200, { data, next_cursor: isLast ? null : btoa(data.at(-1).id) }];
}

function getInvoice(id) {
  return positions.has(id) ? [200, invoices[positions.get(id)]] : [404, { code: "no_such_invoice" }];
}

function putInCrm(id, key, body) {
  const now = performance.now();
  crmRequestTimes.push(now);
  if (crmRequestTimes.filter((time) => now - time < 1000).length > CRM_REQUESTS_PER_SECOND) {
    console.log(`crm: too fast at ${id}`);
    return [429, { code: "rate_limited" }];
  }
  if (!body.properties?.amount) {
    return [422, { code: "amount_required" }];
  }
  console.log(`crm: ${crmKeys.has(key) ? "already has" : "applied"} ${id} ${JSON.stringify(body.properties)}`);
  crmKeys.add(key);
  return [200, { id }];
}

async function answer(request) {
  const url = new URL(request.url, "http://127.0.0.1");
  const [, service, collection, id] = url.pathname.split("/");
  const route = `${request.method} ${service}/${collection}`;
  if (route === "GET billing/invoices") {
    return id ? getInvoice(id) : listInvoices(url.searchParams);
  }
  if (route === "PUT crm/invoices") {
    return putInCrm(id, request.headers["idempotency-key"], await json(request));
  }
  return [404, { code: "no_such_route" }];
}

const server = createServer(async (request, response) => {
  const reply = await answer(request);
  if (reply) {
    const [status, body] = reply;
    response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
  }
});
server.listen(Number(process.argv[2] ?? 8088), "127.0.0.1", () => {
  console.log(`Serving at http://127.0.0.1:${server.address().port}`);
});
