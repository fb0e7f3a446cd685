package io.pagekeel.internal.contract;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What decides which rows of a source are seen, and in what order, beyond the names in its {@link
 * Scope}. A pass and a watermark belong to one fingerprint, which stored records and the docs call
 * the pin.
 *
 * @param aspects a digest of each such thing, by its name in messages
 * @param attachments what attached each partition, by a digest of its place. Partitions come and
 *     go, so they are no part of the digest
 * @param home where the rows are stored. It is no part of the digest
 * @param respelled whether a pass or a watermark without a fingerprint spelled its values
 *     otherwise, and so cannot adopt this one
 */
public record SourceFingerprint(
    int version,
    Map<String, String> aspects,
    Map<String, String> attachments,
    Home home,
    boolean respelled) {
  public static final int VERSION = 1;

  /** Only an incremental pass has this aspect. */
  public static final String TIMELINE = "the database's timeline, as after a failover or a restore";

  /**
   * The tables of a source, by which a sink knows that it would write to them.
   *
   * @param family the dataset's own table with its partitions and parents; none for a view
   * @param tables every table that it reads, with their partitions and parents
   */
  public record Home(Server server, List<Long> family, List<Long> tables) {}

  /**
   * One running database.
   *
   * @param database the cluster's identifier and the database's, which a physical copy shares
   * @param timeline 0 if the role may not ask
   * @param recoveredAt when it may last have recovered from the crash of a backend, which loses
   *     commits as a restart does. Null if not since it started
   */
  public record Server(
      String database,
      String startedAt,
      boolean standby,
      long timeline,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String recoveredAt) {
    public boolean wasRestartedSince(Server earlier) {
      return !startedAt.equals(earlier.startedAt)
          || !Objects.equals(recoveredAt, earlier.recoveredAt);
    }

    /** Whether a write to {@code target} changes what this server shows. */
    public boolean shows(Server target) {
      if (!database.equals(target.database)) {
        return false;
      }
      if (!standby) {
        return startedAt.equals(target.startedAt);
      }
      // An Aurora reader may not tell its timeline. The cluster's identifier then has to do.
      boolean knowsCluster = !database.startsWith("/");
      return timeline == target.timeline
          || (knowsCluster && (timeline == 0 || target.timeline == 0));
    }
  }

  /** What a note about a changed source ends with. */
  public static final String LOST_ROWS =
      " (rows that the source has lost stay in the target until a reconciliation)";

  /** What {@link #reattachedSince} means, in a message. */
  public static final String REATTACHED =
      "a partition was detached and attached again, or replaced";

  /** What each page's evidence states. */
  public String digest() {
    return version + "-" + Digests.id(new TreeMap<>(aspects)).substring(0, 16);
  }

  /**
   * Whether a page that states {@code digest} is of this source. The pages that release 0.1.0 has
   * stored state none.
   */
  public boolean admits(@Nullable String digest) {
    return digest == null || digest.equals(digest());
  }

  /**
   * The aspects that both have, and that differ. One that only either has appears or disappears
   * together with such a change.
   */
  public List<String> changesSince(SourceFingerprint earlier) {
    return aspects.keySet().stream()
        .sorted()
        .filter(earlier.aspects::containsKey)
        .filter(name -> !Objects.equals(aspects.get(name), earlier.aspects.get(name)))
        .toList();
  }

  /**
   * Whether a partition was attached anew. While it was detached, paging skipped its rows with no
   * error.
   */
  public boolean reattachedSince(SourceFingerprint earlier) {
    return attachments.keySet().stream()
        .filter(earlier.attachments::containsKey)
        .anyMatch(place -> !Objects.equals(attachments.get(place), earlier.attachments.get(place)));
  }
}
