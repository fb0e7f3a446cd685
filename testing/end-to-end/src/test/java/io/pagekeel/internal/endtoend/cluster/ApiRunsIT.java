package io.pagekeel.internal.endtoend.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.testing.MockServer;
import io.pagekeel.internal.testing.Program;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tenants' agents that start a comparison of an API, and the job that follows it. */
class ApiRunsIT extends TenantRunsScenario {
  private static final Map<String, String> PAID = Map.of("status", "paid");
  private static final Map<String, String> NONE = Map.of();

  @AutoClose private final MockServer crm = new MockServer(request -> MockServer.Reply.ok("{}"));

  @AutoClose
  private final MockServer billing =
      new MockServer(
          request ->
              MockServer.Reply.ok(
                  List.of(
                      Map.of(
                          "id",
                          request.parameter("account") + "-1",
                          "status",
                          request.parameter("status")))));

  @BeforeEach
  void givenTwoTenants() throws Exception {
    use(TemporalServer.shared());
    db.execute(
        "create table invoices (id text primary key, tenant text, status text)",
        "insert into invoices values ('acme-2', 'acme', 'paid'), ('acme-3', 'acme', 'open'),"
            + " ('globex-2', 'globex', 'paid')");
    configure(
        user,
        """
        databases: {db: "%s"}
        endpoint: {listen: 0, job_tools: true}
        clients: {acme: {token: acme, tenant: acme}, globex: {token: globex, tenant: globex}, etl: {token: etl}}
        jobs:
          audit:
            from: {http: "%2$s?account={tenant}&status={status}", items: '', id: /id, next: {link: true}, client: caller}
            parameters: [status]
            to: {table: invoices, columns: {id: /id, status: /status}, tenant_column: tenant, immutable: [status]}
            mode: reconcile
            clients: [acme, globex, etl]
          push:
            from: {report: audit, client: caller}
            parameters: [status]
            after: audit
            to: {webhook: "%3$s/{tenant}/{id}"}
          whole:
            from: {http: "%2$s?account=all&status=paid", items: '', id: /id, next: {link: true}}
            to: {table: invoices, columns: {id: /id, status: /status}}
            mode: reconcile
            clients: [acme, etl]
        """
            .formatted(db.url(), billing.url() + "/", crm.url()));
    serveHere();
    workHere();
  }

  @Test
  void eachTenantSeesAndPushesItsOwnDifferences() {
    complete("acme", "audit", PAID);
    assertThat(differences(ask("acme", "read_job_report", "audit", PAID)))
        .containsExactly("extra acme-2", "missing acme-1");
    assertThat(refusal("globex", "read_job_report", "audit", PAID)).doesNotContain("acme");
    assertThat(refusal("etl", "start_job", "audit", PAID)).contains("there is no job");
    Program.until(() -> crm.requests.size() == 2);

    complete("globex", "audit", PAID);
    Program.until(() -> crm.requests.size() == 4);
    assertThat(crm.requests)
        .map(request -> request.url().getPath())
        .containsExactly("/acme/acme-2", "/acme/acme-1", "/globex/globex-2", "/globex/globex-1");
  }

  @Test
  void aTenantSeesNoRowOfAComparisonThatHasNoTenant() {
    complete("etl", "whole", NONE);
    assertThat(differences(ask("etl", "read_job_report", "whole", NONE)))
        .contains("extra globex-2");
    for (String tool : List.of("read_job_report", "job_status", "start_job")) {
      assertThat(agent("acme").call(tool, Map.of("job", "whole")).toString())
          .doesNotContain("globex");
    }
  }
}
