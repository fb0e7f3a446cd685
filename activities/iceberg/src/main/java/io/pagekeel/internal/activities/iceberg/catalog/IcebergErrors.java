package io.pagekeel.internal.activities.iceberg.catalog;

import com.google.common.base.Throwables;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.storage.DurableFiles;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/** Turns what Iceberg's library throws into coded errors. */
public final class IcebergErrors {
  /** Shorter ones would mask ordinary words. */
  private static final int LEAST_SECRET_LENGTH = 6;

  private IcebergErrors() {}

  /** Does work on a table. No error quotes one of the {@code secrets}. */
  public static <T> T translating(Object table, List<String> secrets, DurableFiles.Io<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      throw PagekeelException.storage(table, e);
    } catch (RuntimeException e) {
      throw translate(table, secrets, e);
    }
  }

  private static PagekeelException translate(
      Object table, List<String> secrets, RuntimeException failure) {
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause instanceof PagekeelException coded) {
        return coded;
      }
    }

    String reason = masked(String.valueOf(failure.getMessage()), secrets);
    if (failure instanceof NotAuthorizedException || failure instanceof ForbiddenException) {
      return ErrorCode.UNAUTHORIZED
          .error(
              "the catalogue has refused the job's credentials for " + table + ": " + reason,
              "Correct them under \"catalog\", or let them create and change that table. Then run"
                  + " \"pagekeel resume\".")
          .causedBy(failure);
    }
    if (isRace(failure)) {
      return ErrorCode.UNAVAILABLE
          .error("another commit to " + table + " came first", "Run the same command again.")
          .causedBy(failure);
    }
    if (isOutage(failure)) {
      return ErrorCode.UNAVAILABLE
          .error(
              "the catalogue of " + table + " cannot be reached, or has failed: " + reason,
              "Check its \"uri\", and that it is running.")
          .causedBy(failure);
    }
    if (failure.getCause() instanceof IOException cause) {
      return PagekeelException.storage(table, cause);
    }
    return ErrorCode.STORAGE_ERROR
        .error(
            "the Iceberg table " + table + " cannot be read or changed: " + reason,
            "Mend that. Or drop the table with its folder, and run the same command again.")
        .causedBy(failure);
  }

  public static boolean isRace(RuntimeException failure) {
    return failure instanceof CommitFailedException || failure instanceof AlreadyExistsException;
  }

  private static boolean isOutage(RuntimeException failure) {
    return failure instanceof CommitStateUnknownException
        || failure instanceof ServiceFailureException
        || failure instanceof ServiceUnavailableException
        || (failure instanceof RESTException && failure.getCause() instanceof IOException);
  }

  private static String masked(String text, List<String> secrets) {
    String safe = text;
    for (String secret : secrets) {
      if (secret.length() >= LEAST_SECRET_LENGTH) {
        safe = safe.replace(secret, "***");
      }
    }
    return safe;
  }
}
