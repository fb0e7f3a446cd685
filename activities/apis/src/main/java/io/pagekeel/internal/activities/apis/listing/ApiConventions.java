package io.pagekeel.internal.activities.apis.listing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.activities.apis.hints.FailureHints;
import io.pagekeel.internal.activities.apis.hints.MoreHints;
import io.pagekeel.internal.activities.apis.hints.ReplyMetadata;
import io.pagekeel.internal.activities.apis.hints.TotalHints;
import io.pagekeel.internal.activities.apis.paging.ApiRequest;
import io.pagekeel.internal.activities.apis.paging.ApiResponse;
import io.pagekeel.internal.activities.apis.paging.Paging;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.web.ExactJson;
import io.pagekeel.internal.web.Reply;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/**
 * How one API arranges its replies, and how it is asked for the next page.
 *
 * @param untilEmpty whether a page without items ends the listing, even with a cursor
 * @param singleUse whether a cursor advances on the server
 * @param afterParameter resumes after an item's key
 * @param errors where a reply says that it has failed; null if the job names no such place
 * @param ignoreHints whether a listing may end against what its replies say in other places
 */
public record ApiConventions(
    JsonPointer items,
    Paging paging,
    @Nullable JsonPointer hasMore,
    @Nullable TotalLocation total,
    @Nullable TotalLocation totalPages,
    boolean untilEmpty,
    boolean singleUse,
    @Nullable String afterParameter,
    List<ExpirySign> expired,
    @Nullable JsonPointer errors,
    boolean ignoreHints) {
  private static final int NAMES_SHOWN = 12;

  /** How the source says that a cursor has expired. Whichever parts are given must match. */
  public record ExpirySign(@Nullable Integer status, @Nullable String contains) {
    boolean shows(Reply reply) {
      boolean hasStatus = status == null || status == reply.status();
      return hasStatus && (contains == null || reply.text().contains(contains));
    }
  }

  /** The configured request, with the parent, parameters and position of the wanted page. */
  ApiRequest request(ApiRequest configured, Lister.PageRequest wanted) {
    ApiRequest first = wanted.parent() == null ? configured : configured.ofParent(wanted.parent());
    for (Map.Entry<String, JsonNode> parameter : wanted.parameters().entrySet()) {
      first = first.with(parameter.getKey(), parameter.getValue());
    }
    if (wanted.cursor() != null) {
      return paging.request(first, wanted.cursor());
    }
    return wanted.after() == null
        ? paging.start(first)
        : first.with(requireNonNull(afterParameter), wanted.after());
  }

  /**
   * Throws {@code cursor_expired} if the reply matches a sign of expiry. A successful reply with
   * items never does.
   */
  void refuseExpiry(Reply reply, JsonNode document) {
    boolean hasItems = reply.succeeded() && !document.at(items).isEmpty();
    // The page was there when the one before it counted them, so the listing has shrunk since.
    boolean pageIsGone = totalPages != null && reply.status() == 404;
    if (pageIsGone || (!hasItems && expired.stream().anyMatch(sign -> sign.shows(reply)))) {
      throw ErrorCode.CURSOR_EXPIRED.error("the cursor has expired", "Run the job again.");
    }
  }

  /**
   * Reads a reply as a page. The first page is checked more strictly, since it shows whether the
   * job's pointers are right.
   */
  Lister.Page read(
      ApiErrors failures, Lister.PageRequest wanted, ApiRequest asked, JsonNode document) {
    Object source = failures.source();
    Map<String, String> headers = failures.reply().headers();
    ReplyMetadata metadata = new ReplyMetadata(asked, headers, document, items);
    refuseFailure(failures, new FailureHints(metadata), wanted, document);

    boolean first = wanted.isFirst();
    Long stated = total(source, headers, document, first && !document.at(items).isEmpty());
    boolean statesNone = stated == null ? new TotalHints(metadata).statesNone() : stated == 0;
    List<JsonNode> found = items(source, document, wanted, statesNone);
    Long endsAt;
    if (total == null) {
      endsAt = confirmedTotal(metadata, found.size(), first);
    } else {
      endsAt = total.isLowerBound(document) ? null : stated;
    }
    ApiResponse reply =
        new ApiResponse(
            headers,
            document,
            wanted.cursor(),
            found,
            endsAt,
            pages(source, headers, document, !found.isEmpty()));
    JsonNode cursor = paging.next(asked, reply);
    boolean hasCursor = !ExactJson.isEmpty(cursor);

    HintReader reader = new HintReader(this, metadata, reply, first);
    Optional<Boolean> named = saysMore(source, document, first && found.isEmpty());
    MoreHints.Flag flag = reader.flag(named).orElse(null);
    String nextAt = reader.nextAt(hasCursor).orElse(null);
    boolean more =
        named.orElseGet(
            () -> goesOn(cursor, reply, flag) || followsHint(cursor, reply, flag, nextAt));
    if (more && !hasCursor && (afterParameter == null || found.isEmpty())) {
      throw ErrorCode.BAD_REPLY.error(
          "a reply from "
              + source
              + " has no way to go on, though it says at \""
              + hasMore
              + "\" that there is more",
          "Run the job again, which asks for this page again. If it fails so each time, check the"
              + " job's \"next\". If the listing is complete all the same, remove \"has_more\" and"
              + " set \"ignore_hints: true\" under \"from\".");
    }
    if (first && !more) {
      paging.pointer().ifPresent(pointer -> refuseMisspelled(pointer, source, document));
    }
    ReplyHints hints = reader.all(flag, nextAt, more);
    if (hints.total() != null) {
      stated = hints.total().value();
    }
    return new Lister.Page(
        found,
        more && hasCursor ? cursor : null,
        more,
        stated,
        paging.overlap(asked, reply),
        hints);
  }

  private void refuseFailure(
      ApiErrors failures, FailureHints hints, Lister.PageRequest wanted, JsonNode document) {
    failures.refuseMissingShards(hints);
    if (errors == null) {
      failures.refuseUsualErrors(hints);
    }
    if (!ignoreHints) {
      failures.refusePartial(hints, wanted.cursor() != null && document.has("_scroll_id"));
    }
  }

  private List<JsonNode> items(
      Object source, JsonNode document, Lister.PageRequest wanted, boolean statesNone) {
    JsonNode found = document.at(items);
    if (found.isArray()) {
      return Json.elements(found);
    }
    boolean looksEmpty =
        ExactJson.isEmpty(found)
            && !lacksEnclosingObject(document)
            && EmptyReplies.isEnd(document, found.isNull());
    if (!looksEmpty) {
      throw unexpected(source, "no array at \"" + items + "\"", document, "items");
    }
    if (statesNone || ignoreHints || (wanted.hadItems() && !wanted.isFirst())) {
      return List.of();
    }
    throw ErrorCode.BAD_REPLY.error(
        "a reply from " + source + " has no array at \"" + items + "\", and no total of 0",
        "Run the job again. If it fails so each time, check the job's \"items\". If this is how the"
            + " source answers when it has no items, set \"ignore_hints: true\" under \"from\".");
  }

  /**
   * A total that was found without the job's {@code total}, if the page also says that it is the
   * last. Otherwise it may be capped or count something else, and must not end the listing.
   */
  private @Nullable Long confirmedTotal(ReplyMetadata metadata, int onPage, boolean first) {
    if (!new MoreHints(metadata, paging).saysLast()) {
      return null;
    }
    return new TotalHints(metadata).items(onPage, first).map(TotalHints.Count::value).orElse(null);
  }

  /**
   * Whether the object that should enclose the items is missing, as when GraphQL answers null for a
   * deleted repository.
   */
  private boolean lacksEnclosingObject(JsonNode document) {
    JsonPointer enclosing = items.head();
    boolean isNested = enclosing != null && !enclosing.matches() && !enclosing.head().matches();
    return isNested && !document.at(enclosing).isObject();
  }

  /**
   * The value at the job's {@code has_more}. Empty if the job has none, or if it is {@code
   * optional} and the reply lacks it.
   */
  private Optional<Boolean> saysMore(Object source, JsonNode document, boolean optional) {
    if (hasMore == null) {
      return Optional.empty();
    }
    String said = requireNonNullElse(ExactJson.text(document.at(hasMore)), "");
    if (said.matches("(?i)true|false|0|1")) {
      return Optional.of(said.matches("(?i)true|1"));
    }
    if (optional) {
      return Optional.empty();
    }
    throw unexpected(source, "no true or false at \"" + hasMore + "\"", document, "has_more");
  }

  private boolean goesOn(JsonNode cursor, ApiResponse reply, MoreHints.@Nullable Flag flag) {
    boolean standsStill =
        !singleUse
            && reply.cursor() != null
            && Json.write(cursor).equals(Json.write(reply.cursor()));
    if (reply.items().isEmpty() && (untilEmpty || standsStill)) {
      return false;
    }
    if (standsStill && flag != null && !flag.more()) {
      return false;
    }
    return paging.goesOn(!ExactJson.isEmpty(cursor), reply);
  }

  /**
   * Whether to go on although the total is reached: the page has items, says that there are more,
   * and gives a way to get them.
   */
  private boolean followsHint(
      JsonNode cursor, ApiResponse reply, MoreHints.@Nullable Flag flag, @Nullable String nextAt) {
    boolean saysMore = flag == null ? nextAt != null : flag.more();
    boolean canGoOn = !ExactJson.isEmpty(cursor) || afterParameter != null;
    return !ignoreHints && saysMore && canGoOn && !reply.items().isEmpty();
  }

  private @Nullable Long total(
      Object source, Map<String, String> headers, JsonNode document, boolean required) {
    Long stated = total == null ? null : total.in(headers, document).orElse(null);
    if (total != null && stated == null && required) {
      throw unexpected(source, "no whole number " + total, document, "total");
    }
    return total != null && total.isEstimate(document) ? null : stated;
  }

  private @Nullable Long pages(
      Object source, Map<String, String> headers, JsonNode document, boolean required) {
    if (totalPages == null) {
      return null;
    }
    Optional<Long> stated = totalPages.in(headers, document);
    if (stated.isEmpty() && required) {
      throw unexpected(source, "no whole number " + totalPages, document, "total_pages");
    }
    return stated.orElse(null);
  }

  /**
   * Refuses a cursor's pointer that matches nothing while a member has almost its name. It would
   * otherwise look like the end of a short listing.
   */
  private static void refuseMisspelled(JsonPointer pointer, Object source, JsonNode document) {
    JsonPointer at = pointer;
    if (!document.at(at).isMissingNode()) {
      return;
    }
    JsonNode nearest = document;
    while (!nearest.path(at.getMatchingProperty()).isMissingNode()) {
      nearest = nearest.path(at.getMatchingProperty());
      at = at.tail();
    }
    String wanted = at.getMatchingProperty().toLowerCase(Locale.ROOT);
    LevenshteinDistance edits = new LevenshteinDistance(wanted.length() < 6 ? 0 : 2);
    if (nearest.properties().stream()
        .anyMatch(member -> edits.apply(wanted, member.getKey().toLowerCase(Locale.ROOT)) >= 0)) {
      throw unexpected(
          source,
          "no \"" + at.getMatchingProperty() + "\", but a member that is spelled almost so",
          nearest,
          "next");
    }
  }

  /**
   * The error for a reply of the wrong shape. It lists the names of the reply's members, and none
   * of their values.
   */
  static PagekeelException unexpected(
      Object source, String problem, JsonNode document, String key) {
    List<String> names =
        document.properties().stream()
            .map(Map.Entry::getKey)
            .limit(NAMES_SHOWN)
            .map(ReplyMetadata::shown)
            .toList();
    String members = document.isObject() ? "; its members are " + names : "";
    return ErrorCode.BAD_REPLY.error(
        "a reply from " + source + " has " + problem + members,
        "Correct the job's \""
            + key
            + "\". If the source reports expiry in this way, describe that under \"expired\".");
  }
}
