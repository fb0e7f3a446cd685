package io.pagekeel.internal.activities.tables.schema;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.tables.write.TableDefinition;
import io.pagekeel.internal.activities.tables.write.TypeCompatibility;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives the source's types their counterparts in the target, with the steps that make or extend
 * those.
 */
public final class CopyTypes {
  private final Map<Long, SourceTables.UserType> userTypes = new HashMap<>();
  private final SourceTables source;
  private final CopyCollations collations;
  private final @Nullable String schema;

  /** Whether the target has a type that is no enum or domain, by its spelling. */
  private final Map<String, Boolean> present = new ConcurrentHashMap<>();

  /** Takes the schema for every enum and domain, or null for each one's own. */
  public CopyTypes(SourceTables source, @Nullable String schema) {
    this.source = source;
    this.collations = new CopyCollations(source);
    source.types().forEach(type -> userTypes.put(type.oid(), type));
    this.schema = schema;
  }

  /** A column's type, with its collation. */
  String typeOf(Connection connection, SourceTables.Field field, SchemaSteps steps)
      throws SQLException {
    String type = spell(connection, field.type(), steps);
    return field.collation().isEmpty()
        ? type
        : type + " COLLATE " + collations.spell(connection, field.collation(), steps);
  }

  String spell(Connection connection, SourceTables.Type type, SchemaSteps steps)
      throws SQLException {
    if (type.userType() != 0) {
      return userType(connection, find(type), steps) + (type.array() ? "[]" : "");
    }
    if (exists(connection, type.spelling())) {
      new CompositeMigration(connection, this, steps).follow(type, type.spelling());
      return type.spelling();
    }
    Optional<String> elsewhere = inInstalledExtension(connection, type.spelling());
    if (elsewhere.isEmpty()) {
      create(connection, type.spelling(), steps);
    }
    return elsewhere.orElse(type.spelling());
  }

  /** The type's name in the target, if that has its extension in another schema. */
  private Optional<String> inInstalledExtension(Connection connection, String spelling)
      throws SQLException {
    SourceTables.OtherType type = source.otherTypes().get(spelling);
    if (type == null || type.extension() == null) {
      return Optional.empty();
    }
    String unqualified = spelling.replaceFirst("^(\"([^\"]|\"\")*\"|[^.]*)\\.", "");
    return Sql.of(
            "select extnamespace::regnamespace::text from pg_extension where extname = ?",
            type.extension())
        .first(connection, row -> row.getString(1) + "." + unqualified);
  }

  /** Any other type in its place would compare differently. */
  private void create(Connection connection, String spelling, SchemaSteps steps)
      throws SQLException {
    SourceTables.OtherType type = source.otherTypes().get(spelling);
    if (type == null
        || !TypeCompatibility.isTypeName(spelling)
        || (type.extension() == null && type.attributes().isEmpty() && type.subtype() == null)) {
      throw ErrorCode.TARGET_MISMATCH.error(
          "the target database has no type " + spelling + ", and Pagekeel cannot make it",
          "Create it as pg_dump --schema-only of the source does, or use --full-schema"
              + " (\"full_schema: true\"). Or leave its columns out with --exclude.");
    }
    TableDefinition.createSchema(connection, type.schema()).ifPresent(steps::addShared);
    steps.addShared(creation(connection, type, steps));
    if (type.extension() == null) {
      steps.addShared(TableDefinition.markType(type.name()));
    }
  }

  private String creation(Connection connection, SourceTables.OtherType type, SchemaSteps steps)
      throws SQLException {
    if (type.extension() != null) {
      return "CREATE EXTENSION "
          + Sql.identifier(type.extension())
          + " SCHEMA "
          + Sql.identifier(type.schema())
          + " CASCADE";
    }
    SourceTables.Field subtype = type.subtype();
    if (subtype != null) {
      String order =
          subtype.collation().isEmpty()
              ? ""
              : ", COLLATION = " + collations.spell(connection, subtype.collation(), steps);
      return "CREATE TYPE %s AS RANGE (SUBTYPE = %s, MULTIRANGE_TYPE_NAME = %s%s)"
          .formatted(
              type.name(), spell(connection, subtype.type(), steps), type.multirange(), order);
    }
    StringJoiner attributes = new StringJoiner(", ");
    for (SourceTables.Field attribute : type.attributes()) {
      attributes.add(Sql.identifier(attribute.name()) + " " + typeOf(connection, attribute, steps));
    }
    return "CREATE TYPE " + type.name() + " AS (" + attributes + ")";
  }

  /** A type that the target has now, and that takes the same values. For an enum it is text. */
  String plainInTarget(Connection connection, SourceTables.Type type) throws SQLException {
    return enumBeneath(type).isEmpty() && exists(connection, type.plain())
        ? type.plain()
        : textFor(type.plain());
  }

  private static String textFor(String type) {
    return type.endsWith("[]") ? "text[]" : "text";
  }

  private boolean exists(Connection connection, String type) throws SQLException {
    if (!present.containsKey(type)) {
      present.put(type, TypeCompatibility.exists(connection, type));
    }
    return requireNonNull(present.get(type));
  }

  private String userType(Connection connection, SourceTables.UserType type, SchemaSteps steps)
      throws SQLException {
    String home = requireNonNullElse(schema, type.schema());
    boolean hasNamesake =
        schema != null
            && userTypes.values().stream()
                .anyMatch(other -> other.oid() != type.oid() && other.name().equals(type.name()));
    String name =
        Sql.identifier(home)
            + "."
            + Sql.identifier(hasNamesake ? type.schema() + "_" + type.name() : type.name());
    Optional<UnderlyingType> existing = UnderlyingType.of(connection, name);
    if (existing.isPresent()) {
      return reuse(connection, type, name, existing.get(), steps);
    }
    TableDefinition.createSchema(connection, home).ifPresent(steps::addShared);
    SourceTables.Type base = type.base();
    List<String> statements =
        base == null
            ? new EnumLabels(name, type.labels()).create()
            : createDomain(name, spell(connection, base, steps));
    statements.forEach(steps::addShared);
    return name;
  }

  static List<String> createDomain(String name, String base) {
    return List.of("CREATE DOMAIN " + name + " AS " + base, TableDefinition.markType(name));
  }

  /**
   * The target's type of that name may stand for one that the source has since made anew. Then
   * another takes its place.
   */
  private String reuse(
      Connection connection,
      SourceTables.UserType type,
      String name,
      UnderlyingType existing,
      SchemaSteps steps)
      throws SQLException {
    SourceTables.Type base = type.base();
    Optional<SourceTables.UserType> sourceEnum =
        base == null ? Optional.of(type) : enumBeneath(base);
    boolean agreeInArrays =
        existing.arrays().isEmpty() != (base != null && base.plain().endsWith("[]"));
    EnumLabels labels = existing.labels();
    if (sourceEnum.isPresent() && labels != null && agreeInArrays) {
      labels.addMissing(sourceEnum.get().labels(), steps);
      return name;
    }
    String own = existing.spelling() + existing.arrays();
    if (base != null && isSame(connection, own, plainInTarget(connection, base))) {
      return name;
    }
    if (base == null) {
      throw ErrorCode.TARGET_MISMATCH.error(
          "the target's type " + name + " is no enum, as the source's is",
          "Run: ALTER TYPE "
              + name
              + " RENAME TO "
              + Sql.identifier(type.name() + "_former")
              + "; then run the job again.");
    }
    String substitute = spell(connection, base, steps);
    steps.note(
        "the target's type "
            + name
            + " is not defined as the source's, so "
            + substitute
            + ", which lies beneath that, takes its place");
    return substitute;
  }

  /** Whether two spellings name one type of the target. Only one of them may have its schema. */
  static boolean isSame(Connection connection, String one, String other) throws SQLException {
    return one.equals(other)
        || (Widening.modifier(one).equals(Widening.modifier(other))
            && Sql.of("select where to_regtype(?) = to_regtype(?)", one, other).exists(connection));
  }

  /** The enum that a type of the source is, or is a domain over or an array of. */
  Optional<SourceTables.UserType> enumBeneath(SourceTables.Type type) {
    if (type.userType() == 0) {
      return Optional.empty();
    }
    SourceTables.Type base = find(type).base();
    return base == null ? Optional.of(find(type)) : enumBeneath(base);
  }

  /** The composite type that a type of the source is, or is a domain over or an array of. */
  Optional<SourceTables.OtherType> compositeBeneath(SourceTables.Type type) {
    return Optional.ofNullable(source.otherTypes().get(type.plain()))
        .filter(other -> other.extension() == null && !other.attributes().isEmpty());
  }

  /**
   * Whether one enum has taken the place of another, under its name or because that one is gone.
   * The copy's own then stands for it.
   */
  boolean isRebuiltEnum(
      Connection connection, SourceTables.Type was, SourceTables.Type now, Column own)
      throws SQLException {
    boolean isSuccessor =
        was.plain().equals(now.plain())
            || was.userType() == now.userType()
            || !userTypes.containsKey(was.userType());
    return isSuccessor
        && was.plain().endsWith("[]") == now.plain().endsWith("[]")
        && enumBeneath(now).isPresent()
        && UnderlyingType.of(connection, own.declaredType())
            .map(UnderlyingType::labels)
            .isPresent();
  }

  /** Gives the enum beneath a column of the copy the labels of that beneath its source's. */
  void followLabels(
      Connection connection, SourceTables.Field field, Column column, SchemaSteps steps)
      throws SQLException {
    Optional<SourceTables.UserType> source = enumBeneath(field.type());
    if (source.isPresent()) {
      UnderlyingType.of(connection, column.declaredType())
          .map(UnderlyingType::labels)
          .ifPresent(target -> target.addMissing(source.get().labels(), steps));
    }
  }

  /** The same for two types if they hold the same values, whatever their names and domains. */
  static String valueIdentity(SourceTables.Type type) {
    boolean isEnum = type.userType() != 0 && type.plain().equals(type.spelling());
    return isEnum ? "enum " + type.userType() + (type.array() ? "[]" : "") : type.plain();
  }

  private SourceTables.UserType find(SourceTables.Type type) {
    return requireNonNull(userTypes.get(type.userType()));
  }
}
