package io.pagekeel.internal.starter.jobtools;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.ErrorReply;
import io.pagekeel.internal.endpoint.http.DocumentServlet;
import io.pagekeel.internal.endpoint.http.FileReply;
import io.pagekeel.internal.endpoint.http.RequestFilter;
import io.pagekeel.internal.endpoint.tools.Audit;
import io.pagekeel.internal.starter.wiring.RowOwner;
import io.pagekeel.internal.storage.Blob;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;

/**
 * Serves the file that a link is for. The link is the permission, unless the request shows another
 * tenant's token.
 */
final class DownloadServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  private final transient FileLinks links;
  private final transient RequestFilter filter;
  private final transient Audit audit;

  DownloadServlet(FileLinks links, RequestFilter filter, Audit audit) {
    this.links = links;
    this.filter = filter;
    this.audit = audit;
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    Optional<FileLinks.Link> opened =
        links.open(requireNonNullElse(request.getPathInfo(), "/").substring(1));
    if (opened.isEmpty() || showsAnotherTenant(request, opened.get())) {
      audit.refused(ErrorCode.UNAUTHORIZED, request.getHeader("traceparent"));
      refuse(
          response,
          403,
          ErrorCode.UNAUTHORIZED,
          "the link was altered, was not issued here, or is another tenant's");
      return;
    }
    FileLinks.Link link = opened.get();
    filter.inTurn(link.owner(), request, response, () -> send(link, request, response));
  }

  private boolean showsAnotherTenant(HttpServletRequest request, FileLinks.Link link) {
    RowOwner owner = new RowOwner(link.tenant(), link.environment());
    return filter
        .bearer(request)
        .filter(caller -> !new RowOwner(caller.tenant(), caller.environment()).equals(owner))
        .isPresent();
  }

  private void send(FileLinks.Link link, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String traceparent = request.getHeader("traceparent");
    Location file = link.location();
    Optional<Blob> found =
        links.hasExpired(link) ? Optional.empty() : file.folder().store().get(file.name());
    // Asked after the file is opened, so that what is sent is of this edition.
    if (found.isEmpty() || !file.edition().equals(link.edition())) {
      if (found.isPresent()) {
        found.get().close();
      }
      audit.download(link.owner(), link.job(), ErrorCode.SNAPSHOT_LOST.wireName(), traceparent);
      refuse(
          response, 410, ErrorCode.SNAPSHOT_LOST, "the link has expired, or its file was replaced");
      return;
    }
    try (Blob blob = found.get()) {
      audit.download(link.owner(), link.job(), "ok", traceparent);
      response.setContentType("application/octet-stream");
      response.setHeader("Content-Disposition", "attachment");
      response.setHeader("Cache-Control", "no-store");
      FileReply.send(blob, link.edition(), request, response);
    }
  }

  private static void refuse(
      HttpServletResponse response, int status, ErrorCode code, String reason) throws IOException {
    DocumentServlet.reply(
        response, status, ErrorReply.of(code.error(reason, "Call get_job_output for a new link.")));
  }
}
