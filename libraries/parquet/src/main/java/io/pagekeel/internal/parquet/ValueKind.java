package io.pagekeel.internal.parquet;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The kinds of value that a Parquet column holds. */
public enum ValueKind {
  TEXT("string", "varchar"),
  JSON("jsonb"),
  BYTEA("bytes", "binary"),
  BOOLEAN("bool"),
  SMALLINT("int2"),
  INTEGER("int", "int4"),
  BIGINT("int8"),
  REAL("float4"),
  DOUBLE("double precision", "float8"),
  DECIMAL("numeric"),
  DATE,
  TIME("time without time zone"),
  TIMESTAMP("timestamp without time zone"),
  TIMESTAMPTZ("timestamp with time zone"),
  UUID;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<String> synonyms;

  ValueKind(String... synonyms) {
    this.synonyms = List.of(synonyms);
  }

  /** Takes a name in lower case. */
  static Optional<ValueKind> named(String name) {
    return Stream.of(values())
        .filter(kind -> kind.toString().equals(name) || kind.synonyms.contains(name))
        .findAny();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
