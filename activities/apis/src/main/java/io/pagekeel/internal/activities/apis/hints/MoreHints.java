package io.pagekeel.internal.activities.apis.hints;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.activities.apis.hints.ReplyMember.Subject;
import io.pagekeel.internal.activities.apis.paging.LinkPaging;
import io.pagekeel.internal.activities.apis.paging.Paging;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.web.ExactJson;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds where a reply says that another page follows. Results name the member or header, and never
 * its value, which may be secret.
 */
public record MoreHints(ReplyMetadata reply, Paging paging) {
  private static final String THINGS =
      "(results?|items?|pages?|records?|data|rows|entries|elements|objects|values|hits)";

  private static final Pattern HAS_MORE =
      Pattern.compile(
          "(has|have|is|are)?more"
              + THINGS
              + "?(available|exists?|remaining|incollection|tofollow)?"
              + "|(has|is)next(page)?|next(page)?(exists|available)");

  private static final Pattern TRUNCATED = Pattern.compile("(is)?truncated|exceededtransferlimit");

  /** Names that answer "are there more?" only when their value is a boolean. */
  private static final Pattern NEXT_AS_FLAG = Pattern.compile("next(page)?");

  private static final Pattern IS_LAST =
      Pattern.compile("(is)?(last|final)(page|batch)|islast|(is)?endof(stream|list|results|data)");

  private static final Pattern MAY_BE_IS_LAST = Pattern.compile("last|(is)?done|isend");
  private static final Pattern REMAINING =
      Pattern.compile("remaining" + THINGS + "(count)?|" + THINGS + "remaining");

  private static final Pattern NEXT =
      Pattern.compile(
          "(odata)?next(page|records?|results?|batch)?"
              + "(cursor|token|link|url|uri|href|path|offset|marker|key|number|num|start|params)?"
              + "|(cursor|page|link)next|(next)?continuation(token)?|continue|lastevaluatedkey");

  /**
   * Names whose null means the last page. A null cursor does not: APIs also send that on each page
   * that is asked for by number.
   */
  private static final Pattern NEXT_PAGE = Pattern.compile("next(page)?(url|uri|link)?");

  /**
   * Names of cursors that many APIs send on every page, even the last, so they are weak evidence.
   */
  private static final Pattern MAY_BE_NEXT =
      Pattern.compile(
          "(page|paging|pagination)?(cursor|marker)|(page|paging|pagination)token|after");

  private static final Pattern NO_CURSOR = Pattern.compile("(?i)0|-1|null|none|false|");

  private static final Pattern PAGE_SIZE =
      Pattern.compile(".*(limit|perpage|size|maxresults|count|top|first)");

  /** A reply's yes or no to "are there more?". */
  public record Flag(boolean more, String place) {}

  /** The reply's "has more" flag. If several disagree, one that says there is more wins. */
  public Optional<Flag> flag() {
    return reply
        .members()
        .flatMap(member -> saysMore(member).map(more -> new Flag(more, member.place())).stream())
        .max(Comparator.comparing(Flag::more));
  }

  /** Whether it says that no page follows: by a flag, or else as in {@code "next": null}. */
  public boolean saysLast() {
    return flag()
        .map(flag -> !flag.more())
        .orElseGet(
            () ->
                reply
                    .ofListing()
                    .anyMatch(member -> member.isNamed(NEXT_PAGE) && member.value().isNull()));
  }

  private Optional<Boolean> saysMore(ReplyMember member) {
    if (member.isNamed(HAS_MORE) || member.name().equals("hasmore" + reply.nameOfItems())) {
      return member.truth().or(() -> member.wholeNumber().map(number -> number > 0));
    }
    if (member.isNamed(TRUNCATED) && member.isTrue()) {
      return Optional.of(true);
    }
    if (member.isNamed(NEXT_AS_FLAG)) {
      return member.truth();
    }
    boolean isOfListing = member.subject() == Subject.LISTING;
    if (member.isNamed(IS_LAST) || (isOfListing && member.isNamed(MAY_BE_IS_LAST))) {
      return member.truth().map(last -> !last);
    }
    if (isOfListing && member.isNamed(REMAINING)) {
      return member.wholeNumber().map(number -> number > 0);
    }
    return Optional.empty();
  }

  /** The place of a cursor or a link to a next page, other than the one that the job follows. */
  public Optional<String> next() {
    Stream<String> inMembers =
        reply
            .members()
            .filter(member -> member.isNamed(NEXT) || hasNextRelation(member.value()))
            .filter(member -> member.subject() == Subject.LISTING || !member.name().equals("next"))
            .filter(this::isUnusedCursor)
            .map(ReplyMember::place);
    boolean hasUnusedLink =
        !paging.header().equals(Optional.of("link"))
            && LinkPaging.link(reply.headers(), "next").isPresent();
    return hasUnusedLink ? Optional.of("in the header link") : inMembers.findFirst();
  }

  /**
   * Like {@link #next}, for a member whose name only suggests a cursor. It is believed only on a
   * full first page that lacks the job's own cursor.
   */
  public Optional<String> likelyNext(int items) {
    if (paging.hasCursorMember(reply.document()) || items == 0 || askedForMoreThan(items)) {
      return Optional.empty();
    }
    return reply
        .ofListing()
        .filter(member -> member.value().isValueNode())
        .filter(member -> member.isNamed(MAY_BE_NEXT) || isOffsetToken(member))
        // The cursors of a page's first and last items say nothing about other pages.
        .filter(member -> !member.owner().path("before").isTextual())
        .filter(this::isUnusedCursor)
        .map(ReplyMember::place)
        .findFirst();
  }

  /** Airtable calls its cursor {@code offset}. A number of that name is this page's position. */
  private static boolean isOffsetToken(ReplyMember member) {
    return member.name().equals("offset") && member.text().chars().anyMatch(Character::isLetter);
  }

  /** As in {@code "links": [{"rel": "next", "href": "…"}]}. */
  private static boolean hasNextRelation(JsonNode value) {
    return value.isArray()
        && Json.elements(value).stream()
            .filter(link -> !ExactJson.isEmpty(link.path("href")) || link.path("url").isTextual())
            .anyMatch(
                link ->
                    link.path("rel").asText().equals("next")
                        || link.path("relation").asText().equals("next"));
  }

  private boolean isUnusedCursor(ReplyMember member) {
    boolean isOwn = paging.place().equals(Optional.of(member.place()));
    boolean leadsBackHere =
        reply.sent().entrySet().stream()
            .filter(sent -> !PAGE_SIZE.matcher(sent.getKey()).matches())
            .anyMatch(sent -> sent.getValue().equals(member.text()));
    return !isOwn && !leadsBackHere && holdsCursor(member.value());
  }

  private static boolean holdsCursor(JsonNode value) {
    if (value.isContainerNode()) {
      return Json.elements(value).stream().anyMatch(MoreHints::holdsCursor);
    }
    return !NO_CURSOR.matcher(value.asText().strip()).matches();
  }

  private boolean askedForMoreThan(int items) {
    return reply.sent().entrySet().stream()
        .filter(sent -> PAGE_SIZE.matcher(sent.getKey()).matches())
        .filter(sent -> sent.getValue().matches("\\d{1,9}"))
        .anyMatch(sent -> Integer.parseInt(sent.getValue()) > items);
  }
}
