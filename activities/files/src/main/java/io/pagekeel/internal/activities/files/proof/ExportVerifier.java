package io.pagekeel.internal.activities.files.proof;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.pagekeel.internal.activities.files.format.Codec;
import io.pagekeel.internal.activities.files.format.FileFormat;
import io.pagekeel.internal.activities.files.format.FileLayout;
import io.pagekeel.internal.activities.files.format.FileType;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.contract.Signed;
import io.pagekeel.internal.storage.Content;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a file is exactly a signed plan's header, its pages and the footer that follows from
 * them, and that those pages tile the plan's ranges to their signed ends. The pages may be spread
 * over several such files. Of a signed proof it relies on nothing unsigned. It holds no page in
 * memory.
 */
public final class ExportVerifier {
  /** Stands for the number of pages in an export that is one file. */
  public static final long ALL_PAGES = Long.MAX_VALUE;

  private final byte[] buffer = new byte[256 << 10];
  private final JsonParser proof;
  private final boolean signed;
  private final boolean sharesRowGroups;
  private final SignatureVerifier trust;
  private final Plan plan;
  private final @Nullable String asOf;
  private String checking = "the plan";
  private long pages;
  private long rows;

  /** Where the next page must lie. */
  private int range;

  private long pageInRange;
  private @Nullable Key after;

  /**
   * What a proof that holds has shown.
   *
   * @param signed if not, only that the file and the proof agree, which anyone could have made them
   *     do
   * @param asOf the instant that every row is of, if the proof claims one
   */
  public record Verified(Plan plan, boolean signed, long pages, long rows, @Nullable String asOf) {}

  /**
   * Reads the plan. This and each method throw {@link ErrorCode#PROOF_INVALID}, naming the first
   * page that fails.
   */
  public ExportVerifier(InputStream statements, SignatureVerifier keys) {
    try {
      proof = Json.MAPPER.createParser(statements);
      ProofFile.Header kind = next(ProofFile.Header.class);
      if (!kind.isKnown()) {
        throw invalid(
            "it is not a proof of version "
                + ProofFile.VERSION
                + " to "
                + ProofFile.SHARED_ROW_GROUPS);
      }
      signed = kind.signed();
      sharesRowGroups = kind.version() == ProofFile.SHARED_ROW_GROUPS;
      trust = signed ? keys : SignatureVerifier.UNSIGNED;
      plan = trust.plan(next(Signed.class));
      asOf = kind.asOf();
      if (asOf != null && !asOf.equals(plan.asOf())) {
        throw invalid("the proof claims an instant that the plan does not state");
      }
    } catch (IOException | PagekeelException e) {
      throw explain(e);
    }
  }

  /** Checks an export that is one file. */
  public static Verified verify(
      InputStream file, Codec codec, InputStream proof, SignatureVerifier trust) {
    ExportVerifier verifier = new ExportVerifier(proof, trust);
    verifier.checkFile(file, codec, ALL_PAGES);
    return verifier.end();
  }

  /** Checks the file that holds the next so many pages, and returns its rows. */
  public long checkFile(InputStream raw, Codec codec, long pageCount) {
    return checkFile(raw, codec, pageCount, FileType::footerOf);
  }

  /** The same for a file whose footer states more than its plan does. */
  public long checkFile(InputStream raw, Codec codec, long pageCount, FileFormat.Footers footers) {
    long rowsBefore = rows;
    checking = "the header, before page " + (pages + 1);
    try (InputStream file =
            codec.decode(new BufferedInputStream(CloseShieldInputStream.wrap(raw)));
        FileLayout layout = new FileLayout(plan, sharesRowGroups, footers)) {
      byte[] header = plan.header().getBytes(UTF_8);
      if (!Arrays.equals(header, file.readNBytes(header.length))) {
        throw invalid("the file does not begin with the signed header");
      }

      for (long page = 0; page < pageCount && (pageCount != ALL_PAGES || !atEnd()); page++) {
        Evidence evidence = nextPage();
        layout.add(evidence, new PageCheck(evidence, file));
        rows += evidence.count();
      }
      Content footer = layout.end();
      checking = "the end, after page " + pages;
      footer.writeTo(Channels.newChannel(expecting(file)));
      if (file.read() >= 0) {
        throw invalid("the file goes on past the signed end");
      }
      return rows - rowsBefore;
    } catch (IOException | PagekeelException e) {
      throw explain(e);
    }
  }

  /** Checks that no page which is left has a row, so that those need no file. */
  public void checkRestIsEmpty() {
    try {
      while (!atEnd()) {
        if (nextPage().count() > 0) {
          throw invalid("no file has its rows");
        }
      }
    } catch (IOException | PagekeelException e) {
      throw explain(e);
    }
  }

  /** Checks that the files so far have held every page. */
  public Verified end() {
    checking = "the end, after page " + pages;
    try {
      if (!atEnd()) {
        throw invalid("the files end before the source said that the listing had");
      }
      if (proof.nextToken() != null) {
        throw invalid("the proof goes on past the signed end");
      }
      return new Verified(plan, signed, pages, rows, asOf);
    } catch (IOException e) {
      throw explain(e);
    }
  }

  private boolean atEnd() {
    return range == plan.ranges().size();
  }

  private Evidence nextPage() throws IOException {
    pages++;
    checking = "page " + pages;
    if (atEnd()) {
      throw invalid("it lies past the signed end");
    }
    Evidence evidence = trust.page(next(Signed.class));
    Key start = pageInRange == 0 ? plan.ranges().get(range).after() : after;
    Optional<String> objection = plan.objection(evidence, range, pageInRange, start);
    if (objection.isPresent()) {
      throw invalid(objection.get());
    }
    if (asOf != null && !plan.isOfItsInstant(evidence)) {
      throw invalid("it is not of the instant that the proof claims");
    }
    after = evidence.lastKey();
    if (evidence.hasMore()) {
      pageInRange++;
    } else {
      range++;
      pageInRange = 0;
    }
    return evidence;
  }

  /** Compares the latest page's signed digest with its bytes, wherever in the file they lie. */
  private final class PageCheck implements FileLayout.Handler, FileLayout.Page {
    private final String page = checking;
    private final String which;
    private final int bytes;
    private final String sha256;
    private final InputStream file;
    private final MessageDigest digest = Digests.sha256();

    PageCheck(Evidence evidence, InputStream file) {
      this.which = "rows " + (rows + 1) + " to " + (rows + evidence.count());
      this.bytes = evidence.itemsBytes();
      this.sha256 = evidence.itemsSha256();
      this.file = file;
    }

    @Override
    public void whole() throws IOException {
      slice(bytes);
      end();
    }

    @Override
    public FileLayout.Page inSlices() {
      return this;
    }

    @Override
    public void slice(int length) throws IOException {
      int left = length;
      while (left > 0) {
        int read = file.read(buffer, 0, Math.min(left, buffer.length));
        if (read < 0) {
          throw invalidAt(page, "the file ends before the last of " + which);
        }
        digest.update(buffer, 0, read);
        left -= read;
      }
    }

    @Override
    public void end() {
      if (!HexFormat.of().formatHex(digest.digest()).equals(sha256)) {
        throw invalidAt(page, which + " are not the bytes that were signed");
      }
    }
  }

  /** A stream that fails unless what is written to it equals the next bytes of {@code file}. */
  private OutputStream expecting(InputStream file) {
    return new OutputStream() {
      @Override
      public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
      }

      @Override
      public void write(byte[] wanted, int offset, int length) throws IOException {
        byte[] found = file.readNBytes(length);
        if (!Arrays.equals(found, 0, found.length, wanted, offset, offset + length)) {
          throw invalid("the footer does not state the signed types, row groups and statistics");
        }
      }
    };
  }

  private <T> T next(Class<T> type) throws IOException {
    if (proof.nextToken() != JsonToken.START_OBJECT) {
      throw invalid("the proof ends before the source said that the listing had");
    }
    return proof.readValueAs(type);
  }

  private PagekeelException explain(Exception failure) {
    if (failure instanceof JsonProcessingException) {
      return invalid("the proof is cut short or malformed").causedBy(failure);
    }
    if (!(failure instanceof PagekeelException e)) {
      return invalid("it cannot be read: " + failure.getMessage()).causedBy(failure);
    }
    return switch (e.code()) {
      case UNTRUSTED_KEY ->
          ErrorCode.PROOF_INVALID.error(
              checking + (pages == 0 ? ", before page 1: " : ": ") + e.getMessage(),
              "If you trust the endpoint that made it, pass its \"pagekeel keys public\" with"
                  + " --trust.");
      case BAD_SIGNATURE, BAD_REPLY -> invalid(e.getMessage());
      default -> e;
    };
  }

  private PagekeelException invalid(String reason) {
    return invalidAt(checking, reason);
  }

  static PagekeelException invalidAt(String place, String reason) {
    return ErrorCode.PROOF_INVALID.error(
        place + ": " + reason,
        "Do not rely on this file. Fetch an intact copy with its proof, or export it again.");
  }
}
