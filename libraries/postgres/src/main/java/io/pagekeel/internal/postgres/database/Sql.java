package io.pagekeel.internal.postgres.database;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.postgres.connection.Connector;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.postgresql.PGStatement;

/** A statement and its parameters. Values travel as untyped text, for PostgreSQL to read. */
public record Sql(String text, List<String> parameters) {
  private static final int ROWS_IN_A_FETCH = 1000;

  public Sql {
    parameters = List.copyOf(parameters);
  }

  /** Reads one row of a result. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  public static Sql of(String text, String... parameters) {
    return new Sql(text, List.of(parameters));
  }

  public static Sql join(String separator, List<Sql> parts) {
    return new Sql(
        parts.stream().map(Sql::text).collect(joining(separator)),
        parts.stream().flatMap(part -> part.parameters.stream()).toList());
  }

  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  public static String identifiers(List<String> names) {
    return names.stream().map(Sql::identifier).collect(joining(", "));
  }

  /** A column of type text[]. NULL is empty. */
  public static List<String> texts(ResultSet row, int column) throws SQLException {
    java.sql.Array array = row.getArray(column);
    return array == null ? List.of() : Arrays.asList((String[]) array.getArray());
  }

  /** The text of an array parameter. */
  public static String array(Collection<Long> numbers) {
    return numbers.stream().map(String::valueOf).collect(joining(",", "{", "}"));
  }

  /** Fills each {@code %s} of {@code template} with one of {@code parts}, in turn. */
  public static Sql format(String template, Object... parts) {
    List<String> parameters = new ArrayList<>();
    Object[] texts = new Object[parts.length];
    for (int i = 0; i < parts.length; i++) {
      if (parts[i] instanceof Sql part) {
        parameters.addAll(part.parameters);
        texts[i] = part.text;
      } else {
        texts[i] = parts[i];
      }
    }
    return new Sql(String.format(Locale.ROOT, template, texts), parameters);
  }

  public Sql wrap(String before, String after) {
    return new Sql(before + text + after, parameters);
  }

  public PreparedStatement prepare(Connection connection) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(text);
    for (int i = 0; i < parameters.size(); i++) {
      statement.setObject(i + 1, parameters.get(i), Types.OTHER);
    }
    return statement;
  }

  /**
   * Prepares a statement that many transactions repeat, so that the server plans it once. Behind a
   * pooler it cannot, because the next transaction may get another session. Its parameters have the
   * type varchar.
   */
  public PreparedStatement prepareRepeated(Connection connection) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(text);
    for (int i = 0; i < parameters.size(); i++) {
      // With an untyped parameter, the driver would send each of several statements on its own.
      statement.setString(i + 1, parameters.get(i));
    }
    if (Connector.isDirect(connection)) {
      statement.unwrap(PGStatement.class).setPrepareThreshold(1);
    }
    return statement;
  }

  public <T> List<T> list(Connection connection, RowReader<T> reader) throws SQLException {
    try (PreparedStatement statement = prepare(connection);
        ResultSet rows = statement.executeQuery()) {
      return readAll(rows, reader);
    }
  }

  /**
   * Like {@link #list}, for a query of the catalogue that takes longer to plan than to run. The
   * server plans it once in a session.
   */
  public <T> List<T> listWithGenericPlan(Connection connection, RowReader<T> reader)
      throws SQLException {
    Sql all =
        wrap(
            "set local plan_cache_mode = force_generic_plan; ",
            "; set local plan_cache_mode = force_custom_plan");
    try (PreparedStatement statement = all.prepareRepeated(connection)) {
      statement.execute();
      statement.getMoreResults();
      return readAll(statement.getResultSet(), reader);
    }
  }

  private static <T> List<T> readAll(ResultSet rows, RowReader<T> reader) throws SQLException {
    List<T> result = new ArrayList<>();
    while (rows.next()) {
      result.add(reader.read(rows));
    }
    return result;
  }

  /** Takes one row of a result. */
  public interface RowConsumer {
    void accept(ResultSet row) throws SQLException;
  }

  /** Takes some of a result's rows. */
  public interface BatchConsumer<T> {
    void accept(List<T> batch) throws SQLException;
  }

  /** Holds only a part of the result at once. The consumer may use the connection meanwhile. */
  public void forEach(Connection connection, RowConsumer consumer) throws SQLException {
    try (PreparedStatement statement = prepare(connection)) {
      statement.setFetchSize(ROWS_IN_A_FETCH);
      ResultSet rows = statement.executeQuery();
      while (rows.next()) {
        consumer.accept(rows);
      }
    }
  }

  public <T> void inBatches(
      Connection connection, int size, RowReader<T> reader, BatchConsumer<T> consumer)
      throws SQLException {
    List<T> batch = new ArrayList<>();
    forEach(
        connection,
        row -> {
          batch.add(reader.read(row));
          if (batch.size() == size) {
            consumer.accept(List.copyOf(batch));
            batch.clear();
          }
        });
    if (!batch.isEmpty()) {
      consumer.accept(batch);
    }
  }

  /** Text as a constant, for a statement that takes no parameters. */
  public static String literal(String text) {
    String quoted = "'" + text.replace("'", "''") + "'";
    return text.contains("\\") ? "E" + quoted.replace("\\", "\\\\") : quoted;
  }

  public <T> Optional<T> first(Connection connection, RowReader<T> reader) throws SQLException {
    return list(connection, reader).stream().findFirst();
  }

  public boolean exists(Connection connection) throws SQLException {
    return first(connection, row -> true).isPresent();
  }

  /** The one value of a query such as a count. NULL is 0. */
  public long number(Connection connection) throws SQLException {
    return list(connection, row -> row.getLong(1)).get(0);
  }

  /** The one value of a query. */
  public String text(Connection connection) throws SQLException {
    return list(connection, row -> row.getString(1)).get(0);
  }

  /** Sends the statements in one round trip. Returns the one value of each that is a query. */
  public static List<String> textOfEach(Connection connection, List<Sql> statements)
      throws SQLException {
    List<String> values = new ArrayList<>();
    try (PreparedStatement statement = join("; ", statements).prepare(connection)) {
      boolean isQuery = statement.execute();
      for (int i = 0; i < statements.size(); i++) {
        if (isQuery) {
          ResultSet row = statement.getResultSet();
          row.next();
          values.add(row.getString(1));
        }
        isQuery = statement.getMoreResults();
      }
    }
    return values;
  }

  /** Returns how many rows were written. */
  public long run(Connection connection) throws SQLException {
    try (PreparedStatement statement = prepare(connection)) {
      statement.execute();
      return statement.getLargeUpdateCount();
    }
  }

  /**
   * Runs statements that PostgreSQL itself has written, in which a question mark or a brace means
   * nothing to the driver.
   */
  public static void runScript(Connection connection, String statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(statements);
    }
  }

  /**
   * The columns in parentheses after a space, as COPY and INSERT take them. A table may have none,
   * and then this is empty.
   */
  public static String columnList(List<String> names) {
    return names.isEmpty() ? "" : " (" + identifiers(names) + ")";
  }
}
