package io.pagekeel.internal.endtoend.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Sets;
import io.pagekeel.internal.starter.jobtools.JobTools;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Needs;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.testing.Project;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * The example in examples/billing-audit, with the packaged program and the official TypeScript
 * client.
 */
class BillingAuditIT extends ClusterScenario {
  private static final Path EXAMPLE = Project.file("examples/billing-audit");
  private static final String INVOICES =
      "select billing_id || ' ' || amount || ' ' || status from invoices order by 1";

  @BeforeAll
  static void needsNode() {
    Needs.assume(
        Needs.isOnPath("node") && Files.exists(EXAMPLE.resolve("node_modules")),
        "BillingAuditIT needs Node.js, and \"npm ci\" in examples/billing-audit");
  }

  private Program node(String script, String argument) {
    ProcessBuilder builder =
        new ProcessBuilder("node", EXAMPLE.resolve(script).toString(), argument);
    builder.environment().putAll(user.environment);
    return user.closedAtEnd(new Program(builder));
  }

  @Test
  void anAgentFindsTheDifferencesAndOnlyTheApprovedOnesAreRepaired() throws Exception {
    TemporalServer server = user.closedAtEnd(new TemporalServer(user.file("temporal")));
    use(server);
    db.execute(Files.readString(EXAMPLE.resolve("warehouse.sql")));
    List<String> planted = db.column(INVOICES);
    user.environment.putAll(
        Map.of("WAREHOUSE_URL", db.url(), "AGENT_TOKEN", "agent-token", "STALL_AFTER", "in_20000"));
    Program services = node("services.js", "0");
    user.environment.put("SERVICES_URL", services.awaitOutput("http://[\\d.:]+\n").strip());
    configure(
        user,
        Files.readString(EXAMPLE.resolve("pagekeel.yaml"))
            .replace("job_tools: true", "job_tools: true\n  listen: 0"));
    Program endpoint = user.start("serve");
    Program worker = worker(user);

    Program agent = node("agent.js", toolsOf(endpoint).toString());
    services.awaitOutput("stalled");
    worker.kill();
    worker = worker(user);

    assertThat(agent.end().succeeded().out().lines())
        .containsExactlyInAnyOrder(
            "compared 40000 invoices, through 1 expired cursor",
            "missing in_00001",
            "missing in_12000",
            "missing in_12001",
            "missing in_40000",
            "changed in_00200 amount",
            "changed in_20001 amount",
            "changed in_39999 amount",
            "changed in_00777 status",
            "changed in_31000 status",
            "extra in_00000",
            "extra in_40001",
            "extra in_test",
            "7 lines wait for approval");
    assertThat(agent.err()).contains("running");
    Program.until(() -> user.status("push").path("state").asText().equals("completed"));
    assertThat(db.column(INVOICES)).isEqualTo(planted);

    endpoint.kill();
    worker.kill();
    server.kill();
    server.start();
    Caller caller = new Caller(toolsOf(user.start("serve")), "agent-token", null);
    worker(user);

    assertThat(user.pagekeel("status", "audit").succeeded().out())
        .contains("waits for approval", "pagekeel approve audit");
    assertThat(isCurrent(caller)).isTrue();
    JsonNode repair = user.pagekeel("approve", "audit", "--json").succeeded().json().path("repair");

    List<String> repaired = db.column(INVOICES);
    assertThat(Sets.difference(Set.copyOf(repaired), Set.copyOf(planted)))
        .containsExactlyInAnyOrder(
            "in_00001 0.37 paid",
            "in_12000 440.00 open",
            "in_12001 440.37 paid",
            "in_40000 800.00 paid",
            "in_00200 74.00 paid",
            "in_20001 400.37 open",
            "in_39999 799.63 open");
    assertThat(Sets.difference(Set.copyOf(planted), Set.copyOf(repaired)))
        .containsExactlyInAnyOrder(
            "in_00200 74.01 paid", "in_20001 400.38 open", "in_39999 799.64 open");
    assertThat(Files.readString(Path.of(repair.path("before").asText())))
        .contains("74.01", "400.38", "799.64");
    assertThat(isCurrent(caller)).isFalse();
    assertThat(
            caller
                .call("job_status", Map.of("job", "audit"))
                .at("/structuredContent/repair/repaired")
                .asInt())
        .isEqualTo(7);
    assertThat(user.pagekeel("history", "audit").succeeded().out())
        .contains("agent asked for", System.getProperty("user.name") + " approved");

    user.pagekeel("run", "push").succeeded();
    assertThat(crm(services, "applied"))
        .containsExactlyInAnyOrder(
            "in_00001",
            "in_12000",
            "in_12001",
            "in_40000",
            "in_00200",
            "in_20001",
            "in_39999",
            "in_00777",
            "in_31000");
    assertThat(crm(services, "already has")).hasSize(9);
    assertThat(services.out())
        .doesNotContain("too fast")
        .contains(
            "applied in_00200 {\"amount\":\"74.00\",\"status\":\"paid\",\"note\":\"Invoice in_00200"
                + " was changed\"}");
  }

  private static URI toolsOf(Program endpoint) {
    return URI.create(endpoint.awaitOutput("http://\\S+/mcp")).resolve(JobTools.PATH);
  }

  private static boolean isCurrent(Caller caller) {
    return caller
        .call("read_job_report", Map.of("job", "audit"))
        .required("structuredContent")
        .required("current")
        .asBoolean();
  }

  /** The invoices of which the mock CRM has said that. */
  private static List<String> crm(Program services, String what) {
    return Pattern.compile("crm: " + what + " (\\S+)")
        .matcher(services.out())
        .results()
        .map(found -> found.group(1))
        .toList();
  }
}
