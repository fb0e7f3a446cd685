package io.pagekeel.internal.endpoint.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.Signed;
import io.pagekeel.internal.endpoint.dataset.Query;
import io.pagekeel.internal.endpoint.dataset.QueryOptions;
import io.pagekeel.internal.endpoint.dataset.Selection;
import io.pagekeel.internal.endpoint.dataset.ServedDataset;
import io.pagekeel.internal.endpoint.dataset.SqlTerm;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import io.pagekeel.internal.postgres.value.Row;
import io.pagekeel.internal.postgres.value.RowEncoder;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Counts, sums and groups a dataset's rows in one statement, so that all totals are of one instant.
 */
public record Aggregator(ServedDataset dataset, KeyRing keys) {
  private static final int GROUPS_IN_A_FETCH = 100;
  private static final int ADVISED_LIMIT = 10;

  /**
   * One call for an aggregate.
   *
   * @param groupBy names of the dataset's groups
   * @param limit how many of the first groups to give, or null for all
   * @param notes to be signed with the answer
   */
  public record Request(
      Query query,
      List<String> groupBy,
      GroupOrder order,
      @Nullable Integer limit,
      String traceId,
      @Nullable String requestKey,
      List<String> notes) {
    boolean asksForTop() {
      return limit != null || !order.equals(GroupOrder.BY_GROUPS);
    }
  }

  /**
   * What is stated only to a caller that has given an order or a limit.
   *
   * @param orderBy the whole order, with the groups that break its ties
   */
  public record Top(List<String> orderBy, @Nullable Integer limit, long groupsLeftOut) {}

  /**
   * What the endpoint states about an aggregate.
   *
   * @param hasMore whether the caller's limit has left groups out. An answer that does not fit is
   *     an error
   * @param count how many groups the answer has
   */
  public record Statement(
      boolean hasMore,
      int count,
      String dataset,
      String scope,
      String sourcePin,
      SortedMap<String, JsonNode> filters,
      List<String> groupBy,
      @JsonUnwrapped @Nullable Top top,
      @Nullable String sourceAsOf,
      String itemsSha256,
      int itemsBytes,
      RowFormat format,
      String kind,
      int version,
      String traceId,
      @Nullable String requestKey,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> notes) {
    static final String KIND = "aggregate";
    static final int VERSION = 1;
  }

  /** The groups as JSON Lines, and the signed statement about them. */
  public record Answer(Signed signed, Statement statement, ByteBuffer rows) {}

  /**
   * What a limit has left out.
   *
   * @param splitsTie whether the first such group ties with the last one that was kept
   */
  private record Cut(long groups, boolean splitsTie) {
    static final Cut NONE = new Cut(0, false);
  }

  private record Groups(PageRows kept, Cut cut) {}

  public Answer answer(Request request) {
    return dataset.read(
        request.query(),
        (selection, tx) -> {
          Groups groups = read(request, selection, tx.connection());
          ByteBuffer rows = groups.kept().encoded().bytes();
          Scope scope = selection.scope();
          Map<String, SqlTerm> terms = AggregateSql.terms(selection.dataset(), request.groupBy());
          Statement statement =
              new Statement(
                  /* hasMore= */ groups.cut().groups() > 0,
                  groups.kept().count(),
                  scope.dataset(),
                  digest(scope, terms, request),
                  selection.pin().digest(),
                  scope.filters(),
                  request.groupBy(),
                  request.asksForTop() ? top(request, groups) : null,
                  tx.asOf(),
                  Digests.sha256Hex(rows),
                  rows.remaining(),
                  RowFormat.JSONL,
                  Statement.KIND,
                  Statement.VERSION,
                  request.traceId(),
                  request.requestKey(),
                  notes(request, groups));
          return new Answer(keys.signer().sign(statement), statement, rows);
        });
  }

  private static Top top(Request request, Groups groups) {
    List<String> wholeOrder = request.order().completedBy(request.groupBy()).spelled();
    return new Top(wholeOrder, request.limit(), groups.cut().groups());
  }

  private static String digest(Scope scope, Map<String, SqlTerm> terms, Request request) {
    if (!request.asksForTop()) {
      return Digests.id(scope.hash(), terms);
    }
    return Digests.id(
        scope.hash(), terms, request.order().spelled(), String.valueOf(request.limit()));
  }

  private static List<String> notes(Request request, Groups groups) {
    Cut cut = groups.cut();
    if (cut.groups() == 0) {
      return request.notes();
    }
    int kept = groups.kept().count();
    List<String> notes = new ArrayList<>(request.notes());
    notes.add(
        "This answer has only the first "
            + kept
            + " of "
            + (kept + cut.groups())
            + " groups, by "
            + String.join(", ", request.order().completedBy(request.groupBy()).spelled())
            + ". The limit left out the rest, so these rows do not add up to the whole. There is no"
            + " cursor: for more, raise limit or use filters.");
    if (cut.splitsTie()) {
      notes.add(
          "The next group ties with the last one here by "
              + String.join(", ", request.order().spelled())
              + ", and was left out.");
    }
    return notes;
  }

  private Groups read(Request request, Selection selection, Connection connection)
      throws SQLException {
    PageLimits limits = PageLimits.of(dataset.spec(), request.query().caller());
    Map<String, SqlTerm> terms = AggregateSql.terms(selection.dataset(), request.groupBy());
    RowEncoder encoder =
        RowEncoder.of(
            RowFormat.JSONL,
            List.copyOf(terms.keySet()),
            terms.values().stream().map(SqlTerm::type).toList());
    PageRows groups = new PageRows(new TextBody(encoder, 0), limits);
    Integer limit = request.limit();
    List<String> more =
        limit == null
            ? List.of()
            : AggregateSql.countAndRank(terms, request.groupBy(), request.order());
    int most = limit == null ? limits.rows() : Math.min(limit, limits.rows());
    Sql limited =
        AggregateSql.select(selection, request.groupBy(), request.order(), more)
            .wrap("", " limit " + (most + 1));
    try (PreparedStatement statement = limited.prepare(connection)) {
      statement.setFetchSize(GROUPS_IN_A_FETCH);
      ResultSet rows = statement.executeQuery();
      while (rows.next()) {
        if (limit != null && groups.count() == limit) {
          long all = rows.getLong(terms.size() + 1);
          long rank = rows.getLong(terms.size() + 2);
          return new Groups(groups, new Cut(all - limit, rank <= limit));
        }
        if (!groups.offer(Row.of(cells(rows, terms.size())))) {
          throw tooMany(limits, groups.count());
        }
      }
    } catch (SQLException e) {
      if (SqlErrors.isOversizedFetch(e)) {
        throw tooMany(limits, groups.count()).causedBy(e);
      }
      throw e;
    }
    return new Groups(groups, Cut.NONE);
  }

  private static byte[] @Nullable [] cells(ResultSet row, int count) throws SQLException {
    byte[] @Nullable [] cells = new byte[count][];
    for (int i = 0; i < count; i++) {
      String text = row.getString(i + 1);
      cells[i] = text == null ? null : text.getBytes(UTF_8);
    }
    return cells;
  }

  /** Takes how many groups did fit. */
  private PagekeelException tooMany(PageLimits limits, int fitting) {
    String largestFirst =
        Iterables.getFirst(dataset.spec().queryOptions().measures().keySet(), QueryOptions.COUNT)
            + " desc";
    int few = Math.max(1, Math.min(fitting, ADVISED_LIMIT));
    Set<String> filters = dataset.spec().filters().keySet();
    return ErrorCode.INVALID_ARGUMENT.error(
        "there are too many groups for one answer, which holds "
            + limits.rows()
            + " groups and "
            + limits.bytes()
            + " bytes",
        "Ask for the top groups with order_by and limit, such as \"order_by\": "
            + Json.write(largestFirst)
            + ", \"limit\": "
            + few
            + ". Or name fewer or coarser groups in group_by"
            + (filters.isEmpty()
                ? "."
                : ", or ask for a part at a time with the filters "
                    + String.join(", ", filters)
                    + "."));
  }
}
