package io.pagekeel.internal.activities.tables.fullschema;

import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.dump.TableProperties;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The statements that pg_dump does not write, made from those that it does. */
final class Statements {
  /** Any text up to what follows it in a pattern. It never ends inside a quoted name. */
  private static final String NAMES = "(?:\"[^\"]*+\"|[^\"])*?";

  /**
   * For the kinds that have no DROP: what to keep of the statement that makes one, and what to put
   * after that.
   */
  private static final Map<String, Undoing> UNDOINGS =
      Map.of(
          "COMMENT", new Undoing("(COMMENT ON " + NAMES + ") IS ", " IS NULL"),
          "ROW SECURITY",
              new Undoing(
                  "(ALTER TABLE " + NAMES + ") ENABLE ROW LEVEL", " DISABLE ROW LEVEL SECURITY"),
          "SEQUENCE", new Undoing("(ALTER TABLE " + NAMES + ") ADD GENERATED ", " DROP IDENTITY"),
          "SEQUENCE OWNED BY",
              new Undoing("(ALTER SEQUENCE " + NAMES + ") OWNED BY ", " OWNED BY NONE"));

  private static final Pattern ATTACHING =
      Pattern.compile(
          "ALTER TABLE ONLY (" + NAMES + ") ATTACH PARTITION (" + NAMES + ") (FOR VALUES|DEFAULT)");

  private record Undoing(String kept, String ending) {}

  /** The names of a partition and of the table that it is attached to, as SQL spells them. */
  record Attachment(String parent, String partition) {}

  private Statements() {}

  /** Takes a definition of the kind TABLE ATTACH. */
  static Attachment attachment(Definition definition) {
    MatchResult found = find(ATTACHING, definition).orElseThrow();
    return new Attachment(found.group(1), found.group(2));
  }

  /** Empty if it goes only with something else. */
  static Optional<String> dropping(Definition definition) {
    if (!definition.drop().isEmpty()) {
      return Optional.of(definition.drop());
    }
    if (definition.is("TABLE ATTACH")) {
      Attachment attached = attachment(definition);
      return Optional.of(
          "ALTER TABLE " + attached.parent() + " DETACH PARTITION " + attached.partition());
    }
    return Optional.ofNullable(UNDOINGS.get(definition.kind()))
        .flatMap(
            undoing ->
                find(Pattern.compile(undoing.kept()), definition)
                    .map(found -> found.group(1) + undoing.ending()));
  }

  private static Optional<MatchResult> find(Pattern pattern, Definition definition) {
    return pattern.matcher(definition.create()).results().findFirst();
  }

  /**
   * What turns an earlier definition into this one, and keeps all that depends on it. Empty if
   * nothing does.
   */
  static Optional<String> replacing(Definition definition) {
    String create = definition.create();
    if (definition.is("FUNCTION", "PROCEDURE", "AGGREGATE")) {
      return Optional.of(create.replaceFirst("^CREATE ", "CREATE OR REPLACE "));
    }
    if (definition.is("SEQUENCE") && create.startsWith("CREATE SEQUENCE ")) {
      // pg_dump leaves out these two options where they have their defaults.
      String type = create.contains("\n    AS ") ? "" : " AS bigint";
      String cycle = create.endsWith(" CYCLE;") ? "" : " NO CYCLE";
      return Optional.of(create.replaceFirst("^CREATE", "ALTER").replaceFirst(";$", type + cycle));
    }
    boolean overwrites = definition.is("COMMENT", "SEQUENCE OWNED BY", TableProperties.SETTING);
    return overwrites ? Optional.of(create) : Optional.empty();
  }
}
