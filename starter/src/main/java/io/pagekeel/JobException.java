package io.pagekeel;

import io.pagekeel.internal.contract.PagekeelException;

/** A call of a {@link PagekeelClient} has failed. */
public final class JobException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String code;

  JobException(PagekeelException cause) {
    super(cause.getMessage() + ". " + cause.nextStep(), cause);
    this.code = cause.code().wireName();
  }

  /** One of the documented codes. */
  public String code() {
    return code;
  }
}
