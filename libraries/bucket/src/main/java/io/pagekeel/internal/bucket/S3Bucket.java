package io.pagekeel.internal.bucket;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A bucket, whose failures are coded errors. */
record S3Bucket(String name) {
  static final int BAD_REQUEST = 400;
  static final int NOT_FOUND = 404;
  static final int PRECONDITION_FAILED = 412;
  static final int SERVER_ERROR = 500;
  static final int NOT_IMPLEMENTED = 501;

  /** For one series of requests. */
  static final int REQUESTS_AT_ONCE = 8;

  private static final String BAD_CREDENTIALS = "ExpiredToken|InvalidToken|TokenRefreshRequired";
  private static final String OTHER_REGION =
      "PermanentRedirect|AuthorizationHeaderMalformed|IllegalLocationConstraintException";
  private static final String FULL = "(?i).*(StorageFull|QuotaExceeded).*";
  private static final String PASSING =
      "RequestTimeout|BadDigest|IncompleteBody|NoSuchUpload|InvalidPart|XAmzContentSHA256Mismatch";

  /** The buckets that have refused a Content-MD5, as those of S3 Express do. */
  private static final Set<String> WITHOUT_MD5 = ConcurrentHashMap.newKeySet();

  /**
   * Sends bytes with their Content-MD5, which Object Lock demands, unless the bucket refuses it.
   */
  <T> T withChecksum(String md5, Function<@Nullable String, T> request) {
    if (WITHOUT_MD5.contains(name)) {
      return request.apply(null);
    }
    try {
      return request.apply(md5);
    } catch (S3Exception e) {
      if (e.statusCode() != NOT_IMPLEMENTED) {
        throw e;
      }
      T reply = request.apply(null);
      WITHOUT_MD5.add(name);
      return reply;
    }
  }

  /**
   * Lists what begins with {@code prefix}, and perhaps more: S3 Express lists only whole folders.
   */
  <T> T listAtLeast(String prefix, BiFunction<S3Client, String, T> listing) {
    String folder = prefix.substring(0, prefix.lastIndexOf('/') + 1);
    return callUnless(prefix, status -> status == BAD_REQUEST, s3 -> listing.apply(s3, prefix))
        .orElseGet(() -> call(prefix, s3 -> listing.apply(s3, folder)));
  }

  /** Makes a call. Its errors name {@code key}. */
  <T> T call(String key, Function<S3Client, T> call) {
    return callUnless(key, status -> false, call).orElseThrow();
  }

  /** Empty if the object or the upload does not exist. */
  <T> Optional<T> callIfExists(String key, Function<S3Client, T> call) {
    return callUnless(key, status -> status == NOT_FOUND, call);
  }

  /** Empty if the store answers with an HTTP status that is {@code expected}. */
  <T> Optional<T> callUnless(String key, IntPredicate expected, Function<S3Client, T> call) {
    try {
      return Optional.of(call.apply(SharedClient.get()));
    } catch (S3Exception e) {
      if (expected.test(e.statusCode()) && !code(e).equals("NoSuchBucket")) {
        return Optional.empty();
      }
      throw refusal(key, e).causedBy(e);
    } catch (SdkException e) {
      throw unreachable(key, e);
    }
  }

  PagekeelException unreachable(String key, Exception failure) {
    Throwable cause = failure;
    while (cause.getCause() != null && !(cause instanceof PagekeelException)) {
      cause = cause.getCause();
    }
    if (cause instanceof PagekeelException coded) {
      return coded;
    }
    String reason =
        cause instanceof IOException ? cause.getMessage() : cause.getClass().getSimpleName();
    return ErrorCode.UNAVAILABLE
        .error(
            "cannot reach " + url(key) + ": " + reason,
            "Check AWS_ENDPOINT_URL, AWS_REGION, AWS_CA_BUNDLE and any proxy, and that the store is"
                + " running.")
        .causedBy(failure);
  }

  /** The store's own message is left out, since it may quote the request's signature. */
  private PagekeelException refusal(String key, S3Exception e) {
    int status = e.statusCode();
    String code = code(e);
    String answer =
        "the store answered HTTP "
            + status
            + (code.isEmpty() ? "" : " " + code)
            + " for "
            + url(key);
    if (code.equals("NoSuchBucket")) {
      return ErrorCode.INVALID_CONFIGURATION.error(
          "the bucket \"" + name + "\" does not exist",
          "Create it, or correct its name, AWS_ENDPOINT_URL or AWS_PROFILE.");
    }
    if (code.equals("RequestTimeTooSkewed")) {
      return ErrorCode.STORAGE_ERROR.error(
          answer, "Set this machine's clock, then run the same command again.");
    }
    if (status == 401 || status == 403 || code.matches(BAD_CREDENTIALS)) {
      return ErrorCode.UNAUTHORIZED.error(
          "the AWS credentials were refused: " + answer,
          "Correct them, or let them list, read, write and delete objects and uploads there, and"
              + " use its KMS key if it has one. Then run the same command again, or \"pagekeel"
              + " resume\" for a job that stays blocked.");
    }
    if (status == 301 || code.matches(OTHER_REGION)) {
      return ErrorCode.INVALID_CONFIGURATION.error(
          answer, "Set AWS_REGION to the bucket's region.");
    }
    if (code.matches(FULL)) {
      return ErrorCode.DISK_FULL.error(
          answer, "Make room there, then run the same command again. Committed pages are kept.");
    }
    if (status == 408
        || status == 409
        || status == 429
        || status >= SERVER_ERROR
        || code.matches(PASSING)) {
      return ErrorCode.UNAVAILABLE.error(answer, "Try again shortly. Committed pages are kept.");
    }
    return ErrorCode.STORAGE_ERROR.error(
        answer, "Check the name and the store's log, then run the same command again.");
  }

  private static String code(S3Exception e) {
    return e.awsErrorDetails() == null
        ? ""
        : requireNonNullElse(e.awsErrorDetails().errorCode(), "");
  }

  String url(String key) {
    return "s3://" + name + "/" + key;
  }
}
