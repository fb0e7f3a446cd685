package io.pagekeel.internal.activities.iceberg.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.files.proof.ProofFile;
import io.pagekeel.internal.activities.iceberg.catalog.TablePlace;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.storage.Blob;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * What one snapshot holds. It lies in the table's metadata folder beside its proof, and the
 * snapshot's summary names it.
 *
 * @param base the version of the table that it was staged for
 * @param asOf the instant that its rows are of, if there is one
 * @param source tells the source's table, with its tenant, from any other
 * @param sourceOid of that table; 0 for a view
 * @param files in the order of the proof's pages
 */
public record FileList(
    int version,
    String pass,
    String base,
    @Nullable String asOf,
    String source,
    long sourceOid,
    List<LakeColumn> columns,
    List<Entry> files) {
  public static final int VERSION = 1;

  /** In a snapshot's summary: its instant. */
  public static final String AS_OF_KEY = "pagekeel.as_of";

  /**
   * In a snapshot's summary: the name of its list. As a table's property: that of Pagekeel's last
   * snapshot.
   */
  public static final String NAME_KEY = "pagekeel.files";

  /** As a table's property: the folder that it was written to. */
  public static final String LOCATION_KEY = "pagekeel.location";

  private static final String OWN = "pagekeel-";
  private static final Pattern OF_A_PASS = Pattern.compile(OWN + "([0-9a-f]{32})-.*");

  /**
   * One data file.
   *
   * @param pages how many of the proof's next pages are its own, with any that have no row
   */
  public record Entry(String name, long bytes, long pages) {}

  /** What the name of each file that a pass writes begins with. */
  public static String prefixOf(String pass) {
    return OWN + pass + "-";
  }

  /** The pass that wrote the file with this name. Empty if it is not Pagekeel's. */
  public static Optional<String> passOf(String name) {
    return Optional.of(OF_A_PASS.matcher(name))
        .filter(Matcher::matches)
        .map(parts -> parts.group(1));
  }

  /** The name of a snapshot's list. Empty if another writer has made the snapshot. */
  public static Optional<String> nameIn(Snapshot snapshot) {
    return Optional.ofNullable(snapshot.summary())
        .map(summary -> summary.get(NAME_KEY))
        .filter(name -> passOf(name).isPresent() && !name.contains("/"));
  }

  /** Empty if there is no such file. */
  public static Optional<FileList> find(TablePlace table, String name) {
    return table.metadata().resolve(name).exists()
        ? Optional.of(read(table, name))
        : Optional.empty();
  }

  public static FileList read(TablePlace table, String name) {
    Location file = table.metadata().resolve(name);
    FileList list = file.read(in -> Json.MAPPER.readValue(in, FileList.class));
    if (list.version != VERSION) {
      throw ErrorCode.LEDGER_DAMAGED.error(
          file + " was written by a newer release of Pagekeel", "Use that release.");
    }
    return list;
  }

  /** Racing attempts that list the same give it the same name. */
  public String name() {
    return prefixOf(pass) + "files-" + Digests.id(this) + ".json";
  }

  public static Location proofOf(TablePlace table, String pass) {
    return table.metadata().resolve(prefixOf(pass) + "pages" + ProofFile.ENDING);
  }

  public boolean hasColumnsOf(Schema schema) {
    return LakeColumn.schemaOf(columns).asStruct().equals(schema.asStruct());
  }

  public boolean hasAllFiles(TablePlace table) {
    Set<String> present = Set.copyOf(TablePlace.list(table.data()));
    return files.stream().allMatch(file -> present.contains(file.name()))
        && proofOf(table, pass).exists();
  }

  /** For a list that has all its files. It asks the store once for each. */
  public boolean hasRightSizes(TablePlace table) throws IOException {
    for (Entry file : files) {
      try (Blob stored = table.data().resolve(file.name()).open()) {
        if (stored.size() != file.bytes()) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Reads the proof, and gives each file with the evidence of its pages that have rows. Returns the
   * proof's plan.
   */
  public Plan forEachFile(TablePlace table, BiConsumer<Entry, List<Evidence>> reader) {
    PeekingIterator<Entry> remaining = Iterators.peekingIterator(files.iterator());
    List<Evidence> pages = new ArrayList<>();
    return ProofFile.read(
        proofOf(table, pass),
        page -> {
          pages.add(page);
          if (remaining.hasNext() && pages.size() == requireNonNull(remaining.peek()).pages()) {
            reader.accept(remaining.next(), pages.stream().filter(own -> own.count() > 0).toList());
            pages.clear();
          }
        });
  }
}
