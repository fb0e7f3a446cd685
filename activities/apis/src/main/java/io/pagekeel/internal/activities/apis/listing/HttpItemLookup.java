package io.pagekeel.internal.activities.apis.listing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.activities.apis.paging.ApiRequest;
import io.pagekeel.internal.activities.engine.source.ItemLookup;
import io.pagekeel.internal.activities.engine.template.UrlTemplate;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.postgres.value.RowBuffer;
import io.pagekeel.internal.web.ExactJson;
import io.pagekeel.internal.web.Links;
import io.pagekeel.internal.web.Reply;
import io.pagekeel.internal.web.Web;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;

/**
 * Asks a JSON API for one item.
 *
 * @param url has {@link ApiRequest#PARENT}, percent-encoded, where the id goes
 * @param item where the reply has it
 */
public record HttpItemLookup(
    Web web,
    URI url,
    JsonPointer item,
    ItemMapping items,
    ListingRun run,
    CallRateLimiter rateLimiter)
    implements ItemLookup {

  @Override
  public Optional<ByteBuffer> find(String id) {
    Reply reply = get(urlOf(id));
    if (reply.status() == 404 || reply.status() == 410) {
      return Optional.empty();
    }
    if (!reply.succeeded()) {
      throw reply
          .refusal(reply.from())
          .orElseGet(() -> wrong(reply, id, "has the status " + reply.status()));
    }
    JsonNode found =
        ExactJson.read(reply.body()).orElseThrow(() -> wrong(reply, id, "is not JSON")).at(item);
    if (!found.at(items.id()).isValueNode() || !id.equals(ExactJson.text(found.at(items.id())))) {
      throw wrong(reply, id, "has no item with that id at \"" + item + items.id() + "\"");
    }
    if (!run.owns(id, found, items)) {
      return Optional.empty();
    }
    RowBuffer row = new RowBuffer(1024);
    items.write(id, found, RowFormat.CSV, row);
    return Optional.of(ByteBuffer.wrap(row.toString().getBytes(UTF_8)));
  }

  private URI urlOf(String id) {
    // Even percent-encoded, these would lead to another path.
    if (id.isBlank() || UrlTemplate.hasDotSegment(id)) {
      throw ErrorCode.BAD_REPLY.error(
          "the id " + Json.write(id) + " cannot stand in the URL of \"one\"",
          "Mend that row or item, or remove \"one\" from the job.");
    }
    return URI.create(url.toString().replace(Links.encode(ApiRequest.PARENT), Links.encode(id)));
  }

  private Reply get(URI first) {
    URI at = first;
    for (int hops = 0; ; hops++) {
      rateLimiter.await(0);
      Reply reply = web.send(at, Map.of(), null);
      if (reply.redirect().isPresent() && hops < Web.MAX_REDIRECTS) {
        at = Links.resolve(at, reply.redirect().get());
        continue;
      }
      HttpLister.refuseAnonymous(web, at, reply);
      if (!reply.succeeded() && !web.isHome(at)) {
        // Without the job's credentials, a server may deny an item that it has.
        throw HttpLister.failedElsewhere(web, reply);
      }
      return reply;
    }
  }

  private static PagekeelException wrong(Reply reply, String id, String fault) {
    return ErrorCode.BAD_REPLY.error(
        "the reply of " + reply.from() + " for the id " + Json.write(id) + " " + fault,
        "Check the job's \"one\". If the reply wraps its item, say where: one: {http: URL, item:"
            + " /data}.");
  }
}
