package io.pagekeel.internal.activities.engine.repair;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.location.Sidecar;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.storage.Blob;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The file beside a report that has each line's whole row. Its first line is a {@link Header}, and
 * each other one a {@link Line}.
 */
public record ReportRows(Location file) {
  public static final String ENDING = ".rows";
  public static final int VERSION = 1;

  /**
   * Which pass the file is of, and what its rows hold.
   *
   * @param job with the arguments of its run
   * @param complete false if the pass stopped after writing it
   */
  public record Header(
      int version,
      String job,
      String pass,
      boolean complete,
      List<Field> columns,
      List<String> key) {}

  /**
   * A column, with the target's type.
   *
   * @param valueKind how its values are written in JSON
   */
  public record Field(String name, String type, String valueKind, boolean array) {}

  /**
   * One difference.
   *
   * @param row PostgreSQL's text of the source's values, or of the target's for an extra row
   * @param sourceDigest of the source's row; null if it had none
   * @param targetDigest likewise of the target's row, or its version
   */
  public record Line(
      String kind,
      Key key,
      List<@Nullable String> row,
      @Nullable String sourceDigest,
      @Nullable String targetDigest) {}

  /**
   * Some lines of one edition of the file.
   *
   * @param next where the following ones begin; null after the last
   */
  public record Part(Header header, List<Line> lines, @Nullable Long next) {}

  public static ReportRows beside(Location report) {
    return new ReportRows(Sidecar.of(report, ENDING).find());
  }

  /** Empty if there is no such file. */
  public Optional<Header> header() {
    return file.exists() ? Optional.of(read(0, 0, 0).header()) : Optional.empty();
  }

  /**
   * Reads from an offset that an earlier part has given, or from the start with 0. It ends once it
   * has so many lines or bytes.
   */
  public Part read(long offset, int maxLines, long maxBytes) {
    try (Blob blob = file.open()) {
      String first = requireNonNullElse(linesOf(blob, 0).readLine(), "");
      Header header = Json.read(first, Header.class);
      if (header.version() != VERSION) {
        throw ErrorCode.LEDGER_DAMAGED.error(
            file + " was written by a newer release of Pagekeel",
            "Use that release, or run the reconciliation again.");
      }
      long start = Math.max(offset, lengthOf(first));
      long at = start;
      List<Line> lines = new ArrayList<>();
      BufferedReader reader = linesOf(blob, Math.min(at, blob.size() - 1));
      while (at < blob.size() && lines.size() < maxLines && at - start < maxBytes) {
        String line = reader.readLine();
        at += lengthOf(line);
        lines.add(Json.read(line, Line.class));
      }
      return new Part(header, lines, at < blob.size() ? at : null);
    } catch (IOException e) {
      throw PagekeelException.storage(file, e);
    }
  }

  /**
   * Takes the lines of this pass, some at a time. Returns false if the file is of another pass, or
   * becomes so meanwhile.
   */
  public boolean forEachOf(String pass, Consumer<List<Line>> reader) {
    int linesAtOnce = 1000;
    for (Long at = 0L; at != null; ) {
      Optional<Part> part = readOf(pass, at, linesAtOnce, SignedPage.MAX_BYTES);
      if (part.isEmpty()) {
        return false;
      }
      reader.accept(part.get().lines());
      at = part.get().next();
    }
    return true;
  }

  /**
   * Empty unless the file is of this pass. In another, the offset would lead into the middle of a
   * line.
   */
  public Optional<Part> readOf(String pass, long offset, int maxLines, long maxBytes) {
    if (header().filter(header -> header.pass().equals(pass)).isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(read(offset, maxLines, maxBytes))
        .filter(part -> part.header().pass().equals(pass));
  }

  private static BufferedReader linesOf(Blob blob, long offset) throws IOException {
    return new BufferedReader(new InputStreamReader(blob.read(offset), UTF_8));
  }

  private static int lengthOf(String line) {
    return line.getBytes(UTF_8).length + 1;
  }
}
