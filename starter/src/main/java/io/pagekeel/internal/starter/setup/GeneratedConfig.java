package io.pagekeel.internal.starter.setup;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.endpoint.EndpointSettings;
import io.pagekeel.internal.endpoint.check.DatasetCheck;
import io.pagekeel.internal.endpoint.tools.DatasetTools;
import io.pagekeel.internal.postgres.catalogue.Catalogue;
import io.pagekeel.internal.postgres.catalogue.Reference;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import io.pagekeel.internal.postgres.database.Database;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A configuration that serves each table and view that passes {@code check}, and says why it leaves
 * out the others.
 */
public record GeneratedConfig(
    String datasets, int served, int leftOut, DatasetTools.ToolSet tools) {
  /** More tools than this crowd a model's context, and some clients refuse them. */
  private static final int MAX_TOOLS = 40;

  private static final String HEAD =
      """
      # After an edit, run "pagekeel check". To serve these datasets, run "pagekeel serve".
      # ${NAME} is read from the environment, or else from .pagekeel/secrets.env.

      databases:
        main: ${URL_VARIABLE}MORE_DATABASES
      endpoint:
        listen: 127.0.0.1:8765
        # "each" gives every dataset tools of its own. "compact" serves three tools for all of them,
        # which costs a model far less if there are many.
        tools: TOOL_SET

      clients:
        # Add tenant and environment to confine a client, and bulk: true for one that runs jobs.
        agent: {token: "${TOKEN_VARIABLE}"}

      # Every client may list and aggregate each of these datasets. Remove what they must not see.
      # To withhold a column, add it to the dataset's exclude. To confine each client to its own rows, set tenant_column.
      datasets:
      """;

  private static final String ACCEPT_ROLE_CAN_WRITE =
      """

      check:
        # This role can write. Pagekeel reads in read-only transactions, but in production,
        # connect as a role that has only SELECT, and remove this line.
        accept: [role_can_write]
      """;

  private static final String JOB =
      """

      # To export a dataset with "pagekeel run first-export":
      # jobs:
      #   first-export:
      #     from: {dataset: %1$s}
      #     to: {file: out/%1$s.jsonl}
      """;

  private static final String MIRROR =
      """

      jobs:
        # See what it would do with "pagekeel run mirror --dry-run".
        mirror:
          from: {dataset: %s}
          to: {database: target}
          mode: mirror
      """
          .formatted(GeneratedGroup.NAME);

  /** Takes whether to add a job that mirrors every table to a second database. */
  public static GeneratedConfig from(DatabaseUrl url, boolean mirrors) {
    try (Database database =
        new Database(url, 1, EndpointSettings.Limits.DEFAULT.statementTimeout())) {
      StringBuilder yaml = new StringBuilder();
      StringBuilder leftOut = new StringBuilder();
      Set<String> names = new HashSet<>(mirrors ? Set.of(GeneratedGroup.NAME) : Set.of());
      List<String> served = new ArrayList<>();
      int tools = 0;
      GeneratedGroup group = new GeneratedGroup();
      Map<String, Relation> tables =
          database.transact(
              Database.Session.PLAIN,
              tx -> Catalogue.readAll(tx.connection(), Catalogue.readable(tx.connection())));
      Map<Long, List<Reference>> references =
          database
              .transact(
                  Database.Session.PLAIN, tx -> Reference.from(tx.connection(), tables.values()))
              .stream()
              .collect(Collectors.groupingBy(Reference::from));
      for (Map.Entry<String, Relation> table : tables.entrySet()) {
        String name = newName(table.getKey(), names);
        Relation relation = table.getValue();
        GeneratedEntry entry =
            GeneratedEntry.of(
                name,
                table.getKey(),
                relation,
                references.getOrDefault(relation.oid(), List.of()),
                database,
                mirrors);
        if (relation.kind() == 'r' || relation.kind() == 'p') {
          group.add(relation, entry);
        }
        if (entry.served()) {
          served.add(name);
          tools += entry.tools();
          yaml.append(entry.yaml());
        } else {
          leftOut.append(entry.yaml());
        }
      }
      if (tables.isEmpty()) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            url + " has no table or view that this role may read",
            "Check the database name, and grant the role SELECT on what it should serve.");
      }
      boolean canWrite = DatasetCheck.ofRole(database, "main").isPresent();
      yaml.append(leftOut)
          .append(mirrors ? group.yaml() : "")
          .append(canWrite ? ACCEPT_ROLE_CAN_WRITE : "");
      if (mirrors) {
        yaml.append(MIRROR);
      } else if (!served.isEmpty()) {
        yaml.append(JOB.formatted(served.get(0)));
      }
      return new GeneratedConfig(
          yaml.toString(),
          served.size(),
          tables.size() - served.size(),
          tools > MAX_TOOLS ? DatasetTools.ToolSet.COMPACT : DatasetTools.ToolSet.EACH);
    }
  }

  /** The whole file, which reads its secrets from these variables. Only a mirror has a target. */
  public String yaml(String urlVariable, String tokenVariable, Optional<String> targetVariable) {
    return HEAD.replace("URL_VARIABLE", urlVariable)
            .replace("TOKEN_VARIABLE", tokenVariable)
            .replace("TOOL_SET", tools.toString())
            .replace(
                "MORE_DATABASES",
                targetVariable.map(name -> "\n  target: ${" + name + "}").orElse(""))
        + datasets;
  }

  private static String newName(String table, Set<String> taken) {
    String plain = table.toLowerCase(Locale.ROOT).replaceAll("\\W+", "_").replaceAll("^_|_$", "");
    String stem = plain.isEmpty() ? "table" : plain.substring(0, Math.min(plain.length(), 52));
    String name = stem;
    for (int n = 2; !taken.add(name); n++) {
      name = stem + "_" + n;
    }
    return name;
  }
}
