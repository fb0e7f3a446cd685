package io.pagekeel.internal.starter.wiring;

import com.google.common.base.Suppliers;
import io.pagekeel.internal.activities.apis.listing.Lister;
import io.pagekeel.internal.activities.engine.sink.Courier;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.workflows.JobId;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The sources and handlers that a team's own worker has registered, by name. Each is looked up when
 * it is used, because processes that lack it read the same configuration.
 */
public record Extensions(Map<String, Lister> sources, Map<String, Handler> handlers) {
  public static final Extensions NONE = new Extensions(Map.of(), Map.of());

  /** Gives the courier of one run. */
  public interface Handler {
    Courier of(JobId run, RowOwner owner);
  }

  public Lister source(String name) {
    return new Lister() {
      @Override
      public Page list(PageRequest wanted) {
        return find(sources, "source", name).list(wanted);
      }

      @Override
      public String toString() {
        return "the Java source " + name;
      }
    };
  }

  public Courier handler(String name, JobId run, RowOwner owner) {
    Supplier<Courier> courier =
        Suppliers.memoize(() -> find(handlers, "handler", name).of(run, owner))::get;
    return new Courier() {
      @Override
      public void check() {
        courier.get().check();
      }

      @Override
      public String identity() {
        return courier.get().identity();
      }

      @Override
      public void deliver(String key, @Nullable String id, String json) {
        courier.get().deliver(key, id, json);
      }

      @Override
      public String toString() {
        return "the Java handler " + name;
      }
    };
  }

  private static <T> T find(Map<String, T> registered, String what, String name) {
    T found = registered.get(name);
    if (found == null) {
      throw ErrorCode.UNKNOWN_JOB.error(
          "a worker has no Java " + what + " \"" + name + "\"",
          "Run the job on workers that register it.");
    }
    return found;
  }
}
