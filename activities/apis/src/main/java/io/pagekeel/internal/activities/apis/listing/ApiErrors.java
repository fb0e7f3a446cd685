package io.pagekeel.internal.activities.apis.listing;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Ascii;
import io.pagekeel.internal.activities.apis.hints.FailureHints;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.web.ExactJson;
import io.pagekeel.internal.web.RateLimits;
import io.pagekeel.internal.web.Refusals;
import io.pagekeel.internal.web.Reply;
import io.pagekeel.internal.web.Web;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a reply that says that it has failed, whatever its status. An API's message may quote its
 * rows, and a job's errors are stored, so they give only the API's code.
 *
 * @param source names the server
 * @param quotes whether the error goes only to the terminal, and so may have the message
 */
record ApiErrors(Object source, Reply reply, Web web, boolean quotes) {
  private static final int LONGEST_QUOTE = 300;
  private static final Pattern THROTTLED =
      Pattern.compile("(?i)\"(RATE_?LIMIT(ED)?|THROTTLED)\"(?!:)");
  private static final Pattern CODE = Pattern.compile("[A-Za-z][A-Za-z_.-]{0,63}|-?\\d{1,6}");

  /** Text that stands alone is a message, unless it is spelled like {@code invalid_auth}. */
  private static final Pattern BARE_CODE = Pattern.compile("[A-Za-z]{1,20}(_[A-Za-z]{1,20}){1,5}");

  private static final String RUN_AGAIN = "Run the job again, which goes on at this page.";

  /** Refuses a reply that has anything at the job's {@code errors} pointer. */
  void refuseAt(@Nullable JsonPointer at, JsonNode document) {
    JsonNode errors = at == null ? MissingNode.getInstance() : document.at(at);
    if (saysAnything(errors)) {
      throw failure(new FailureHints.Failure("at \"" + at + "\"", errors), "");
    }
  }

  /**
   * Refuses a reply with one of the usual error members. It is for a job that has no {@code errors}
   * pointer.
   */
  void refuseUsualErrors(FailureHints hints) {
    Optional<FailureHints.Failure> found = hints.error();
    if (found.isPresent()) {
      throw failure(
          found.get(),
          " If that member shows no failure, set \"errors\" to the place of the API's real"
              + " errors.");
    }
  }

  void refuseMissingShards(FailureHints hints) {
    Optional<String> missing = hints.missingShards();
    if (missing.isPresent()) {
      throw ErrorCode.BAD_REPLY.error(
          "a reply from " + source + " lacks the items of " + missing.get(),
          "Run the job again when they are back.");
    }
  }

  void refusePartial(FailureHints hints, boolean continuesScroll) {
    // Microsoft Graph answers so when one of the services behind it has failed.
    boolean warnsOfPart = reply.status() == 206 && reply.headers().containsKey("warning");
    Optional<String> place =
        warnsOfPart ? Optional.of("in the header warning") : hints.partial(continuesScroll);
    if (place.isPresent()) {
      throw ErrorCode.BAD_REPLY.error(
          "a reply from " + source + " says " + place.get() + " that it is incomplete",
          RUN_AGAIN + " To accept such replies, set \"ignore_hints: true\" under \"from\".");
    }
  }

  private PagekeelException failure(FailureHints.Failure found, String otherStep) {
    String said = Json.write(found.value());
    if (Refusals.namesSecondaryLimit(said)) {
      return Refusals.secondaryLimit(source.toString(), reply.headers());
    }
    if (THROTTLED.matcher(said).find()) {
      return Refusals.tooManyCalls(source.toString(), new RateLimits(reply.headers()).untilReset());
    }
    JsonNode first = found.value().isArray() ? found.value().get(0) : found.value();
    String problem = source + " reports an error " + found.place();
    if (quotes) {
      String message =
          String.valueOf(ExactJson.text(first.has("message") ? first.get("message") : first));
      String quote = Ascii.truncate(web.withoutSecrets(message), LONGEST_QUOTE, "...");
      return ErrorCode.BAD_REPLY.error(
          problem + ": " + Json.write(quote), "Mend the cause." + otherStep);
    }
    return ErrorCode.BAD_REPLY.error(
        problem + codeOf(first).map(code -> ", with the code " + code).orElse(""),
        "Mend the cause: \"pagekeel check\" quotes the API's message, if the first page has it too."
            + " "
            + RUN_AGAIN
            + otherStep);
  }

  private Optional<String> codeOf(JsonNode error) {
    Pattern spelling = error.isTextual() ? BARE_CODE : CODE;
    return Stream.of("/extensions/code", "/code", "/type", "")
        .map(error::at)
        .filter(code -> code.isTextual() || ExactJson.isNumber(code))
        .map(JsonNode::asText)
        .filter(code -> spelling.matcher(code).matches())
        .map(web::withoutSecrets)
        .findFirst();
  }

  /** Whether the value is neither empty nor the code 0. */
  static boolean saysAnything(JsonNode value) {
    return !ExactJson.isEmpty(value) && !"0".equals(ExactJson.text(value));
  }
}
