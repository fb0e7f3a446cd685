package io.pagekeel.internal.postgres.database;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Span;
import io.pagekeel.internal.contract.Tracing;
import java.sql.SQLException;

/** Gives a transaction a span. That holds no SQL, since a statement may have a user's literals. */
public final class TransactionSpans {
  private TransactionSpans() {}

  /** A whole transaction, from the wait for its connection to its end. */
  public interface Body<T> {
    T run() throws SQLException;
  }

  /** The span is named after the class in which {@code work} was written. */
  public static <T> T around(Database.Work<?> work, Body<T> body) throws SQLException {
    if (Tracing.traceparent() == null) {
      return body.run();
    }
    try (Span span = Tracing.call("transaction " + work.getClass().getNestHost().getSimpleName())) {
      span.set("db.system.name", "postgresql");
      try {
        return body.run();
      } catch (SQLException e) {
        span.fail(requireNonNullElse(e.getSQLState(), "_OTHER"));
        throw e;
      } catch (PagekeelException e) {
        span.fail(e.code().wireName());
        throw e;
      }
    }
  }
}
