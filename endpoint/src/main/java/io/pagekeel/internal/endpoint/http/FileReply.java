package io.pagekeel.internal.endpoint.http;

import com.google.common.io.ByteStreams;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.storage.Blob;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.ByteRange;

/** Sends a file, or the one range of it that a request asks for (RFC 9110, section 14). */
public final class FileReply {
  private static final Pattern ONE_RANGE = Pattern.compile("bytes=(\\d+-\\d*|-\\d+)");

  private FileReply() {}

  /** {@code edition} must differ whenever the file's content does. */
  public static void send(
      Blob file, String edition, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    long size = file.size();
    String tag = '"' + Digests.id(edition) + '"';
    response.setHeader("Accept-Ranges", "bytes");
    response.setHeader("ETag", tag);
    Optional<String> wanted = wantedRange(request, tag);
    if (wanted.isEmpty() || size == 0) {
      sendBytes(file, 0, size, request, response);
      return;
    }
    List<ByteRange> ranges = ByteRange.parse(List.of(wanted.get()), size);
    if (ranges.isEmpty()) {
      response.setStatus(416);
      response.setHeader("Content-Range", ByteRange.toNonSatisfiableHeaderValue(size));
      return;
    }
    ByteRange range = ranges.get(0);
    response.setStatus(206);
    response.setHeader("Content-Range", range.toHeaderValue(size));
    sendBytes(file, range.first(), range.getLength(), request, response);
  }

  /** Several ranges, another unit or another edition get the whole file. */
  private static Optional<String> wantedRange(HttpServletRequest request, String tag) {
    String condition = request.getHeader("If-Range");
    if (!request.getMethod().equals("GET") || (condition != null && !condition.equals(tag))) {
      return Optional.empty();
    }
    return Optional.ofNullable(request.getHeader("Range")).filter(ONE_RANGE.asMatchPredicate());
  }

  private static void sendBytes(
      Blob file, long first, long length, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setContentLengthLong(length);
    if (!request.getMethod().equals("HEAD")) {
      ByteStreams.limit(file.read(first), length).transferTo(response.getOutputStream());
    }
  }
}
