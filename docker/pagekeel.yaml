# The endpoint and the workers share this file. Only the endpoint has JOBS_URL.
databases:
  jobs: ${JOBS_URL}

storage: s3://lake/pagekeel

endpoint:
  listen: 0.0.0.0:8765
  metrics_listen: 0.0.0.0:9465
  allowed_hosts: [endpoint]

worker:
  listen: 0.0.0.0:9464

clients:
  jobs: {token: "${JOBS_TOKEN}", tenant: acme, environment: prod, bulk: true}

datasets:
  failed_jobs:
    table: failed_jobs
    key: [id]
    tenant_column: tenant_id
    environment_column: environment

jobs:
  failed-jobs:
    from: {dataset: failed_jobs, url: "http://endpoint:8765/mcp", token: "${JOBS_TOKEN}", trust: /data/endpoint.jwks}
    to: {file: "s3://lake/failed-jobs/dt={date}/data.parquet"}
    schedule: "0 * * * *"
