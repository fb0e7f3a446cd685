package io.pagekeel.internal.activities.files.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.location.Placeholders;
import io.pagekeel.internal.activities.files.proof.GroupManifest;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.TableStatus;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Ends a run that has published every table of a group with a {@link GroupManifest}.
 *
 * <p>A table's next pass lists its files in its ledger's head, and then deletes the manifest. This
 * writes the manifest, and then looks at the heads. So one of the two always sees the other.
 */
final class GroupManifestWriter {
  private static final int MAX_JOB_NAME = 100;
  private static final int DIGEST_LENGTH = 16;

  private final JobId job;
  private final ExportFile file;
  private final Function<TableStatus, Ledger> ledgers;

  /** The manifest's folder, relative to the root. It is empty, or ends in a slash. */
  private final String folder;

  /** Into how many names the slashes divide a table's export, below that folder. */
  private final int depth;

  GroupManifestWriter(JobId job, ExportFile file, Function<TableStatus, Ledger> ledgers) {
    this.job = job;
    this.file = file;
    this.ledgers = ledgers;

    String name = file.name();
    this.folder = name.substring(0, name.lastIndexOf('/', Placeholders.first(name)) + 1);
    this.depth =
        Splitter.on('/').omitEmptyStrings().splitToList(name.substring(folder.length())).size();
  }

  /** Can be repeated. Returns where the manifest is. */
  Location write(List<TableStatus> tables, @Nullable String asOf) {
    String name = folder + name(tables);
    Location location = file.root().resolve(name);
    GroupManifest manifest = GroupManifest.of(asOf, tables.stream().map(this::entry).toList());

    try {
      // A name with {time} is never written again.
      if (!file.has(Placeholders.TIME)) {
        for (GroupManifest.Table table : manifest.tables()) {
          ListedIn.note(file.root(), folder + table.export(), name);
        }
      }

      // An attempt that has stalled must not replace the manifest of a later run.
      boolean isNew = location.folder().store().create(location.name(), Content.json(manifest));
      if (!isNew && !holds(location, manifest)) {
        tables.forEach(this::published);
        location.write(Content.json(manifest));
      }

      Optional<TableStatus> replaced =
          tables.stream().filter(table -> ifPublished(table).isEmpty()).findFirst();
      if (replaced.isPresent()) {
        if (holds(location, manifest)) {
          location.delete();
        }
        throw replaced(replaced.get());
      }
    } catch (IOException e) {
      throw PagekeelException.storage(location, e);
    }
    return location;
  }

  private static boolean holds(Location location, GroupManifest manifest) {
    return GroupManifest.read(location).filter(manifest::equals).isPresent();
  }

  /** Jobs may share a folder, so it has the job's name, and what tells that job's runs apart. */
  private String name(List<TableStatus> tables) {
    StringJoiner name = new StringJoiner("-", GroupManifest.PREFIX, GroupManifest.ENDING);
    String encoded = URLEncoder.encode(job.name(), UTF_8).replace("*", "%2A");
    name.add(encoded.length() > MAX_JOB_NAME ? Digests.id(encoded) : encoded);

    if (!job.undated().arguments().isEmpty()) {
      name.add(Digests.id(job.undated().text()).substring(0, DIGEST_LENGTH));
    }
    if (Placeholders.hasDate(belowFolder(file.written()))) {
      job.date().ifPresent(date -> name.add(date.toString()));
    }
    if (file.has(Placeholders.TIME)) {
      Instant latest =
          tables.stream()
              .map(table -> Instant.parse(requireNonNull(table.result()).at()))
              .max(Comparator.naturalOrder())
              .orElseThrow();
      name.add(Placeholders.withTime(Placeholders.TIME, latest));
    }
    return name.toString();
  }

  private GroupManifest.Table entry(TableStatus table) {
    LedgerHead.Finished pass = published(table);
    // Another worker may have published it, and may have mounted the root elsewhere.
    String export = belowFolder(requireNonNull(pass.success().file()));
    return new GroupManifest.Table(
        table.table(),
        pass.pass(),
        pass.success().asOf(),
        pass.totals().rows(),
        export,
        GroupManifest.filesOf(file.root().resolve(folder), export));
  }

  private String belowFolder(String path) {
    List<String> names = Splitter.on('/').omitEmptyStrings().splitToList(path);
    return String.join("/", names.subList(names.size() - depth, names.size()));
  }

  private LedgerHead.Finished published(TableStatus table) {
    return ifPublished(table).orElseThrow(() -> replaced(table));
  }

  /** The run's pass of this table, unless another has begun to replace its file. */
  private Optional<LedgerHead.Finished> ifPublished(TableStatus table) {
    return ledgers
        .apply(table)
        .head()
        .filter(head -> head.publishing() == null)
        .map(LedgerHead::finished)
        .filter(pass -> pass.success().at().equals(requireNonNull(table.result()).at()));
  }

  private static PagekeelException replaced(TableStatus table) {
    return ErrorCode.TARGET_CHANGED.error(
        "something else has exported to "
            + table.member().target()
            + " since this run did, so the run has no manifest",
        "Look for another job with this file, and run this one again.");
  }
}
