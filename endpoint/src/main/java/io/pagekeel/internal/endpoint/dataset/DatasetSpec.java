package io.pagekeel.internal.endpoint.dataset;

import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.ValueType;
import io.pagekeel.internal.postgres.keyset.Expression;
import io.pagekeel.internal.postgres.keyset.Operator;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A dataset as it is configured. An empty list leaves the choice to the catalogue.
 *
 * @param order terms such as {@code created_at desc}
 * @param consistency null if it names none
 */
public record DatasetSpec(
    String name,
    String database,
    String table,
    @Nullable String description,
    List<String> columns,
    Subset subset,
    List<String> order,
    List<String> key,
    Tenancy tenancy,
    @Nullable Consistency consistency,
    Map<String, Filter> filters,
    QueryOptions queryOptions,
    Access access,
    @Nullable Changes changes) {
  /** A tool's name has 64 characters at most, and that of an aggregate begins with ten. */
  public static final int LONGEST_AGGREGATED_NAME = 54;

  /** The arguments of a list tool that no filter may be named after. */
  public static final Set<String> RESERVED_NAMES =
      Set.of("page_size", "cursor", "after", "until", "snapshot", "scope", "columns", "order");

  /**
   * The column that says when a row last changed.
   *
   * @param margin how far the clock that stamps it may lag
   * @param zone in which a column of type timestamp is written
   */
  public record Changes(String column, Duration margin, @Nullable String zone) {

    public static final Duration USUAL_MARGIN = Duration.ofSeconds(1);

    public boolean fits(Column stamp) {
      return stamp.valueType().is(ValueType.Kind.TIMESTAMPTZ)
          || (zone != null && stamp.valueType().is(ValueType.Kind.TIMESTAMP));
    }
  }

  Changes requireChanges() {
    if (changes == null) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "dataset \""
              + name
              + "\" does not say when its rows change, so it cannot be read incrementally",
          "Set its \"changed_at\" to a timestamptz column that the database stamps on each write.");
    }
    return changes;
  }

  /** The rows that the operator lets through, and the columns that are left out or masked. */
  public record Subset(@Nullable Expression where, List<String> exclude, Masking masking) {
    public static final Subset ALL = new Subset(null, List.of(), Masking.NONE);

    /** Whether it keeps the values of some column from callers. */
    public boolean hidesValues() {
      return !exclude.isEmpty() || !masking.columns().isEmpty();
    }
  }

  /**
   * A named comparison that callers may give a value for.
   *
   * @param required whether an agent must give one
   */
  public record Filter(
      String column, Operator operator, @Nullable String description, boolean required) {
    public Filter(String column, Operator operator) {
      this(column, operator, null, false);
    }
  }

  /** What a job does whose rows a policy filters by something other than the job's tenant. */
  public enum RowSecurity {
    REFUSE,
    ACCEPT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * The columns that must equal the caller's tenant and environment, and the settings in which
   * policies find them.
   *
   * @param shared whether a caller with a tenant may read although nothing confines it
   */
  public record Tenancy(
      @Nullable String tenantColumn,
      @Nullable String environmentColumn,
      String tenantSetting,
      String environmentSetting,
      boolean shared,
      RowSecurity rowSecurity) {
    public static final Tenancy NONE = none(RowSecurity.REFUSE);

    public static Tenancy none(RowSecurity rowSecurity) {
      return new Tenancy(null, null, "pagekeel.tenant", "pagekeel.environment", false, rowSecurity);
    }

    /** The same, with no caller refused for what the policies show it. */
    public Tenancy unguarded() {
      return new Tenancy(
          tenantColumn,
          environmentColumn,
          tenantSetting,
          environmentSetting,
          true,
          RowSecurity.ACCEPT);
    }

    /** The two settings' names, in lower case. */
    Set<String> settings() {
      return Set.of(
          tenantSetting.toLowerCase(Locale.ROOT), environmentSetting.toLowerCase(Locale.ROOT));
    }

    public List<String> columns() {
      return Stream.of(tenantColumn, environmentColumn).filter(Objects::nonNull).toList();
    }
  }

  /** Two filters that must both be given, at most {@code limit} apart. */
  public record MaxSpan(String from, String to, Duration limit, String limitText) {}

  /**
   * Who may read, and how much a client that is not bulk may ask for at once.
   *
   * @param clients empty for every client
   */
  public record Access(
      Set<String> clients, int maxPageSize, int maxPageBytes, @Nullable MaxSpan maxSpan) {
    /** Agents cut a result at about 40,000 characters, and rows travel in it twice. */
    public static final Access DEFAULT = new Access(Set.of(), 500, 15_000, null);

    public boolean allows(Identity caller) {
      return clients.isEmpty() || clients.contains(caller.client());
    }

    public Optional<MaxSpan> spanFor(Identity caller) {
      return Optional.ofNullable(caller.bulk() ? null : maxSpan);
    }
  }

  /** A whole table or view. */
  public static DatasetSpec of(
      String name,
      String database,
      String table,
      List<String> columns,
      List<String> order,
      List<String> key,
      @Nullable Consistency consistency) {
    return new DatasetSpec(
        name,
        database,
        table,
        null,
        columns,
        Subset.ALL,
        order,
        key,
        Tenancy.NONE,
        consistency,
        Map.of(),
        QueryOptions.NONE,
        Access.DEFAULT,
        null);
  }

  public DatasetSpec narrowedTo(Subset part) {
    return with(part, tenancy);
  }

  public DatasetSpec dividedBy(Tenancy other) {
    return with(subset, other);
  }

  private DatasetSpec with(Subset newSubset, Tenancy newTenancy) {
    return new DatasetSpec(
        name,
        database,
        table,
        description,
        columns,
        newSubset,
        order,
        key,
        newTenancy,
        consistency,
        filters,
        queryOptions,
        access,
        changes);
  }

  /**
   * The consistency that its pages have. A snapshot belongs to a job's run, so each page under it
   * is a bounded one.
   */
  public Consistency paging() {
    return consistency == null || consistency == Consistency.SNAPSHOT
        ? Consistency.BOUNDED
        : consistency;
  }

  /**
   * Whether a job reads it under a held snapshot. {@code byDefault} says whether that kind of job
   * does so unless told otherwise.
   */
  public boolean holdsSnapshot(boolean byDefault) {
    return consistency == null ? byDefault : consistency == Consistency.SNAPSHOT;
  }
}
