package io.pagekeel.internal.endpoint.tools;

import io.pagekeel.internal.contract.PageArrays;
import io.pagekeel.internal.endpoint.identity.Identity;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What the transport knows about one request. It closes this when the reply has been sent. */
public final class RequestContext implements AutoCloseable {
  private final Identity caller;
  private final UnaryOperator<@Nullable String> headers;
  private final List<Runnable> afterReply = new ArrayList<>();
  private final List<ByteBuffer> reusable = new ArrayList<>();

  public RequestContext(Identity caller, UnaryOperator<@Nullable String> headers) {
    this.caller = caller;
    this.headers = headers;
  }

  public Identity caller() {
    return caller;
  }

  public @Nullable String header(String name) {
    return headers.apply(name);
  }

  void afterReply(Runnable action) {
    afterReply.add(action);
  }

  void reuseAfterReply(ByteBuffer rows) {
    reusable.add(rows);
  }

  /** Leaves the reply's rows to the caller. Their array would otherwise hold another page next. */
  public void handRowsOver() {
    reusable.clear();
  }

  @Override
  public void close() {
    reusable.forEach(PageArrays::giveBack);
    afterReply.forEach(Runnable::run);
  }
}
