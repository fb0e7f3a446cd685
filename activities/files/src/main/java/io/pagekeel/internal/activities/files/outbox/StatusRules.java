package io.pagekeel.internal.activities.files.outbox;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.web.Reply;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a webhook's status other than success means for the job.
 *
 * @param rejected the statuses that refuse one row for good. Null if the job lists none: then that
 *     is every 4xx that has no other meaning
 */
public record StatusRules(@Nullable Set<Integer> rejected) {
  public static final StatusRules USUAL = new StatusRules(null);

  private static final int CONFLICT = 409;
  private static final int GONE = 410;

  /** These are about the credentials, the proxy or the moment, and never about a row. */
  private static final Set<Integer> NOT_ABOUT_A_ROW = Set.of(401, 407, 408, 429);

  /** Reads a status that a job may list. */
  public static int status(String text) {
    if (!text.strip().matches("4\\d\\d")
        || NOT_ABOUT_A_ROW.contains(Integer.valueOf(text.strip()))) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "\"" + text + "\" is no status that refuses a row",
          "List statuses from 400 to 499, other than 401, 407, 408 and 429.");
    }
    return Integer.parseInt(text.strip());
  }

  /** {@code what} names the row or the page that got this reply. */
  PagekeelException failure(Reply reply, String what) {
    int status = reply.status();
    String receiver = "the webhook at " + reply.from();
    String answered = receiver + " answered HTTP " + status + " to " + what;
    Optional<PagekeelException> general = reply.refusal(receiver);
    boolean asksToWait =
        general.filter(error -> error.code() == ErrorCode.RATE_LIMITED).isPresent();
    if (rejected != null && rejected.contains(status) && !asksToWait) {
      return rowRejected(answered);
    }
    if (general.isPresent()) {
      return general.get();
    }
    if (status == CONFLICT) {
      return ErrorCode.UNAVAILABLE.error(
          receiver + " answered HTTP 409, as if it were still busy with this key",
          "Have it answer 2xx to a key that it has already applied. If 409 refuses a row for good,"
              + " list it under \"rejected\".");
    }
    if (status == GONE) {
      return ErrorCode.WEBHOOK_GONE.error(
          answered + ", which asks for no more requests",
          "Mend the receiver or the URL. If 410 means only that one row's record is gone, list it"
              + " under \"rejected\". Then lift the block with \"pagekeel resume JOB\".");
    }
    if (status < 400) {
      return ErrorCode.BAD_REPLY.error(
          answered + ", and a webhook follows no redirect",
          "Give \"webhook\" the receiver's final URL, and run the job with --restart.");
    }
    if (rejected != null) {
      return ErrorCode.BAD_REPLY.error(
          answered + ", and \"rejected\" does not list that status",
          "Mend the receiver, or list the status if it refuses only that row. Then run the job"
              + " again, which sends the same bytes.");
    }
    return rowRejected(answered);
  }

  private static PagekeelException rowRejected(String answered) {
    return ErrorCode.ROW_REJECTED.error(
        answered,
        "Mend the receiver and run the job again, which sends the same bytes. For another URL,"
            + " another body or a smaller \"page_size\", add --restart. With \"per: row\","
            + " \"rejects\" sets such rows aside, and keeps the receiver's reason.");
  }
}
